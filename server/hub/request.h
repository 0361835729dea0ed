// A piece of work from its arrival to its answer: a peer's request, or a task of the hub's own. It
// goes from step to step. Each step on the loop ends by naming what comes next: work on the pool, a
// write, or the end. An error left by work or a write skips straight to the end, and is the answer.
#ifndef SCN_HUB_REQUEST_H
#define SCN_HUB_REQUEST_H

#include "protocol/message.h"
#include "server/hub/peer.h"
#include "server/hub/room.h"
#include "server/store/batches.h"

typedef struct scn_commit {
    scn_db *db;
    scn_batch_writer batches;
} scn_commit;

typedef void scn_step_fn(scn_request *request);
// Runs on the pool, inside a transaction that reads. False leaves the cause in `error`.
typedef bool scn_work_fn(scn_request *request, scn_db *db);
// Runs on the writer. False asks for another share of the next transaction.
typedef bool scn_write_fn(scn_request *request, scn_commit *commit);

struct scn_request {
    scn_hub *hub;
    scn_peer *peer; // NULL for a task, and once it is answered
    scn_room *room; // or NULL
    const struct scn_handler *handler;
    int64_t id;
    int64_t waiting_since;    // for a commit
    int64_t now;              // when it started
    scn_revision_cursor head; // the room's, when it started
    json_t *header;
    scn_buf body;
    size_t body_bytes; // as it is counted against the peer

    // Its answer: `outgoing`, or else these fields with `reply_blob` or `reply_body`.
    json_t *reply;
    scn_buf reply_body;
    scn_blob *reply_blob;
    scn_outgoing *outgoing;
    scn_error *error; // its status is SCN_OK until something fails

    void *state; // the handler's own, freed at the end after `release`
    scn_step_fn *release;
    scn_scene *scene; // a scene of its own, freed at the end

    scn_work_fn *work;
    scn_write_fn *write;
    scn_step_fn *then;
    scn_step_fn *roll_back; // when its write fails; later writes are rolled back first
    bool written;
    bool touches_room; // its write may be the first for a scene of a branch
    bool staging;
    scn_step_fn *loaded;
    size_t tail_bytes; // of the log after the snapshot that it loaded
    bool tried;        // its handler's fast path

    scn_request **watcher; // set to NULL when it is freed
    scn_request *next;     // in its queue
    scn_request *older;
    scn_request *newer;
    scn_error error_room;
};

scn_request *scn_request_new(scn_hub *hub, scn_room *room);
scn_request *scn_request_of(scn_peer *peer, scn_room *room, int64_t id);
// Gives it zeroed state. `release` may be NULL.
void *scn_request_state(scn_request *request, size_t size, scn_step_fn *release);
void scn_request_drop_state(scn_request *request);
// The fields of a successful answer.
json_t *scn_request_reply(scn_request *request);
scn_str scn_request_user(const scn_request *request);

// Where `then` is NULL, the request ends.
void scn_request_work(scn_request *request, scn_job_kind kind, scn_work_fn *work,
                      scn_step_fn *then);
void scn_request_write(scn_request *request, scn_write_fn *write, scn_step_fn *then);
// A write that stages blobs.
void scn_request_stage(scn_request *request, scn_write_fn *write, scn_step_fn *then);
// For the owner: brings the room's scene into memory.
void scn_request_load(scn_request *request, scn_step_fn *then);
// For the owner: makes `scene` a copy of the room's, if that is in memory.
void scn_request_copy_scene(scn_request *request, scn_step_fn *then);
// The kind of job for work on the whole of its room's scene.
scn_job_kind scn_request_scale(const scn_request *request);
// Lets the next request into the room, while this one goes on without the scene.
void scn_request_unlock_room(scn_request *request);

// Encodes the answer now, on whatever thread, so that the loop need not.
void scn_request_encode(scn_request *request);
// Sends the answer, and leaves a task that belongs to no peer.
void scn_request_answer(scn_request *request);
// Answers it and frees it.
void scn_request_end(scn_request *request);
void scn_request_free(scn_request *request);

// For assertions: whether this is the loop, and not work or a write. Only the loop may touch the
// hub, its queues and its peers. A job has its own requests, and the scene of a room that they own.
bool scn_on_loop(void);

void scn_queue_push(scn_queue *queue, scn_request *request);
scn_request *scn_queue_pop(scn_queue *queue);
// Peers take turns, so that one with a thousand requests holds another up by one or two. This puts
// the requests of a connection that has had its turn behind the others', but not behind a task.
void scn_queue_end_turn(scn_queue *queue, int64_t connection);

#endif
