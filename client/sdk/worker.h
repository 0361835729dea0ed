// The thread behind a level that has a server. It owns the replica, and does all that may wait for
// the disk or the network. The two threads share immutable entities, and nothing else but two
// queues, whose lock is never held across I/O.
#ifndef SCN_SDK_WORKER_H
#define SCN_SDK_WORKER_H

#include "common/base/table.h"
#include "common/merge/diff.h"
#include "protocol/invite.h"
#include "protocol/json.h"

typedef struct scn_worker scn_worker;

// One entity as the replica's view now has it, or last had it.
typedef struct scn_arrival {
    scn_entity *entity;
    bool removed;
} scn_arrival;

// How the replica's view has changed since the level last took it. Zero is not at all.
typedef struct scn_arrivals {
    scn_scene *scene;   // the first time, all of it
    scn_table roster;   // and then its entities, as scn_roster_fill gives them
    scn_schema *schema; // when that is new
    scn_table by_id;    // of scn_arrival
    uint64_t included;  // how many of the level's edits the view includes
} scn_arrivals;

void scn_arrivals_free(scn_arrivals *arrivals);
// Every entity by its id, retained, and last first, so that they can be taken from the end.
void scn_roster_fill(scn_table *roster, const scn_scene *scene);
void scn_roster_free(scn_table *roster);

typedef struct scn_worker_status {
    bool online;
    bool settled; // it has nothing left to send, to store or to hand over
    uint64_t stored;
    int64_t answered; // the latest request, once all are answered
    size_t unsent;
    int64_t revision;
    char user[256];
    scn_error problem;
} scn_worker_status;

// Takes over `to_publish`, which may be NULL. Does no I/O on the caller's thread.
scn_worker *scn_worker_start(const scn_invite *invite, const char *name, const char *store,
                             scn_scene *to_publish, scn_error *error);
// Frees it. False when edits could not be stored.
bool scn_worker_stop(scn_worker *worker, scn_error *error);

// Copies what it is given. The last two may be NULL.
void scn_worker_edit(scn_worker *worker, const scn_diff *diff, const char *message,
                     const char *gesture);
// These take over the JSON. The first returns the id that the reply's event will have.
int64_t scn_worker_ask(scn_worker *worker, json_t *request);
void scn_worker_select(scn_worker *worker, json_t *ids);

scn_worker_status scn_worker_get_status(scn_worker *worker);
void scn_worker_take_arrivals(scn_worker *worker, scn_arrivals *arrivals);
// The events that are not about entities, as an object whose values have scn_event's fields; NULL
// when there are none. The caller owns it.
json_t *scn_worker_take_news(scn_worker *worker);
// Blocks until all that it was given is confirmed or answered.
bool scn_worker_wait(scn_worker *worker, int milliseconds, scn_error *error);

#endif
