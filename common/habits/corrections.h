// Finds, in one entity of a save, the places where the editor has acted by itself.
#ifndef SCN_HABITS_CORRECTIONS_H
#define SCN_HABITS_CORRECTIONS_H

#include "common/habits/habits.h"
#include "common/habits/scripts.h"

// The value that the save would hold at `path` but for a habit. NULL if it would hold nothing.
typedef struct scn_correction {
    scn_path path;
    const scn_node *value;
} scn_correction;

typedef SCN_VECTOR(scn_correction) scn_corrections;

// What holds for a whole save. The caller fills it in, and frees `former`.
typedef struct scn_correcting {
    const scn_save_facts *facts;
    scn_former_index former;
    // Asked when a script has lost a field or its value, and that may have been meant. True puts it
    // back. `likely` is for when the past already speaks for that. NULL goes by `likely` alone.
    bool (*is_lost)(void *context, scn_str id, const scn_script *script,
                    const scn_field_pair *field, bool likely);
    void *context;
} scn_correcting;

// Appends to `found`, to be applied in that order. Both fields are roots, and the node of `base`
// is NULL for a new entity. The values lie in `arena`, or are parts of `base`.
void scn_corrections_find(scn_correcting *save, scn_str id, scn_field base, scn_field saved,
                          scn_arena *arena, scn_corrections *found);

#endif
