// What a person does at their machine: with an editor that never reloads, with git, and about
// holds. Each step tells the oracle what it means for their edits.
#ifndef SCN_WORKING_SIMULATION_DESIGNER_H
#define SCN_WORKING_SIMULATION_DESIGNER_H

#include "tests/working_simulation/machine.h"

typedef struct designer {
    machine machine;
    saving_order order;
    level held; // by the editor
    bool paused;
    size_t edits_at_commit; // how many the oracle knew of at the last
    size_t saves;
    size_t holds;
} designer;

// Clones the scene, and opens it.
void designer_arrive(designer *d, office *o, const char *name, const char *token, bool uses_git);
void designer_leave(designer *d);

void designer_edit_and_save(designer *d);
void designer_reopen(designer *d);
void designer_use_git(designer *d);
// Confirms or discards whatever is held, and returns whether anything was.
bool designer_settle_hold(designer *d);
// Comes back from wherever git or a pause has left the file.
void designer_come_back(designer *d);

#endif
