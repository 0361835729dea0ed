// What an editor changes by itself on saving, which is therefore no edit: the settings that it
// overwrites, and the components that it drops because it does not know them.
#ifndef SCN_WORKING_LOSSES_H
#define SCN_WORKING_LOSSES_H

#include "client/working/memory.h"
#include "common/merge/diff.h"

// Fill in the first three fields and zero the rest.
typedef struct scn_losses {
    const scn_memory *memory;
    const scn_scene *save; // NULL for a fresh edit, which drops nothing by accident
    bool reordered;        // as for SCN_ORIGIN_REORDERED
    scn_scene *last_save;  // made when first needed
    scn_table answers;     // by path
    scn_arena arena;
} scn_losses;

// Whether `value`, at that place, is what the editor writes there on every save.
bool scn_editor_owns(const scn_schema *schema, scn_str id, scn_path path, const scn_node *value);
// Whether the save lacks what `entity` has at `path` only because the editor does not know it.
bool scn_losses_include(scn_losses *losses, const scn_entity *entity, scn_path path);
// Remembers which components the editor has shown that it knows, by removing them.
void scn_losses_learn(scn_memory *memory, const scn_diff *edits);
void scn_losses_free(scn_losses *losses);

#endif
