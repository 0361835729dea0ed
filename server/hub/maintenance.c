#include "server/hub/maintenance.h"

#include "server/hub/dispatch.h"
#include "server/store/format.h"

#define PROBE_AFTER_FAILURE_MS 500
#define PROBE_WHEN_QUIET_MS 10000
#define DIGEST_WHEN_QUIET_MS 30000
#define DIGEST_REVISIONS 4096

// Snapshots. One is taken when the log has grown by half the scene's size, so each edit pays for a
// share that does not depend on that size, and loading replays no more than that.

typedef struct snapshotting {
    scn_blob *snapshot;
    scn_staging staging;
} snapshotting;

static void release_snapshot(scn_request *request) {
    scn_blob_release(((snapshotting *)request->state)->snapshot);
    request->room->snapshotting = false;
}

static bool pack_snapshot(scn_request *request, scn_db *db) {
    (void)db;
    ((snapshotting *)request->state)->snapshot = scn_blob_of_scene(request->scene);
    scn_scene_free(request->scene);
    request->scene = NULL;
    return true;
}

static bool write_snapshot(scn_request *request, scn_commit *commit) {
    snapshotting *state = request->state;
    if (!scn_blob_stage(commit->db, state->snapshot, &state->staging)) {
        return false;
    }
    scn_snapshots_add(commit->db, request->room->id,
                      (scn_snapshot){request->head.revision, state->staging.id});
    return true;
}

static void snapshot_stored(scn_request *request) {
    request->hub->counters.snapshots++;
    scn_room_cache_snapshot(request->room, ((snapshotting *)request->state)->snapshot,
                            request->head);
    scn_request_end(request);
}

static void snapshot_packed(scn_request *request) {
    scn_request_stage(request, write_snapshot, snapshot_stored);
}

static void snapshot_copied(scn_request *request) {
    scn_request_unlock_room(request);
    if (request->scene) {
        scn_request_work(request, scn_request_scale(request), pack_snapshot, snapshot_packed);
    } else {
        scn_request_end(request);
    }
}

static void start_snapshot(scn_request *request) {
    request->room->log_bytes = 0;
    scn_request_copy_scene(request, snapshot_copied);
}

static bool is_snapshot_due(const scn_room *room) {
    return !room->snapshotting && !room->hub->draining &&
           room->log_bytes >= room->scene_bytes / 2 &&
           room->log_bytes >= room->hub->options.snapshot_bytes;
}

static void begin_snapshotting(scn_request *request) {
    request->room->snapshotting = true;
    scn_request_state(request, sizeof(snapshotting), release_snapshot);
}

scn_request *scn_maintenance_prepare_snapshot(scn_room *room) {
    if (!is_snapshot_due(room) || scn_room_is_large(room)) {
        return NULL;
    }
    scn_request *request = scn_request_new(room->hub, room);
    begin_snapshotting(request);
    request->head = room->tip;
    request->scene = scn_scene_copy(room->scene);
    return request;
}

void scn_maintenance_snapshot(scn_room *room, scn_request *prepared) {
    static const scn_handler handler = {.start = start_snapshot};
    if (prepared) {
        room->log_bytes = 0;
        snapshot_copied(prepared);
    } else if (is_snapshot_due(room) && (room->unstored == 1 || scn_room_is_large(room))) {
        begin_snapshotting(scn_dispatch_task(room, &handler));
    }
}

// Idle scenes.

static bool free_scene(scn_request *request, scn_db *db) {
    (void)db;
    scn_scene_free(request->scene);
    request->scene = NULL;
    return true;
}

static void scene_freed(scn_request *request) {
    scn_hub_emit(request->hub, (scn_hub_event){.name = "unloaded", .scene = request->room->name});
    scn_request_end(request);
}

void scn_maintenance_unload(scn_room *room) {
    scn_request *request = scn_request_new(room->hub, room);
    request->scene = room->scene;
    room->scene = NULL;
    scn_blob_release(room->cached_snapshot);
    room->cached_snapshot = NULL;
    scn_room_forget_runs(room);
    scn_request_work(request, scn_request_scale(request), free_scene, scene_freed);
}

static void sweep_room(scn_room *room) {
    int64_t quiet = room->hub->now - room->last_used;
    if (room->requests > 0) {
        return;
    }
    // Digests are kept off the path of an edit, and made up for here or when one is asked for.
    if (room->undigested >= DIGEST_REVISIONS && quiet >= DIGEST_WHEN_QUIET_MS) {
        scn_dispatch_task(room, scn_handler_for(SCN_REQUEST_DIGESTS));
    } else if ((room->scene || room->cached_snapshot) && quiet >= room->hub->options.idle_ms) {
        scn_maintenance_unload(room);
    }
}

// The disk.

static bool write_probe(scn_request *request, scn_commit *commit) {
    scn_store_probe(commit->db, *(bool *)request->state);
    return true;
}

static void release_probe(scn_request *request) {
    request->hub->probing = false;
}

static void probe_stored(scn_request *request) {
    scn_hub *hub = request->hub;
    if (hub->last_error.status != SCN_OK) {
        hub->last_error.status = SCN_OK;
        scn_hub_emit(hub, (scn_hub_event){.name = "store_recovered"});
    }
    scn_request_end(request);
}

static void probe(scn_hub *hub) {
    bool failing = hub->last_error.status != SCN_OK;
    int64_t quiet = hub->now - hub->last_commit;
    if (hub->probing || hub->draining ||
        (failing ? hub->now - hub->last_probe < PROBE_AFTER_FAILURE_MS
                 : quiet < PROBE_WHEN_QUIET_MS)) {
        return;
    }
    scn_request *request = scn_request_new(hub, NULL);
    *(bool *)scn_request_state(request, sizeof(bool), release_probe) = failing;
    hub->probing = true;
    hub->last_probe = hub->now;
    scn_request_write(request, write_probe, probe_stored);
}

bool scn_hub_health(scn_hub *hub, scn_error *error) {
    probe(hub);
    return hub->last_error.status == SCN_OK ||
           scn_fail(error, hub->last_error.status, "%s", hub->last_error.message);
}

// One share of the sweep, which runs only while nothing is being staged. A blob whose staging
// starts later in the same commit is not there yet.
static bool write_sweep(scn_request *request, scn_commit *commit) {
    *(bool *)request->state = scn_blob_sweep(commit->db);
    return true;
}

static void release_sweep(scn_request *request) {
    request->hub->sweeping = false;
    request->hub->has_orphan_blobs = request->hub->has_orphan_blobs || !*(bool *)request->state ||
                                     request->error->status != SCN_OK;
}

static void sweep_more(scn_request *request) {
    if (*(bool *)request->state || request->hub->staging > 0 || request->hub->draining) {
        scn_request_end(request);
    } else {
        scn_request_write(request, write_sweep, sweep_more);
    }
}

void scn_maintenance_sweep(scn_hub *hub) {
    if (hub->draining) {
        return;
    }
    for (size_t i = 0; i < hub->rooms.count; i++) {
        sweep_room(hub->rooms.items[i]);
    }
    if (hub->has_orphan_blobs && !hub->sweeping && hub->staging == 0) {
        scn_request *request = scn_request_new(hub, NULL);
        scn_request_state(request, sizeof(bool), release_sweep);
        hub->sweeping = true;
        hub->has_orphan_blobs = false;
        scn_request_write(request, write_sweep, sweep_more);
    } else if (hub->last_error.status != SCN_OK) {
        probe(hub);
    }
}
