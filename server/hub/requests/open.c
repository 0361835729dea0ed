// Starting to follow a scene: from the log where the peer's cursor allows, else from a snapshot.
#include "protocol/cursor.h"
#include "server/hub/events.h"
#include "server/hub/follower.h"
#include "server/hub/previews.h"
#include "server/hub/released.h"
#include "server/hub/requests/handlers.h"

#include <sodium.h>

// Only revisions that a client saw as events can be brought back after a restore, so the log is
// preferred until it is larger than both this and the file.
#define CHEAP_LOG_BYTES ((size_t)256 << 10)
// A large scene is joined from an earlier snapshot while the log since is below this share of it.
#define SNAPSHOT_TAIL_SHARE 32

typedef struct opening {
    bool view;
    bool has_cursor;
    scn_revision_cursor cursor;
    bool from_log;
    bool earlier_will_do; // an earlier one will, since the scene is large
    scn_revision_cursor start;
    scn_blob *snapshot;
    scn_blob
        *cached; // the room's cached snapshot, which the loop may replace while this is on the pool
    scn_revision_cursor cached_at;
    scn_follower *follower; // NULL once it has gone
} opening;

static void release_opening(scn_request *request) {
    opening *state = request->state;
    scn_blob_release(state->snapshot);
    scn_blob_release(state->cached);
    if (state->follower) {
        scn_follower_remove(state->follower);
    }
}

static bool read_cursor(scn_request *request, opening *state) {
    scn_cursor cursor;
    state->has_cursor = scn_has(request->header, "cursor");
    if (!state->has_cursor) {
        return true;
    }
    if (!scn_cursor_get(json_object_get(request->header, "cursor"), &cursor, request->error)) {
        return false;
    }
    state->cursor.revision = cursor.revision;
    sodium_hex2bin(state->cursor.hash.bytes, SCN_HASH_BYTES, cursor.hash, SCN_HASH_DIGITS, NULL,
                   NULL, NULL);
    return true;
}

static size_t file_bytes(const scn_request *request, scn_db *db) {
    const scn_room *room = request->room;
    return room->scene_bytes
               ? room->scene_bytes
               : scn_blob_stored_size(
                     db, scn_snapshots_near(db, room->id, request->head.revision).blob);
}

// Whether the events after a revision would take this peer no more than `most` bytes.
static bool log_fits(const scn_request *request, scn_db *db, int64_t after, size_t most) {
    size_t bytes = scn_revisions_bytes(db, request->room->id, after, most);
    if (bytes <= most && scn_peer_is_released(request->peer)) {
        bytes += scn_revisions_released_bytes(db, request->room->id, after);
    }
    return bytes <= most;
}

static void judge_cursor(scn_request *request, opening *state, scn_db *db) {
    int64_t scene = request->room->id;
    int64_t number = state->cursor.revision;
    scn_revision revision;
    bool found = scn_revisions_find(db, scene, number, &revision);
    if (number > request->head.revision ||
        (found ? memcmp(&revision.hash, &state->cursor.hash, sizeof revision.hash) != 0
               : !scn_batches_witness(db, scene, number, state->cursor.hash))) {
        scn_set_bool(scn_request_reply(request), "forked", true);
    } else if (found && !state->view && number >= request->room->fork &&
               number >= scn_revisions_floor(db, scene)) {
        size_t file = file_bytes(request, db);
        size_t most = file > CHEAP_LOG_BYTES ? file : CHEAP_LOG_BYTES;
        state->from_log = log_fits(request, db, number, most);
        state->start = state->cursor;
    }
}

static bool is_recent(const scn_request *request, scn_db *db, int64_t revision) {
    const opening *state = request->state;
    if (revision == request->head.revision) {
        return true;
    }
    size_t most = file_bytes(request, db) / SNAPSHOT_TAIL_SHARE;
    // A peer with a cursor must not be taken back to before it. Events from before a fork would
    // tell of another scene's conflicts.
    return state->earlier_will_do && !state->has_cursor && revision >= request->room->fork &&
           revision >= scn_revisions_floor(db, request->room->id) &&
           log_fits(request, db, revision, most);
}

static void find_snapshot(scn_request *request, opening *state, scn_db *db) {
    const scn_room *room = request->room;
    scn_snapshot stored = scn_snapshots_near(db, room->id, request->head.revision);
    scn_revision revision;
    if (state->cached && is_recent(request, db, state->cached_at.revision)) {
        state->snapshot = scn_blob_retain(state->cached);
        state->start = state->cached_at;
    } else if (is_recent(request, db, stored.revision) &&
               scn_revisions_find(db, room->id, stored.revision, &revision)) {
        state->start = (scn_revision_cursor){revision.number, revision.hash};
        state->snapshot = scn_blob_load(db, stored.blob);
    }
}

static bool plan(scn_request *request, scn_db *db) {
    opening *state = request->state;
    const scn_room *room = request->room;
    json_t *reply = scn_request_reply(request);
    if (state->has_cursor) {
        judge_cursor(request, state, db);
    } else {
        state->from_log = scn_get_bool(request->header, "live", false);
    }
    if (!state->has_cursor || !state->from_log) {
        state->start = request->head;
    }
    if (!state->from_log && !state->view) {
        find_snapshot(request, state, db);
    }
    scn_set_text(reply, "scene", room->uid);
    scn_set_text(reply, "name", room->name);
    scn_set_text(reply, "mode", state->from_log ? "log" : "snapshot");
    scn_set_cursor(reply, state->start);
    scn_set_int(reply, "head", request->head.revision);
    if (room->archived) {
        scn_set_bool(reply, "archived", true);
    }
    scn_reply_schema(request, db, state->start.revision);
    scn_revision revision;
    if (state->from_log && state->has_cursor) {
        json_object_del(reply, "schema_text");
    } else if (!state->from_log &&
               scn_revisions_find(db, room->id, state->start.revision, &revision)) {
        scn_set_str(reply, "batch", revision.batch);
        scn_set_text(reply, "origin", room->origin);
    }
    return true;
}

static void start_following(scn_request *request) {
    opening *state = request->state;
    scn_follower *follower = state->follower;
    if (state->snapshot && !state->view) {
        scn_room_cache_snapshot(request->room, state->snapshot, state->start);
    }
    request->reply_blob = scn_blob_retain(state->snapshot);
    scn_request_answer(request);
    if (follower) {
        state->follower = NULL;
        follower->watcher = NULL;
        scn_follower_start(follower, state->start.revision);
    }
    scn_request_end(request);
}

static bool pack_file(scn_request *request, scn_db *db) {
    (void)db;
    ((opening *)request->state)->snapshot = scn_blob_of_scene(request->room->scene);
    return true;
}

static bool pack_view(scn_request *request, scn_db *db) {
    (void)db;
    ((opening *)request->state)->snapshot = scn_blob_of_view(request->scene);
    scn_scene_free(request->scene);
    request->scene = NULL;
    return true;
}

static void view_copy(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, scn_request_scale(request), pack_view, start_following);
}

// The room is held while a file is packed, so that a crowd that joins at once shares one snapshot.
static void make_snapshot(scn_request *request) {
    if (((opening *)request->state)->view) {
        scn_request_copy_scene(request, view_copy);
    } else {
        scn_request_work(request, scn_request_scale(request), pack_file, start_following);
    }
}

static void planned(scn_request *request) {
    const opening *state = request->state;
    if (state->from_log || state->snapshot) {
        start_following(request);
    } else {
        scn_request_load(request, make_snapshot);
    }
}

void scn_handle_open(scn_request *request) {
    opening *state = scn_request_state(request, sizeof *state, release_opening);
    if (!scn_read_view(request, &state->view) || !read_cursor(request, state)) {
        scn_request_end(request);
        return;
    }
    state->cached = scn_blob_retain(request->room->cached_snapshot);
    state->cached_at = request->room->cached_at;
    state->earlier_will_do = scn_room_is_large(request->room);
    state->follower = scn_follower_add(request->peer, request->room, state->view,
                                       scn_get_bool(request->header, "presence", false));
    state->follower->watcher = &state->follower;
    if (scn_get_bool(request->header, "previews", false)) {
        state->follower->previews = scn_previews_new();
        scn_set_bool(scn_request_reply(request), "previews", true);
    }
    scn_request_work(request, SCN_JOB_QUICK, plan, planned);
}

void scn_handle_close(scn_request *request) {
    scn_follower *follower = scn_follower_find(request->peer, request->room);
    if (follower) {
        scn_follower_remove(follower);
    }
    scn_request_end(request);
}

static bool find_missing(scn_request *request, scn_db *db) {
    scn_strs batches = {0};
    bool valid = scn_need_strs(request->header, "batches", &batches, request->error);
    size_t missing = 0;
    for (size_t i = 0; valid && i < batches.count; i++) {
        scn_receipt receipt;
        if (!scn_batches_find(db, request->room->id, scn_batch_of(batches.items[i]), &receipt)) {
            batches.items[missing++] = batches.items[i];
        }
    }
    scn_set_strs(scn_request_reply(request), "batches", batches.items, missing);
    free(batches.items);
    return valid;
}

void scn_handle_missing(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_QUICK, find_missing, NULL);
}
