// The real hub on a disk that fails, and a real replica of every scene of every branch, on one
// connection. Each call goes on, through whatever befalls the server, until its work is done.
#ifndef SCN_BRANCH_SIMULATION_TEAM_H
#define SCN_BRANCH_SIMULATION_TEAM_H

#include "tests/project_simulation/studio.h"

#define BRANCHES 6 // main is the first
#define SCENES 2

typedef struct team {
    studio studio;
    scn_replica *replicas[BRANCHES][SCENES]; // NULL until the branch is made
    bool deleted[BRANCHES];                  // so its replicas wait
    size_t crashes;
    // Called when the server is up again after losing power in the middle of a request.
    void (*after_crash)(void *context);
    void *context;
} team;

// Publishes each scene with this text.
void team_found(team *t, const char *text, bool verbose);
void team_disband(team *t);
// These last until the next call: "main" or "b1", and "game:b1/0.scene".
const char *team_branch_name(size_t branch);
const char *team_scene_name(size_t branch, size_t scene);

void team_follow(team *t, size_t branch);
// Puts it in the replica's outbox, to be sent along with whatever comes next.
void team_edit(team *t, size_t branch, size_t scene, const char *changes);
// Until every replica has sent and received all that there is.
void team_settle(team *t);
// Consumes the request, gives it a batch, and repeats it until it gets an answer that is final.
scn_message team_ask(team *t, json_t *request);
// The same for a request that must succeed. The caller frees either reply.
scn_message team_do(team *t, json_t *request);
void team_hang_up(team *t);

#endif
