// What takes a whole scene to say about the hierarchy of one of its entities.
#ifndef SCN_SCENE_HIERARCHY_H
#define SCN_SCENE_HIERARCHY_H

#include "common/dialect/hierarchy.h"
#include "common/scene/scene.h"

// The entry of the settings that names the first root, or NULL.
const scn_node *scn_first_root(const scn_scene *scene, scn_arena *arena);
// Whether a scalar in place of an id says "no entity": 0, -1, 69420, "" and the like, unless the
// scene really has an entity with that id.
bool scn_names_nobody(const scn_scene *scene, const scn_node *value);

#endif
