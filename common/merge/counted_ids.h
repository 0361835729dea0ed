// Sorts out which entity is which before a three-way merge, where an editor counts its ids.
//
// Two branches each add an entity 4: a crate in ours and a lamp in theirs. The lamp is given a
// spare id, from which 4 can be told again. When the next commit of their branch, which moves 4, is
// merged or rebased, our side has both 4 and a spare of 4, and the one that is the lamp moves.
#ifndef SCN_MERGE_COUNTED_IDS_H
#define SCN_MERGE_COUNTED_IDS_H

#include "common/merge/three_way.h"

// Replaces the base and theirs, where that is needed, by copies that use our side's ids. Appends to
// `given`, with texts in `arena`, each of their new entities that gets a spare. Two that were added
// under one id and one name may be one entity, and are left for the merge to report.
bool scn_three_way_separate_ids(scn_three_way *sides, scn_spare_ids *given, scn_arena *arena,
                                scn_error *error);
// A spare of `id` that `scene` does not have. One entity's map gives the same spare every time, so
// that two people who make one merge get one result.
scn_str scn_spare_of(const scn_scene *scene, scn_str id, const scn_node *root, scn_arena *arena);

#endif
