// Tells which entity is which where ids do not: by name, then by likeness.
#ifndef SCN_SCENE_PAIR_H
#define SCN_SCENE_PAIR_H

#include "common/scene/scene.h"

typedef SCN_VECTOR(const scn_entity *) scn_entities;

// Some of the entities of a scene, or ones that are spelled like them.
typedef struct scn_pair_side {
    const scn_scene *scene;
    scn_entities entities;
} scn_pair_side;

// Returns an array, to be freed, with the counterpart in `old` of each entity of `now`, or NULL.
// Counterparts have one name, or differ in their name alone. With `same_id` they also hold one id.
const scn_entity **scn_pair(const scn_pair_side *now, const scn_pair_side *old, bool same_id);

// Gives `scene`, which has no entities yet, those that were read, keying the ones whose ids repeat.
// Takes over the holds on them. `like` may be NULL.
void scn_add_with_keys(scn_scene *scene, scn_entity **entities, size_t count,
                       const scn_scene *like);

#endif
