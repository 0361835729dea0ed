// The three-way merge inside one field: a list that is no vector, or a text of several lines.
// Edits merge where they lie apart. Where they do not, that part is a clash.
#ifndef SCN_MERGE_VALUE_COMBINE_H
#define SCN_MERGE_VALUE_COMBINE_H

#include "common/dialect/coupling.h"
#include "common/merge/value/regions.h"

typedef struct scn_sides {
    const scn_node *of[SCN_SIDES];
} scn_sides;

typedef struct scn_combining {
    scn_arena *arena;           // for the result, which also borrows from the versions
    scn_side winner;            // whose items stand in each clash
    scn_coupling_kind coupling; // of the list to the fields beside it
    size_t clashes;             // counted up
} scn_combining;

// NULL when the value can only be taken whole from one side. No version is NULL.
const scn_node *scn_combine(scn_combining *c, scn_field field, scn_sides versions);
// Whether some record of `after` repeats another's key, though none of `before` does.
bool scn_repeats_a_record(scn_field field, const scn_node *before, const scn_node *after);

#endif
