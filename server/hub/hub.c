#include "server/hub/hub.h"

#include "server/hub/dispatch.h"
#include "server/hub/follower.h"
#include "server/hub/maintenance.h"
#include "server/hub/previews.h"
#include "server/hub/project.h"
#include "server/hub/quota.h"
#include "server/store/format.h"

#include <sodium.h>

#define SWEEP_MS 250
#define HOUR_MS 3600000

static scn_hub_options with_defaults(scn_hub_options options) {
    options.store.path = scn_strdup(options.store.path);
    options.store.vfs = scn_strdup(options.store.vfs);
    options.reader_bytes = options.reader_bytes ? options.reader_bytes : SCN_MAX_BACKLOG_BYTES;
    options.idle_ms = options.idle_ms ? options.idle_ms : 5 * 60 * 1000;
    options.snapshot_bytes = options.snapshot_bytes ? options.snapshot_bytes : (size_t)1 << 20;
    options.large_bytes = options.large_bytes ? options.large_bytes : (size_t)64 << 10;
    options.wal_pages = options.wal_pages ? options.wal_pages : 2000;
    options.image_bytes = options.image_bytes ? options.image_bytes : (size_t)1 << 30;
    options.project_bytes = options.project_bytes ? options.project_bytes : (int64_t)100 << 30;
    options.rate = options.rate ? options.rate : 200000;
    return options;
}

static void read_room(scn_hub *hub, const scn_listing *listing) {
    scn_db *db = hub->writer;
    scn_room *room = scn_room_new(hub, listing);
    scn_revision head;
    if (!scn_revisions_find(db, room->id, listing->revision, &head)) {
        scn_db_damaged(db, "the scene %s has no revision", room->name);
        return;
    }
    room->published = true;
    room->head = room->tip = (scn_revision_cursor){head.number, head.hash};
    room->entities = head.entities;
    scn_stored_schema inherited;
    if (listing->schema.len == 0 && room->fork &&
        scn_schemas_find(db, room->id, head.number, &inherited)) {
        free(room->schema);
        room->schema = scn_str_dup(inherited.name);
    }
    room->stored_bytes = scn_scenes_stored_bytes(db, room->id);
    scn_rows *rows = scn_locks_list(db, room->id);
    for (scn_lock lock; scn_locks_next(db, rows, &lock);) {
        scn_room_set_lock(room, &lock);
    }
}

static bool read_rooms(scn_hub *hub, scn_error *error) {
    scn_db *db = hub->writer;
    scn_db_begin_read(db);
    scn_rows *rows = scn_scenes_list(db);
    for (scn_listing listing; scn_scenes_next(db, rows, &listing);) {
        read_room(hub, &listing);
    }
    scn_projects_read(hub, db);
    hub->has_orphan_blobs = scn_blob_any_orphans(db);
    hub->counters.store_bytes = (uint64_t)scn_db_bytes(db);
    return scn_db_end(db, error);
}

static bool open_store(scn_hub *hub, scn_error *error) {
    scn_buf copy = {0};
    if (scn_store_upgrade(&hub->options.store, &copy, error)) {
        hub->writer = scn_store_connect(&hub->options.store, SCN_DB_CREATE, error);
    }
    if (hub->writer && copy.len > 0) {
        scn_buf detail = {0};
        scn_buf_format(&detail, "the store as it was is kept in %s", copy.ptr);
        scn_hub_emit(hub, (scn_hub_event){.name = "upgraded", .detail = detail.ptr});
        scn_buf_free(&detail);
    }
    scn_buf_free(&copy);
    // An earlier run may have left commits that can be read but are not on disk.
    if (hub->writer && scn_db_sync_log(hub->writer, &hub->halt)) {
        scn_db_copy_log(hub->writer, &hub->halt);
    }
    return hub->writer && !scn_hub_has_halted(hub, error);
}

scn_hub *scn_hub_open(const scn_hub_options *options, scn_error *error) {
    if (sodium_init() < 0) {
        scn_fail(error, SCN_IO, "the system gives no random numbers");
        return NULL;
    }
    scn_hub *hub = scn_alloc(sizeof *hub);
    hub->options = with_defaults(*options);
    hub->wal.step = hub->options.wal_pages;
    hub->lobby = scn_room_new(hub, NULL);
    hub->lobby->published = true;
    if (!open_store(hub, error) || !read_rooms(hub, error)) {
        scn_hub_close(hub);
        return NULL;
    }
    return hub;
}

void scn_hub_close(scn_hub *hub) {
    if (!hub) {
        return;
    }
    hub->options.on_event = NULL;
    for (size_t i = 0; i < hub->peers.count; i++) {
        hub->peers.items[i]->state = SCN_PEER_CLOSING;
    }
    while (hub->requests) {
        scn_request_free(hub->requests);
    }
    while (hub->peers.count > 0) {
        scn_peer *peer = hub->peers.items[hub->peers.count - 1];
        scn_follower_remove_all(peer);
        scn_peer_free(peer);
    }
    while (hub->projects.count > 0) {
        scn_project_free(hub->projects.items[0].value);
    }
    while (hub->rooms.count > 0) {
        scn_room_free(hub->rooms.items[hub->rooms.count - 1]);
    }
    scn_room_free(hub->lobby);
    scn_hub_free_jobs(hub);
    scn_quota_free(hub);
    if (scn_hub_has_halted(hub, NULL)) {
        scn_db_distrust_log(hub->writer);
    }
    scn_db_close(hub->writer);
    scn_outgoing_release(hub->lent);
    scn_buf_free(&hub->scratch);
    scn_table_free(&hub->addresses);
    scn_table_free(&hub->projects);
    free(hub->changed_projects.items);
    free(hub->peers.items);
    free(hub->ready.items);
    free(hub->resumed.items);
    free(hub->rooms.items);
    free(hub->scheduled.items);
    free((char *)hub->options.store.path);
    free((char *)hub->options.store.vfs);
    free(hub);
}

void scn_hub_drain(scn_hub *hub) {
    hub->draining = true;
}

bool scn_hub_is_idle(const scn_hub *hub) {
    return !hub->requests && hub->jobs.count == 0;
}

void scn_hub_emit(scn_hub *hub, scn_hub_event event) {
    if (hub->options.on_event) {
        hub->options.on_event(hub->options.context, &event);
    }
}

void scn_hub_advance(scn_hub *hub) {
    while (hub->scheduled.count > 0 || hub->resumed.count > 0) {
        if (hub->scheduled.count == 0) {
            scn_peer_resume(hub->resumed.items[--hub->resumed.count]);
            continue;
        }
        scn_room *room = hub->scheduled.items[--hub->scheduled.count];
        room->scheduled = false;
        scn_dispatch_room(room);
        if (!room->published && room->requests == 0) {
            scn_room_free(room);
        }
    }
}

static void expire_tokens(scn_hub *hub) {
    for (size_t i = 0; i < hub->peers.count; i++) {
        scn_peer *peer = hub->peers.items[i];
        if (peer->expires && peer->expires <= hub->now) {
            peer->revoked = true;
            scn_peer_cut(peer, SCN_DENIED, "the invite has expired; ask an admin for a new one");
        }
    }
}

static bool has_deadlines(const scn_hub *hub) {
    bool any = hub->peers.count > 0 || hub->last_error.status != SCN_OK || hub->has_orphan_blobs;
    for (size_t i = 0; !any && i < hub->rooms.count; i++) {
        any = hub->rooms.items[i]->scene || hub->rooms.items[i]->cached_snapshot;
    }
    return any;
}

int64_t scn_hub_tick(scn_hub *hub, int64_t now) {
    hub->now = now;
    // The second test is for a clock that was set back.
    if (now >= hub->next_sweep || hub->next_sweep > now + SWEEP_MS) {
        hub->next_sweep = now + SWEEP_MS;
        expire_tokens(hub);
        for (size_t i = 0; i < hub->rooms.count; i++) {
            scn_presence_sweep(hub->rooms.items[i]);
            scn_previews_sweep(hub->rooms.items[i]);
        }
        scn_maintenance_sweep(hub);
        scn_hub_advance(hub);
    }
    int64_t wake_at = has_deadlines(hub) ? hub->next_sweep : now + HOUR_MS;
    int64_t announce_at = scn_projects_announce(hub);
    int64_t commit_at = scn_commit_due(hub);
    wake_at = commit_at > now && commit_at < wake_at ? commit_at : wake_at;
    return announce_at < wake_at ? announce_at : wake_at;
}

scn_hub_counters scn_hub_count(const scn_hub *hub) {
    scn_hub_counters counters = hub->counters;
    for (size_t i = 0; i < hub->peers.count; i++) {
        counters.peers += hub->peers.items[i]->connected;
        counters.queued_bytes += hub->peers.items[i]->queued_bytes;
    }
    for (size_t i = 0; i < hub->rooms.count; i++) {
        const scn_room *room = hub->rooms.items[i];
        counters.scenes += room->published;
        counters.loaded_scenes += room->scene != NULL;
        counters.open_conflicts += (uint64_t)room->conflicts;
    }
    return counters;
}
