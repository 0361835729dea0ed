// The components that an editor drops on saving because it does not know them, which is no edit.
#ifndef SCN_SAVES_LOSSES_H
#define SCN_SAVES_LOSSES_H

#include "client/saves/versions.h"
#include "common/merge/diff.h"

// Fill in the first three fields and zero the rest.
typedef struct scn_losses {
    const scn_versions *versions;
    const scn_scene *save; // NULL for a fresh edit, which drops nothing by accident
    bool reordered;        // it came from a scene editor
    scn_scene *last_save;  // made when first needed
    scn_table answers;     // by path
    scn_arena arena;
} scn_losses;

// Whether the save lacks what `entity` has at `path` only because the editor does not know it.
bool scn_losses_include(scn_losses *losses, const scn_entity *entity, scn_path path);
// Remembers which components the editor has shown that it knows, by removing them.
void scn_losses_learn(scn_versions *versions, const scn_diff *edits);
void scn_losses_free(scn_losses *losses);

#endif
