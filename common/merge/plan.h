// A plan is one action in an editor that leaves the engine's spelling to us: new entities, copies,
// new parents and a diff. It is the body of the `edit` request (docs/protocol.md).
#ifndef SCN_MERGE_PLAN_H
#define SCN_MERGE_PLAN_H

#include "common/merge/diff.h"

// Applies a diff to the scene that the plan was given.
typedef bool scn_plan_apply_fn(void *context, const scn_diff *diff, scn_error *error);

// Calls `apply` for the entities that the plan makes, and then for all the rest, which may change
// them further. After a failure the caller rolls back what was applied.
bool scn_plan_run(scn_str text, scn_scene *scene, scn_plan_apply_fn *apply, void *context,
                  scn_error *error);

#endif
