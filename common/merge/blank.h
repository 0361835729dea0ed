// What a new entity looks like where no schema says: like the scene's others, less all that makes
// one of them special.
#ifndef SCN_MERGE_BLANK_H
#define SCN_MERGE_BLANK_H

#include "common/scene/scene.h"

// A copy in `arena` of a typical root or child, cut down to its id, name and relations, a transform
// that does nothing, and the plain keys that every entity has. It still has the id, name and
// relatives of `*model`. NULL for an empty scene.
scn_node *scn_blank_entity(const scn_scene *scene, const scn_schema *schema, bool child,
                           scn_arena *arena, scn_str *model);

#endif
