// The level of a simulation, and the random edits that are made to it.
#ifndef SCN_SIMULATION_DESIGNER_H
#define SCN_SIMULATION_DESIGNER_H

#include "tests/simulation/model.h"

// Half of the seeds have a schema that declares everything. The others have none, so that their
// hierarchy must be found when its first child arrives, among keys that only sound like one.
scn_scene *designer_level(void);
// Empty in an empty scene.
scn_str designer_pick(const scn_scene *scene, scn_arena *arena);
// Fills in the changes and the mark of work number `index`, an edit of `view`.
void designer_edit(work *made, scn_scene *view, size_t index);

#endif
