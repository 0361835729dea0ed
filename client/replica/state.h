// What the parts of the replica share; nothing outside this folder includes it. The store is the
// truth, and memory a copy of it that is read again after a failure or another process's turn.
// Functions here that touch the store run in a transaction, which their failures doom.
#ifndef SCN_REPLICA_STATE_H
#define SCN_REPLICA_STATE_H

#include "client/replica/replica.h"
#include "common/base/table.h"
#include "protocol/cursor.h"

#define SCN_BATCH_SIZE 64
#define SCN_CONFIRMED_FILE "confirmed"

// The one row of the table `replica`.
typedef struct scn_replica_row {
    char *name;
    char *uid;
    char *schema_text;
    char *origin;  // the batch that published the scene, or is about to
    char *address; // of the server that last had it
    char *fingerprint;
    scn_cursor cursor;
    int64_t position;
    int64_t file_position; // that of the stored scene; later entries are replayed over it
    int64_t replay_cost;   // of those entries, in bytes parsed
    int64_t floor;         // the earliest position that history leads back to
    int64_t pin;
    int64_t history_bytes;
    int64_t era;         // how many forks it has met
    int64_t forked_from; // the position before a fork that is not yet dealt with, or 0
    bool archived;
    bool conflicts_stale;
} scn_replica_row;

// A row of the table `history`. These numbers are stored.
typedef enum scn_entry_kind {
    SCN_ENTRY_REVISION = 0, // `header` is its event, and `body` its effects
    SCN_ENTRY_SNAPSHOT = 1, // `body` leads to it from the position before
    SCN_ENTRY_REQUEST = 2,  // our own batch, whose revision arrived inside a snapshot
} scn_entry_kind;

// Whether the server has an entry's batch. These numbers are stored.
typedef enum scn_entry_fate {
    SCN_FATE_HELD = 0,
    SCN_FATE_DOUBTED = 1, // there was a fork, and the server is to be asked
    SCN_FATE_LOST = 2,
    SCN_FATE_SPENT = 3, // it was offered again, or a republished scene includes it
} scn_entry_fate;

typedef struct scn_outbox_item {
    int64_t id;
    char *batch;
    bool frozen;
    json_t *request; // its header, without `id`, `scene` or `batch`
    scn_buf body;
    scn_outcome outcome; // while it is in the view
} scn_outbox_item;

// A batch that was sent on this connection, and has not left the outbox.
typedef struct scn_flight {
    int64_t request;
    int64_t work;
    json_t *reply;    // an `ok` that waits for its revision to be stored
    bool follows_gap; // an earlier one failed, so its own refusal says nothing about it
} scn_flight;

typedef enum scn_phase {
    SCN_PHASE_OFFLINE,
    SCN_PHASE_CLOSED,
    SCN_PHASE_ABSENT, // the server lacks the scene
    SCN_PHASE_PUBLISHING,
    SCN_PHASE_OPENING,
    SCN_PHASE_FOLLOWING,
} scn_phase;

// What lasts for one connection.
typedef struct scn_replica_session {
    scn_phase phase;
    bool may_edit;
    scn_buf address;
    char fingerprint[SCN_FINGERPRINT_DIGITS + 1];
    bool needs_snapshot;
    int64_t awaited; // the id of the one request that is not a batch; 0 for none
    void (*on_reply)(scn_replica *replica, const json_t *header, scn_str body, int64_t now);
    int64_t asked_era;
    int64_t asked_after; // the positions in the latest `missing` request
    int64_t asked_through;
    // While the conflicts are being listed: the pages so far, and the revisions heard meanwhile.
    json_t *listed;
    json_t *overtaking;
    scn_cursor seen; // how far this connection has come; the store may be further
    int64_t head;
    SCN_VECTOR(scn_flight) flights;
    scn_error stuck;
    int64_t retry_at;
    int64_t pause;
} scn_replica_session;

struct scn_replica {
    scn_replica_options options;
    scn_local *store;
    int depth;        // of transactions
    bool stale;       // memory must be read again
    bool row_changed; // in this transaction
    bool scene_changed;
    scn_replica_row row;

    scn_scene *scene;       // confirmed, with the first `applied` items of the outbox on top
    int64_t scene_position; // 0 when it is good for nothing but sharing entities
    size_t applied;
    SCN_VECTOR(scn_outbox_item *) outbox;
    scn_table outbox_by_batch;
    scn_table touched; // owns its keys, which are also its values
    bool all_touched;
    bool outbox_held;

    char run[17];
    uint64_t batches;
    scn_replica_session session;
    scn_buf outgoing;
};

// replica.c
void scn_replica_notify(scn_replica *replica, scn_replica_event notice);
void scn_replica_new_batch(scn_replica *replica, char batch[SCN_BATCH_SIZE]);
void scn_replica_set_text(scn_replica *replica, char **field, scn_str text);
// Ends a transaction that may have been given up without a write, which dooms nothing.
bool scn_replica_finish(scn_replica *replica, bool succeeded, scn_error *error);

// tables.c
void scn_tables_create(scn_replica *replica);
void scn_row_load(scn_replica *replica);
void scn_row_save(scn_replica *replica);
void scn_row_free(scn_replica_row *row);
// A stored header. One that cannot be read dooms the transaction, and gives an empty object.
json_t *scn_stored_json(scn_replica *replica, scn_str text);
void scn_store_damaged(scn_replica *replica, const scn_error *cause);

// view.c
void scn_view_unwind(scn_replica *replica, size_t keep);
void scn_view_extend(scn_replica *replica, size_t count);
// Applies the next item of the outbox, whose body is `diff`. It counts as applied either way.
bool scn_view_push(scn_replica *replica, const scn_diff *diff, scn_error *error);
void scn_view_touch(scn_replica *replica, const scn_outcome *outcome);
void scn_view_forget_touched(scn_replica *replica);

// confirmed.c
// Brings the scene in memory up to the stored position; false when there is none.
bool scn_confirmed_load(scn_replica *replica);
// Takes over `scene`, and stores it as the next position.
void scn_confirmed_replace(scn_replica *replica, scn_scene *scene, scn_str bytes);
// These fail, changing nothing, when the message cannot be used.
bool scn_confirmed_take_snapshot(scn_replica *replica, const json_t *reply, scn_str body,
                                 int64_t now, scn_error *error);
bool scn_confirmed_take_revision(scn_replica *replica, const json_t *event, scn_str body,
                                 int64_t now, scn_error *error);

// history.c
typedef struct scn_history_entry {
    scn_entry_kind kind;
    scn_cursor cursor;
    const char *batch;
    const json_t *header;
    scn_str body;
} scn_history_entry;

// Stores it under the current position.
void scn_history_add(scn_replica *replica, const scn_history_entry *entry, int64_t now);
void scn_history_trim(scn_replica *replica, int64_t now);

// outbox.c
void scn_outbox_load(scn_replica *replica);
void scn_outbox_forget(scn_replica *replica);
// SIZE_MAX when it is not there.
size_t scn_outbox_index(const scn_replica *replica, int64_t work);
// False for a request whose body is not a diff.
bool scn_outbox_diff(const scn_outbox_item *item, scn_diff *diff);
void scn_outbox_remove(scn_replica *replica, size_t index);
void scn_outbox_accept(scn_replica *replica, size_t index, const json_t *header);
void scn_outbox_refuse(scn_replica *replica, size_t index, const scn_error *reason, int64_t now);

// aside.c
int64_t scn_rejection_add(scn_replica *replica, bool whole_scene, const char *reason, scn_str body,
                          int64_t now);

// conflicts.c
// Asks for the next page of the server's list.
json_t *scn_mirror_next(scn_replica *replica);
void scn_mirror_reply(scn_replica *replica, const json_t *reply, scn_str body, int64_t now);
void scn_mirror_drop_listing(scn_replica *replica);
// Follows an event, and returns what it resolved as `recovered` spells that, or NULL.
json_t *scn_mirror_follow(scn_replica *replica, const json_t *event);

// session.c
json_t *scn_session_request(const scn_replica *replica, const char *type);
// Starts over from `open`, which is always safe.
void scn_session_reopen(scn_replica *replica);
void scn_session_pause(scn_replica *replica, const scn_error *reason, int64_t now);
void scn_session_resume(scn_replica *replica);
bool scn_session_refused(const json_t *reply, scn_error *error);

// flights.c
json_t *scn_flights_next(scn_replica *replica, int64_t id, scn_str *body);
scn_flight *scn_flights_find(scn_replica *replica, int64_t request);
void scn_flights_reply(scn_replica *replica, scn_flight *flight, const json_t *reply, int64_t now);
void scn_flights_land(scn_replica *replica, int64_t now);
void scn_flights_clear(scn_replica *replica);

// recovery.c
// Call it before the forked snapshot is taken, with the reply that brought it.
void scn_recovery_begin(scn_replica *replica, const json_t *reply);
// The next `missing` request; or NULL, once what was lost is in the outbox.
json_t *scn_recovery_next(scn_replica *replica, int64_t now);
void scn_recovery_reply(scn_replica *replica, const json_t *reply, scn_str body, int64_t now);
// Fills in a `publish` request for a server that has lost the scene.
void scn_recovery_republish(scn_replica *replica, json_t *request, scn_buf *body);

#endif
