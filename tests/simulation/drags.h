// A simulated designer's drags. The steps between two commits are one piece of work, which may be
// lost with its machine until it is committed, and never after. Colleagues see it as a preview.
#ifndef SCN_SIMULATION_DRAGS_H
#define SCN_SIMULATION_DRAGS_H

#include "tests/simulation/world.h"

// Starts a drag, makes its next step, or commits it.
void drag_on(workspace *s);
// Does nothing when no drag is under way. A machine that cannot store it loses power.
void drag_commit(workspace *s);
// Whether previews make what the designer sees differ from the view. It must load all the same.
bool drag_shows_previews(workspace *s);

#endif
