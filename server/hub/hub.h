// Everything that the server decides, as a state machine with no sockets, threads or clock.
// Messages and time come in as arguments; messages to send and jobs to run elsewhere come out.
// Every call but scn_job_run is made from one thread, and none of them waits for the disk.
//
// A host ends each turn of its loop like this:
//
//     wake_at = scn_hub_tick(hub, now);
//     while ((peer = scn_hub_next_ready(hub)))
//         while (the socket has room && scn_peer_next_message(peer, &message)) send it;
//     while ((job = scn_hub_next_job(hub)))
//         have a thread call scn_job_run(job), and then this one scn_hub_finish_job;
//
// Times are milliseconds since 1970.
#ifndef SCN_HUB_HUB_H
#define SCN_HUB_HUB_H

#include "server/store/store.h"

typedef struct scn_hub scn_hub;
typedef struct scn_peer scn_peer;
typedef struct scn_job scn_job;

// Something that an operator would want in the log. It never holds a token. Any text but `name`
// may be NULL, and may come from a user.
typedef struct scn_hub_event {
    bool warning;
    const char *name; // such as "published" or "commit_failed"
    const char *user;
    const char *scene;
    const char *detail;
} scn_hub_event;

// Zero means the default for everything but `store`.
typedef struct scn_hub_options {
    scn_store_options store;
    void *context;
    void (*on_event)(void *context, const scn_hub_event *event);
    // Appends the URL that lets `token` in, for an invite that this peer asked for.
    void (*write_invite)(void *context, void *peer_context, const char *token, scn_buf *url);
    // Times the disk, on any thread. Without it commits never overlap.
    uint64_t (*clock_ns)(void);
    size_t reader_bytes;   // queued for one reader before it is dropped; 16 MiB
    int64_t idle_ms;       // until a scene that nobody uses leaves memory; 5 minutes
    size_t snapshot_bytes; // the least log between two snapshots of a scene; 1 MiB
    size_t large_bytes;    // work on more than this leaves the loop and is stored in slices; 64 KiB
    int64_t wal_pages;     // written to SQLite's log before they are copied out of it; 2,000
    int64_t project_bytes; // of one project's scenes and their history; 100 GiB
    int64_t rate;          // of one token's requests, each second; 200,000
    size_t image_bytes;    // of all the images of one project; 1 GiB
} scn_hub_options;

// Opens the store, or makes an empty one. Reads one row for each scene and no scene's text.
scn_hub *scn_hub_open(const scn_hub_options *options, scn_error *error);
// Frees everything, peers and unfinished jobs included, and stores nothing more: to the store it is
// a crash. No job may be inside scn_job_run.
void scn_hub_close(scn_hub *hub);
// Refuses, as `unreachable`, every request that has not started, so that the hub is soon idle.
void scn_hub_drain(scn_hub *hub);
// Whether every request has been answered and every job finished. Peers may still have messages.
bool scn_hub_is_idle(const scn_hub *hub);
// True, with the cause, once a sync has failed and left unknown what the disk holds. The hub then
// tells nothing more that depends on the store. Close it; opening it again finds out.
bool scn_hub_has_halted(const scn_hub *hub, scn_error *error);
// Lets leases, tokens and idle scenes expire. Returns when it next needs to be called.
int64_t scn_hub_tick(scn_hub *hub, int64_t now);

// Peers: one for each WebSocket.

scn_peer *scn_hub_connect(scn_hub *hub, void *peer_context, int64_t now);
// One whole WebSocket message. It is copied, and always taken, even when input is not wanted.
void scn_hub_receive(scn_hub *hub, scn_peer *peer, scn_str message, int64_t now);
// The connection is gone. The peer may not be used again.
void scn_hub_disconnect(scn_hub *hub, scn_peer *peer);
// A peer that has new messages, or whose state or wish for input has changed; NULL when none has.
scn_peer *scn_hub_next_ready(scn_hub *hub);

typedef enum scn_peer_state {
    SCN_PEER_NEW, // it has not signed in
    SCN_PEER_SIGNED_IN,
    SCN_PEER_CLOSING, // send what it has left, which ends with the reason, and then close
    SCN_PEER_REFUSED, // the same, after a failed sign-in
} scn_peer_state;

void *scn_peer_context(const scn_peer *peer);
scn_peer_state scn_peer_state_of(const scn_peer *peer);
const char *scn_peer_user(const scn_peer *peer); // NULL until it has signed in
// The next WebSocket message to send, valid until the next call into the hub. Stop asking while the
// socket is backed up, and ask again once it drains: that is what paces snapshots and catching up,
// and how the hub sees a slow reader. Asking may make jobs.
bool scn_peer_next_message(scn_peer *peer, scn_str *message);
// Whether an answer is among its messages. Serving such peers first keeps editors ahead of a crowd.
bool scn_peer_has_reply(const scn_peer *peer);
// False while it has too much unanswered. Stop reading its socket until it is ready again.
bool scn_peer_wants_input(const scn_peer *peer);

// Jobs. They may run, and be finished, in any order.

typedef enum scn_job_kind {
    SCN_JOB_COMMIT, // one at a time: give it a thread that nothing else can occupy
    SCN_JOB_QUICK,
    SCN_JOB_LONG, // at most SCN_LONG_JOBS at a time, so a larger pool always has a thread free
    SCN_JOB_SYNC, // at most SCN_SYNC_JOBS at a time, which only wait: give each a thread
} scn_job_kind;

#define SCN_LONG_JOBS 2
#define SCN_SYNC_JOBS 8

// Call it late in the turn: a commit takes along every write that is waiting at that moment.
scn_job *scn_hub_next_job(scn_hub *hub);
scn_job_kind scn_job_kind_of(const scn_job *job);
// NULL, or a further job that comes with this commit, to be run as soon as the commit has run. Ask
// before running the commit.
scn_job *scn_job_sync_of(const scn_job *job);
// For a commit, when the oldest of its writes was decided.
int64_t scn_job_waiting_since(const scn_job *job);
void scn_job_run(scn_job *job); // on any thread
void scn_hub_finish_job(scn_hub *hub, scn_job *job, int64_t now);
// Runs jobs on this thread until there are none, for a host that has no loop.
void scn_hub_run_jobs(scn_hub *hub, int64_t now);

// Maintenance.

// Starts to forget, in every scene, the revisions made before `before`. Checkpoints, open conflicts
// and the identities of batches stay. Each scene that loses any gives a "trimmed" event.
void scn_hub_trim(scn_hub *hub, int64_t before, int64_t now);
// False, with the cause, from a failed commit until the store takes writes again. Asking makes the
// hub try a write if it has made none lately.
bool scn_hub_health(scn_hub *hub, scn_error *error);

typedef struct scn_hub_counters {
    // Since the hub was opened.
    uint64_t requests;
    uint64_t commits;
    uint64_t failed_commits;
    uint64_t revisions;
    uint64_t conflicts;
    uint64_t duplicates;
    uint64_t snapshots;
    uint64_t dropped_readers;
    uint64_t failed_sign_ins;
    // Now.
    uint64_t peers;
    uint64_t scenes;
    uint64_t loaded_scenes;
    uint64_t open_conflicts;
    uint64_t waiting_requests;
    uint64_t queued_bytes;
    uint64_t store_bytes;
} scn_hub_counters;

scn_hub_counters scn_hub_count(const scn_hub *hub);

#endif
