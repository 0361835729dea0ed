// The values that script fields once had in an editor's file. An editor may remember a field after
// the team has removed it, and save it again: only these tell that from a designer setting it.
// They are a diff, which the caller owns and stores. It starts empty.
#ifndef SCN_HABITS_FORMER_FIELDS_H
#define SCN_HABITS_FORMER_FIELDS_H

#include "common/merge/diff.h"

// Call this when the version `after` replaces `before` in the file.
void scn_former_fields_add(scn_diff *former, const scn_scene *before, const scn_scene *after);
// Call this with each raw save of the editor, once it is taken: the save shows what it remembers.
void scn_former_fields_prune(scn_diff *former, const scn_scene *save);

// For looking values up. Fill in `former`, which may be NULL, and zero the rest.
typedef struct scn_former_index {
    const scn_diff *former;
    scn_table by_entity; // made when first needed
    scn_arena arena;
} scn_former_index;

// Whether `field`, at `path` in the entity `id`, holds a value that it once had.
bool scn_former_index_has(scn_former_index *index, scn_str id, scn_path path, scn_field field);
void scn_former_index_free(scn_former_index *index);

#endif
