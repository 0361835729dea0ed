// Shows a scene to common/dialect, and gives the scene the schema that comes back.
#ifndef SCN_SCENE_DIALECT_H
#define SCN_SCENE_DIALECT_H

#include "common/dialect/clues.h"
#include "common/scene/scene.h"

// Adds what the scene shows to the dialect that its schema has, if any. What it shares with `like`,
// which may be NULL, is looked at only if the rest shows something new.
void scn_scene_find_dialect(scn_scene *scene, const scn_scene *like);
void scn_scene_add_clues(const scn_scene *scene, scn_clues *clues);
// Finds the dialect with `clues` of what is about to arrive, to which the scene's own is added. An
// empty scene goes by `first_entity`. Returns the schema that the scene had, which the caller then
// owns, or NULL when nothing was learnt.
scn_schema *scn_scene_learn(scn_scene *scene, scn_clues *clues, const scn_node *first_entity);
// Gives versions of one scene one dialect, found afresh from all of them under the schema of the
// last. A list is then believed to be of children only if no version says otherwise.
void scn_scenes_share_dialect(scn_scene *const *scenes, size_t count);

#endif
