// A designer's computer. It hosts the real working copy as client/tracked does, with the file in
// memory and the store on a disk that fails and loses power.
#ifndef SCN_WORKING_SIMULATION_MACHINE_H
#define SCN_WORKING_SIMULATION_MACHINE_H

#include "client/working/working.h"
#include "tests/working_simulation/git.h"
#include "tests/working_simulation/office.h"

// Set the first four, attach the disk, and zero the rest.
typedef struct machine {
    office *office;
    const char *token;
    // Called between the steps of a turn, when the editor may save.
    void (*meanwhile)(void *context);
    void *context;

    disk disk;    // named after the designer
    scn_buf file; // empty until it is cloned
    scn_git *git; // NULL outside git

    scn_local *store;
    scn_working *working; // NULL while scenesync is not running
    server_link link;
    bool signed_in;
    SCN_VECTOR(int64_t) tickets; // by the id of each request; 0 for the replica's own
} machine;

void machine_start(machine *m, scn_working_options options);
void machine_stop(machine *m);
void machine_lose_power(machine *m);
void machine_connect(machine *m);
void machine_cut(machine *m);
void machine_take_turn(machine *m);
// Carries up to so many messages each way, and says whether there were any.
bool machine_talk(machine *m, size_t most_up, size_t most_down);
// Runs one command to its end, with no bad luck, and returns the state that it found.
scn_working_status machine_run(machine *m, scn_decision decision, scn_buf *explanation);

#endif
