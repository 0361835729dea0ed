// What an editor may remember of script fields that is not in its file. It saves a field again
// after the team has removed it, and saves as zero one that it had to drop until its code caught
// up: only the past tells those from a designer setting the field. That past is a diff, which the
// caller owns and stores. It starts empty.
#ifndef SCN_HABITS_FORMER_FIELDS_H
#define SCN_HABITS_FORMER_FIELDS_H

#include "common/merge/diff.h"

// Call this when the version `after` replaces `before` in the file.
void scn_former_fields_add(scn_diff *former, const scn_scene *before, const scn_scene *after);
// Call this with each save of the editor once it is taken, as it was and less its habits: the
// difference shows what it remembers.
void scn_former_fields_learn(scn_diff *former, const scn_scene *save, const scn_scene *cleaned);
// For one entity of a live editor, whose past is what it last wrote for the root `loaded`.
void scn_former_fields_add_unloaded(scn_diff *former, scn_str id, scn_field loaded,
                                    const scn_node *saved, scn_arena *scratch);

// For looking values up. Fill in `former`, which may be NULL, and zero the rest.
typedef struct scn_former_index {
    const scn_diff *former;
    scn_table by_entity; // made when first needed
    scn_arena arena;
} scn_former_index;

// Whether `field`, at `path` in the entity `id`, holds a value that it once had.
bool scn_former_index_has(scn_former_index *index, scn_str id, scn_path path, scn_field field);
// Whether the editor could not load that field, as of its last save.
bool scn_former_index_was_unloaded(scn_former_index *index, scn_str id, scn_path path);
void scn_former_index_free(scn_former_index *index);

#endif
