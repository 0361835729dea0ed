// One scene as a client knows it: the confirmed scene and its cursor, the outbox of work that the
// server has not confirmed, and the view, which is the two together. A state machine with no
// sockets and no clock: messages and time are arguments, and driver.h supplies them. Times are
// milliseconds since 1970. One thread uses it at a time; several processes may share its store.
#ifndef SCN_REPLICA_REPLICA_H
#define SCN_REPLICA_REPLICA_H

#include "client/store/local.h"
#include "common/merge/apply.h"
#include "protocol/invite.h"

#include <jansson.h>

typedef struct scn_replica scn_replica;

typedef enum scn_replica_event_kind {
    SCN_REPLICA_REVISION,    // `header` is its event, `body` its diff, and `work` ours or 0
    SCN_REPLICA_SNAPSHOT,    // the confirmed scene was replaced whole
    SCN_REPLICA_ACCEPTED,    // `work`, in `body`, is confirmed; `header` is its result
    SCN_REPLICA_REFUSED,     // `work` left the outbox as a rejection, for the reason in `error`
    SCN_REPLICA_FORKED,      // the server was restored; `count` lost revisions will be offered
    SCN_REPLICA_REPUBLISHED, // the restored server lacked the whole scene, and has it again
    SCN_REPLICA_UNRECOVERED, // it lost work that cannot be offered: the old scene is kept
    SCN_REPLICA_REPAIRED, // it differed from the server's scene, and took a snapshot; see `error`
    SCN_REPLICA_SERVER_EVENT, // `header` is a `presence`, `locks` or `scene` event
} scn_replica_event_kind;

typedef struct scn_replica_event {
    scn_replica_event_kind kind;
    int64_t work;      // as scn_replica_add gave it
    bool recovered;    // the work is a lost revision that this replica offered
    int64_t rejection; // REFUSED and UNRECOVERED: the id of what is kept
    size_t count;
    const json_t *header;
    scn_str body;
    const scn_error *error;
} scn_replica_event;

typedef struct scn_replica_options {
    // Either a store of its own, which is created if need be in a folder that exists; or a borrowed
    // store and its key there, under which at most one replica is open in each scn_local.
    const char *path;
    const char *vfs; // a SQLite VFS, or NULL
    scn_local *store;
    int64_t key;
    bool presence;      // request `presence` and `locks` events
    bool previews;      // show our drags to colleagues, and hear of theirs
    bool pull_only;     // send nothing from the outbox
    bool in_order;      // work builds on what came before it, and so is refused together with that
    bool track_touched; // for scn_replica_take_touched
    // Called inside the transaction that stores the event, so it may change the caller's own tables
    // in step. It must not call the replica. If the commit fails, the event comes again.
    void (*on_event)(void *context, const scn_replica_event *event);
    void *context;
} scn_replica_options;

// Cheap: the scene is not read until something needs it.
scn_replica *scn_replica_open(const scn_replica_options *options, scn_error *error);
void scn_replica_close(scn_replica *replica); // NULL is allowed
scn_local *scn_replica_store(const scn_replica *replica);
int64_t scn_replica_key(const scn_replica *replica);

typedef SCN_VECTOR(int64_t) scn_replica_keys;

// Appends the keys of the replicas that have something to send: work, or a scene to publish.
bool scn_replicas_with_work(scn_local *store, scn_replica_keys *keys, scn_error *error);

// A new replica is given its scene by one of these, which take effect at the next connection. Until
// the server has agreed (`revision` is 0), either may be called again.
bool scn_replica_follow(scn_replica *replica, const char *name_or_uid, scn_error *error);
// Shares the entities of `scene`, and takes its schema.
bool scn_replica_publish(scn_replica *replica, const char *name, const scn_scene *scene,
                         int64_t now, scn_error *error);
// The name to publish the scene under, should the server turn out to lack it. It renames nothing.
bool scn_replica_set_name(scn_replica *replica, const char *name, scn_error *error);

// Every call that stores something is a transaction by itself. These make one out of several, with
// the caller's own queries. They nest with scn_local's. Beginning keeps other processes out, and
// takes in what they have stored; rolling back also undoes what the replica holds in memory.
bool scn_replica_begin(scn_replica *replica, scn_error *error);
bool scn_replica_commit(scn_replica *replica, scn_error *error);
void scn_replica_roll_back(scn_replica *replica);

// The strings last until the replica is next called.
typedef struct scn_replica_status {
    const char *name; // empty in a new replica
    const char *uid;  // empty until it is known
    const char *schema_text;
    bool archived;
    int64_t revision; // 0 until the server has given or taken the scene
    const char *hash;
    // Counts the changes of the confirmed scene. Unlike `revision` it never goes back.
    int64_t position;
    size_t pending;  // pieces of work in the outbox
    bool recovering; // there was a fork, and the view lacks the lost work for now
    bool caught_up;  // on this connection it has seen the server's head, and dealt with any fork
    bool settled;    // and it has nothing more to send or to wait for
    scn_error stuck; // why it cannot settle on this connection for now; SCN_OK if it can
} scn_replica_status;

scn_replica_status scn_replica_get_status(const scn_replica *replica);

// These two are one scene, rebased in place at a cost that depends on the outbox alone, so either
// is valid only until the replica is next called: keep a scn_scene_copy. The caller may build its
// links, and must roll back whatever it applies. SCN_NOT_FOUND before there is a scene.
scn_scene *scn_replica_view(scn_replica *replica, scn_error *error);
scn_scene *scn_replica_confirmed(scn_replica *replica, scn_error *error);
// The same scene again: the view, with what the drag holds and colleagues' previews on top.
scn_scene *scn_replica_live_view(scn_replica *replica, scn_error *error);
// Frees that scene, which is read again when something needs it.
void scn_replica_unload(scn_replica *replica);
// A new scene that means what the confirmed one did at `position`, also across snapshots and forks.
// It costs a copy and the changes since. SCN_NOT_FOUND when those are no longer kept.
scn_scene *scn_replica_past(scn_replica *replica, int64_t position, scn_error *error);
// Appends the ids of the entities that may have changed in the view since the last call. True when
// any may have, as after a snapshot. Call scn_replica_view first.
bool scn_replica_take_touched(scn_replica *replica, scn_arena *arena, scn_strs *ids);
// The open conflicts as of the last connection, as the protocol spells them. The caller owns the
// array.
json_t *scn_replica_conflicts(scn_replica *replica, scn_error *error);

// The outbox

typedef struct scn_work_options {
    const char *message;
    const char *gesture; // work that shares one is undone together
    // Fold it into the last piece of work, if that is not frozen, has the same gesture, and the two
    // set the same or separate fields, as the steps of a drag do.
    bool compose;
    bool unchecked; // do not try it on the view first; the server will judge it
} scn_work_options;

// Puts a copy of `diff` last in the outbox. Refuses, storing nothing, what scn_apply refuses on the
// view; conflicts are the server's to find. `options` and `work` may be NULL. Ids of work are
// positive, and never used twice.
bool scn_replica_add(scn_replica *replica, const scn_diff *diff, const scn_work_options *options,
                     int64_t *work, scn_error *error);
// Whether `work` is in the outbox and has never been sent. Call it in the transaction that acts on
// it.
bool scn_replica_is_unsent(const scn_replica *replica, int64_t work);
// Changes unsent work where it stands, or with a NULL or empty `diff` takes it out. Fails with
// SCN_CONFLICT when it is frozen or gone, and otherwise as scn_replica_add does.
bool scn_replica_replace(scn_replica *replica, int64_t work, const scn_diff *diff,
                         const scn_work_options *options, scn_error *error);

// Moves its own work, even frozen, to the end of another replica's outbox in the same store. That
// is for work which the server has denied: any other may take effect in both scenes.
bool scn_replica_move_work(scn_replica *replica, scn_replica *to, scn_error *error);

// While it is held, nothing more is sent from the outbox, so that unsent work stays changeable.
void scn_replica_hold_outbox(scn_replica *replica, bool held);

// Valid until the outbox next changes.
typedef struct scn_work {
    int64_t id;
    const char *batch;
    bool frozen;    // it may have reached the server
    bool recovered; // a revision that a restored server lost
    const char *message;
    scn_str diff;
} scn_work;

// `index` is below the status's `pending`.
scn_work scn_replica_work(const scn_replica *replica, size_t index);

// Drags (drag.h). What is held is in memory only, and must be committed before other work is added.

// Holds one step, and has it sent as a preview. False when it must go another way: then commit what
// is held and try once more, or else add it as ordinary work. `options` name its gesture.
bool scn_replica_hold_step(scn_replica *replica, const scn_diff *step,
                           const scn_work_options *options, int64_t now);
// When what is held should be committed; 0 when nothing is held.
int64_t scn_replica_drag_deadline(const scn_replica *replica);
// Moves it to the outbox, in a transaction that no other encloses. After a failure it is still
// held.
// `*work` is left alone when the steps came to nothing.
bool scn_replica_commit_drag(scn_replica *replica, int64_t *work, scn_error *error);

// What could not be delivered stays until its author has dealt with it.
typedef struct scn_rejection {
    int64_t id;
    int64_t time;
    bool whole_scene; // the body is a scene file, not a diff
    scn_str reason;
} scn_rejection;

typedef SCN_VECTOR(scn_rejection) scn_rejections;

// Appends them, oldest first, with their texts in `arena`.
bool scn_replica_rejections(scn_replica *replica, scn_arena *arena, scn_rejections *rejections,
                            scn_error *error);
bool scn_replica_read_rejection(scn_replica *replica, int64_t id, scn_buf *body, scn_error *error);
bool scn_replica_drop_rejection(scn_replica *replica, int64_t id, scn_error *error);

// The connection

// After the reply to `hello`. `may_edit` is false for a viewer.
void scn_replica_connected(scn_replica *replica, bool may_edit);
// Then says which server it is. A scene is republished only to one with the address or certificate
// of the last that had it, and never to a stranger that a changed invite leads to.
void scn_replica_name_server(scn_replica *replica, const scn_invite *invite);
// And what it can do: the bits of protocol/features.h.
void scn_replica_set_features(scn_replica *replica, unsigned features);
void scn_replica_disconnected(scn_replica *replica);
// Takes a whole message, and ignores one that is not for it. To store many with one write to the
// disk, put a transaction round them. After a failure it is `stuck`, and will try again.
bool scn_replica_receive(scn_replica *replica, const json_t *header, scn_str body, int64_t now,
                         scn_error *error);
// Says that such a transaction failed, so that the messages are requested again after a pause.
void scn_replica_lost_messages(scn_replica *replica, const scn_error *reason, int64_t now);
// The next request to send, under an `id` that the caller picks, or NULL. Call it until it gives
// NULL, after anything has happened. Inside a transaction, send nothing until that has committed.
// The caller owns the header; `*body` lasts until the replica is next called.
json_t *scn_replica_next_request(scn_replica *replica, int64_t id, int64_t now, scn_str *body);
// When to look for requests again though nothing has happened; 0 for never.
int64_t scn_replica_deadline(const scn_replica *replica);

#endif
