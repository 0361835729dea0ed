// One simulated studio: the real hub and real replicas on simulated disks, joined by queues that
// delay and are cut, under a clock that the simulation winds.
#ifndef SCN_SIMULATION_WORLD_H
#define SCN_SIMULATION_WORLD_H

#include "client/replica/replica.h"
#include "server/hub/hub.h"
#include "tests/simulation/chance.h"
#include "tests/simulation/disk.h"
#include "tests/simulation/model.h"

enum {
    DESIGNERS = 3,
    WORKSPACES = 4
};

typedef SCN_VECTOR(scn_buf) queue;

typedef struct wire {
    scn_peer *peer; // NULL while it is cut
    queue up;
    queue down;
} wire;

typedef struct workspace {
    struct world *world;
    disk disk;
    scn_replica *replica; // NULL while it is down
    bool exists;
    bool signed_in;
    const char *token;
    wire wire;
    SCN_VECTOR(size_t) works; // by the replica's id of each, the model's number plus one
    size_t dragged;           // the number of the work that its drag holds
    size_t steps;             // of all its drags
} workspace;

typedef struct task {
    scn_job *job;
    bool ran;
} task;

typedef struct world {
    int64_t now;
    int64_t last_id;
    bool verbose;
    size_t drifts; // how rarely a replica gets a revision wrong; 0 for never
    bool has_drifted;
    model model;

    disk disk;
    scn_hub_options options;
    scn_hub *hub; // NULL while it is down
    SCN_VECTOR(task) tasks;
    char tokens[DESIGNERS][SCN_TOKEN_SIZE];
    scn_peer *witness; // hears every revision at once, for the model
    scn_buf exported;
    json_t *listed;

    disk backup;
    history backed_up;
    bool restored;

    workspace workspaces[WORKSPACES];
} world;

void say(const world *w, const char *format, ...) SCN_PRINTF(2, 3);

// server.c
void server_found(world *w);
void server_start(world *w);
void server_crash(world *w);
// Moves what the hub has to say onto the wires. Call it after anything that touches the hub.
void server_turn(world *w);
// Runs or finishes one job, any one. False when there is none.
bool server_work(world *w);
void server_settle(world *w);
// A commit can be read from the store a little before it is announced, and so before the model
// knows of it.
bool server_has_announced_all(const world *w);
void server_back_up(world *w);
void server_restore(world *w);
void server_trim(world *w);
void server_assert_lists_the_conflicts(world *w);
// Makes two revisions, so it comes last.
void server_assert_undo_reverses_a_dismissal(world *w);
void server_assert_exports_the_history(world *w);

// workspace.c
void workspace_start(workspace *s);
void workspace_crash(workspace *s);
void workspace_connect(workspace *s);
void workspace_cut(workspace *s);
// Each moves up to `most` messages, and says whether it moved any.
bool workspace_send(workspace *s, size_t most);
bool workspace_receive(workspace *s, size_t most);
void workspace_edit(workspace *s);
// The replica has stored work number `index`, under `id`.
void workspace_hand_over(workspace *s, int64_t id, size_t index);
// Undo, resolve, lock or restore, which go straight to the server.
void workspace_command(workspace *s);
void workspace_copy(workspace *to, const workspace *from);
// Checks nothing unless it has caught up with the history.
void workspace_assert_mirrors_the_conflicts(workspace *s);

#endif
