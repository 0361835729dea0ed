// One simulated project: the real hub, and designers with real rosters and replicas, on disks that
// lose power, joined by queues that delay and are cut.
#ifndef SCN_PROJECT_SIMULATION_STUDIO_H
#define SCN_PROJECT_SIMULATION_STUDIO_H

#include "client/project/roster.h"
#include "client/replica/replica.h"
#include "protocol/message.h"
#include "server/hub/hub.h"
#include "tests/simulation/chance.h"
#include "tests/simulation/disk.h"

#define TEAM_SIZE 3

typedef SCN_VECTOR(scn_buf) message_queue;

typedef struct line {
    scn_peer *peer; // NULL while it is cut
    message_queue up;
    message_queue down;
} line;

typedef struct asked_move {
    int64_t id;
    scn_project_member *member;
} asked_move;

typedef struct desk {
    struct studio *studio;
    disk disk;
    char token[SCN_TOKEN_SIZE];
    line line;
    scn_local *store; // NULL while it is down
    scn_roster *roster;
    bool listed; // the project's list has come on this connection
    SCN_VECTOR(asked_move) moves;
} desk;

// What designers have done to one scene, kept apart from the code under test.
typedef struct story {
    char uid[40];
    scn_buf marks;     // the ids of the entities that were added to it, each between spaces
    const desk *mover; // the one who has said where it is to be
    char path[64];     // what they last said
    bool archived;
    bool contested;    // another has too, or someone was told that a wish was not granted
    bool was_archived; // so an edit may have been refused, and kept by its author
} story;

typedef struct studio {
    int64_t now;
    int64_t last_id;
    bool verbose;
    SCN_VECTOR(story) stories;
    desk desks[TEAM_SIZE];

    disk disk;
    disk backup;
    bool backed_up;
    scn_hub *hub; // NULL while it is down
    SCN_VECTOR(scn_job *) jobs;
} studio;

void narrate(const studio *s, const char *format, ...) SCN_PRINTF(2, 3);
story *story_of(studio *s, const char *uid);

// host.c
void host_found(studio *s);
void host_start(studio *s);
void host_crash(studio *s);
void host_back_up(studio *s);
void host_restore(studio *s);
// Runs up to so many jobs, in any order, and moves what the hub says onto the lines.
void host_work(studio *s, size_t most);
// Asks the hub, which must be healthy, as an outsider would. The caller frees the reply.
scn_message host_ask(studio *s, json_t *request);
void line_post(line *way, json_t *header, scn_str body);
void line_cut(studio *s, line *way);
scn_buf queue_take(message_queue *queue);

// desk.c
void desk_start(desk *d);
void desk_crash(desk *d);
void desk_cut(desk *d);
void desk_connect(desk *d);
// Adds, moves, archives, brings back or edits a scene.
void desk_act(desk *d);
// Each moves up to `most` messages, and says whether it moved any.
bool desk_send(desk *d, size_t most);
bool desk_receive(desk *d, size_t most);
// Whether an edit with this id waits among the member's rejections.
bool desk_keeps(desk *d, const char *uid, const char *id);

#endif
