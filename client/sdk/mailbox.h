// All that a level's thread and its worker's share: tasks one way, and arrivals, events and status
// the other. One lock guards it, and is never held across I/O or a callback.
#ifndef SCN_SDK_MAILBOX_H
#define SCN_SDK_MAILBOX_H

#include "client/sdk/arrivals.h"
#include "client/sdk/task.h"

#include <uv.h>

typedef struct scn_mailbox scn_mailbox;

typedef struct scn_worker_status {
    bool online;
    bool settled;     // it has nothing left to send, to store or to hand over
    uint64_t stored;  // how many of the level's edits
    int64_t answered; // the latest request, once all are answered
    size_t unsent;
    int64_t revision;
    char user[256];
    scn_error problem;
} scn_worker_status;

// `wake` is signalled whenever there is something for the worker, until it is told to stop.
scn_mailbox *scn_mailbox_new(uv_async_t *wake);
void scn_mailbox_free(scn_mailbox *mailbox);

// For the level's thread

// Copies what it is given. The last two may be NULL.
void scn_mailbox_edit(scn_mailbox *mailbox, const scn_diff *diff, const char *message,
                      const char *gesture);
// These take over the JSON. The first returns the id that the reply's event will have.
int64_t scn_mailbox_request(scn_mailbox *mailbox, json_t *request);
void scn_mailbox_select(scn_mailbox *mailbox, json_t *ids);
// Has what a drag holds stored now, and not at its next commit.
void scn_mailbox_flush(scn_mailbox *mailbox);
// Has the worker free a scene, which may be NULL.
void scn_mailbox_discard(scn_mailbox *mailbox, scn_scene *scene);
// Returns how many edits there have been.
uint64_t scn_mailbox_stop(scn_mailbox *mailbox);

scn_worker_status scn_mailbox_status(scn_mailbox *mailbox);
void scn_mailbox_take_arrivals(scn_mailbox *mailbox, scn_arrivals *arrivals);
// The events that are not about entities, as an object whose values have scn_event's fields; NULL
// when there are none. The caller owns it.
json_t *scn_mailbox_take_events(scn_mailbox *mailbox);
// Blocks until all that the worker was given is confirmed or answered.
bool scn_mailbox_wait(scn_mailbox *mailbox, int milliseconds, scn_error *error);

// For the worker's thread, which makes itself known by the first of these

void scn_mailbox_attend(scn_mailbox *mailbox);

// What has come since the worker last looked. It owns all of it.
typedef struct scn_orders {
    scn_tasks tasks;
    json_t *selection; // or NULL
    SCN_VECTOR(scn_scene *) discarded;
    bool flush; // once the tasks are done
    bool stop;
} scn_orders;

scn_orders scn_mailbox_take_orders(scn_mailbox *mailbox);
void scn_orders_free(scn_orders *orders);
// Both consume their last argument. `events` may be NULL, and replace those under the same keys.
void scn_mailbox_deliver(scn_mailbox *mailbox, scn_arrivals *arrivals);
void scn_mailbox_report(scn_mailbox *mailbox, const scn_worker_status *status, json_t *events);

#endif
