// Gives entities other ids, in the entities themselves and in all that points at them. Each `ids`
// is a table from an old id to a pointer to the new one.
#ifndef SCN_MERGE_RENUMBER_H
#define SCN_MERGE_RENUMBER_H

#include "common/merge/diff.h"

// Rewrites a diff that is about to be applied to `scene`.
void scn_renumber_diff(scn_diff *diff, const scn_scene *scene, const scn_table *ids);
// A copy of the scene. An entity that points at a renumbered one loses its comments.
scn_scene *scn_renumber_scene(const scn_scene *scene, const scn_table *ids, scn_error *error);

#endif
