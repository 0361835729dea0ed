// The level of a simulation, and the random edits that are made to it.
#ifndef SCN_SIMULATION_DESIGNER_H
#define SCN_SIMULATION_DESIGNER_H

#include "tests/simulation/model.h"

scn_scene *designer_level(void);
// Empty in an empty scene.
scn_str designer_pick(const scn_scene *scene, scn_arena *arena);
// Appends an edit of `view`, which is work number `index`, and fills in its mark.
void designer_edit(scn_diff *diff, scn_scene *view, size_t index, work *made);

#endif
