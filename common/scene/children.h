// Reads who a parent's children are, and whether its own list of them says the same.
#ifndef SCN_SCENE_CHILDREN_H
#define SCN_SCENE_CHILDREN_H

#include "common/scene/hierarchy.h"

// The parent of the roots, which some engines chain together as siblings.
#define SCN_TOP_LEVEL SCN_STR(SCN_SETTINGS_ID)

// Appends the entities that name `parent` as theirs, in the order of their sibling links as far as
// those go. Returns whether the links are one sound chain. Ids are copied into `arena`.
bool scn_children_chained(scn_scene *scene, scn_str parent, scn_arena *arena, scn_strs *ids);
// Whether the entity's list, count and sibling links agree with what its children say.
bool scn_children_agree(scn_scene *scene, scn_str parent);

#endif
