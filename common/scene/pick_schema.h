// Chooses between the built-in schemas, for a scene that was given none: `hazel` for a .hazel file
// that fits it, and otherwise `generic`.
#ifndef SCN_SCENE_PICK_SCHEMA_H
#define SCN_SCENE_PICK_SCHEMA_H

#include "common/scene/scene.h"

// How entities fit a schema. The fit of several is the greatest of theirs.
typedef enum scn_fit {
    SCN_FIT_NO_ENTITY,
    SCN_FIT_FOREIGN, // breaks no rule, but has none of its components
    SCN_FIT_FAMILIAR,
    SCN_FIT_BROKEN,
} scn_fit;

// The schema that a file of this name is tried against, or NULL. The caller releases it.
scn_schema *scn_schema_candidate(const char *file);
// The fit of one more entity, parsed as `root`, and of those whose fit is `so_far`.
scn_fit scn_fit_with(scn_fit so_far, const scn_schema *candidate, scn_str id, const scn_node *root,
                     scn_arena *arena);
// `candidate` may be NULL, and `fit` is that of all the entities. The caller releases the result.
scn_schema *scn_schema_pick(const scn_scene *scene, const scn_schema *candidate, scn_fit fit);

#endif
