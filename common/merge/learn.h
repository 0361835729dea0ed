// Lets a scene's dialect learn from changes before they are carried out, so that the diff which
// brings a scene its first child is already judged as one about a hierarchy.
#ifndef SCN_MERGE_LEARN_H
#define SCN_MERGE_LEARN_H

#include "common/merge/apply.h"

// Returns the schema that the scene had, which the caller then owns, or NULL when the diff taught
// it nothing. `options` may be NULL; with them, an entity that has been deleted is evidence too.
scn_schema *scn_learn_from_diff(scn_scene *scene, const scn_diff *diff,
                                const scn_apply_options *options);
// Hands `before`, which may be NULL, to the outcome. A diff that had no effect teaches nothing, so
// then the scene gets it back.
void scn_learn_settle(scn_scene *scene, scn_schema *before, scn_outcome *outcome);

// For the changes of `diff` from `first` on, which were made in `scene`. Adds each parent that they
// name there to their Refers, unless the schema declares the hierarchy. That is evidence enough for
// a scene that has no child yet and has lost the parent.
void scn_vouch_for_parents(scn_diff *diff, size_t first, const scn_scene *scene);

#endif
