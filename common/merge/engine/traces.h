// The evidence that audit.c goes by: whether a value shows an author's edit of a list, a text or an
// order. It counts and compares, and shares no code with the merging that it checks.
#ifndef SCN_MERGE_ENGINE_TRACES_H
#define SCN_MERGE_ENGINE_TRACES_H

#include "common/merge/diff.h"

// Whether `now`, which was `before`, has what a Set or a Patch puts in, and lacks what it takes
// out.
bool scn_shows_items(scn_field now, const scn_node *before, const scn_change *change);
// Whether each two neighbours of `to` that `from` has the other way round are so in `now`.
bool scn_shows_order(const scn_strs *now, const scn_strs *from, const scn_strs *to);

#endif
