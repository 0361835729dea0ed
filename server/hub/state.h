// The hub itself, as its own files see it. Only the loop's thread touches it, but for `options`.
#ifndef SCN_HUB_STATE_H
#define SCN_HUB_STATE_H

#include "common/base/table.h"
#include "server/hub/hub.h"
#include "server/hub/outgoing.h"
#include "server/hub/wal.h"

typedef struct scn_room scn_room;
typedef struct scn_project scn_project;
typedef struct scn_request scn_request;
typedef struct scn_follower scn_follower;
typedef struct scn_allowance scn_allowance;

// Requests in order. A request waits in one queue at a time.
typedef struct scn_queue {
    scn_request *first;
    scn_request *last;
} scn_queue;

struct scn_hub {
    scn_hub_options options;
    scn_hub_counters counters;
    int64_t now;
    int64_t next_sweep;
    bool draining;

    SCN_VECTOR(scn_peer *) peers;
    SCN_VECTOR(scn_peer *) ready;   // for the host to attend to
    SCN_VECTOR(scn_peer *) resumed; // they may be able to go on with their inboxes
    int64_t last_connection;
    scn_table allowances; // of quota.h

    SCN_VECTOR(scn_room *) rooms;
    scn_table addresses; // uid or name to room
    scn_room *lobby;     // it has no scene, and orders what concerns accounts
    SCN_VECTOR(scn_room *) scheduled;
    uint64_t dispatch_pass;
    int64_t last_scene;
    scn_request *requests; // every one that exists

    scn_table projects; // by name
    SCN_VECTOR(scn_project *) changed_projects;
    int64_t last_project;

    scn_queue quick_work;
    scn_queue long_work;
    scn_queue writes;
    SCN_VECTOR(scn_job *) jobs; // every one that exists
    SCN_VECTOR(scn_job *) held; // in order, behind a commit that is not yet on disk
    size_t running_of[SCN_JOB_SYNC + 1];
    scn_db *writer;
    SCN_VECTOR(scn_db *) readers; // idle ones
    scn_wal wal;
    bool writer_busy; // with a commit, or one has failed and is not yet taken back
    int64_t commit_started;
    int64_t sync_ms;     // how long the last one took
    uint64_t slow_syncs; // in a row
    scn_error halt;      // SCN_OK until it has halted

    scn_error last_error; // why the last commit failed; SCN_OK once there is room again
    int64_t last_commit;
    int64_t last_probe;
    bool probing;
    bool has_orphan_blobs; // the store may hold orphan blobs
    bool sweeping;
    size_t staging; // writes that have yet to refer to their blobs

    scn_outgoing *lent; // what the last scn_peer_next_message pointed into
    scn_buf scratch;
};

void scn_hub_emit(scn_hub *hub, scn_hub_event event);
// Goes on with every room and peer that was waiting for something. Each entry point ends with it.
void scn_hub_advance(scn_hub *hub);
void scn_hub_free_jobs(scn_hub *hub);
// When the next commit may start; INT64_MAX unless it waits only for that time.
int64_t scn_commit_due(const scn_hub *hub);

// Takes a value out of a vector that holds it, and moves the last one into its place.
#define SCN_DROP(vector, value)                                                                    \
    for (size_t drop_at = (vector).count; drop_at-- > 0;) {                                        \
        if ((vector).items[drop_at] == (value)) {                                                  \
            (vector).items[drop_at] = (vector).items[--(vector).count];                            \
            break;                                                                                 \
        }                                                                                          \
    }

#endif
