// What a new entity looks like, going by the scene's others: it has what they all have, and nothing
// that makes one of them special.
#ifndef SCN_MERGE_BLANK_H
#define SCN_MERGE_BLANK_H

#include "common/scene/scene.h"

// A copy in `arena` of a typical root or child, cut down to its id, name and relations, a transform
// that does nothing, and whatever else every entity has, at its commonest value. It still has the
// id, name and links of `*model`. NULL for an empty scene. `schema` says where the relations are.
scn_node *scn_blank_entity(const scn_scene *scene, const scn_schema *schema, bool child,
                           scn_arena *arena, scn_str *model);

#endif
