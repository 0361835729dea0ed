// Whole things handed out: a scene's file at any revision, its schema, and the store itself.
#include "server/hub/events.h"
#include "server/hub/requests/handlers.h"
#include "server/store/backup.h"

typedef struct exporting {
    bool view;
    scn_blob *cached; // the room's cached snapshot of its latest revision
    bool latest;
} exporting;

static void release_export(scn_request *request) {
    scn_blob_release(((exporting *)request->state)->cached);
}

// `request->scene`, if there is one, is a copy of the latest revision.
static scn_blob *make_body(scn_request *request, scn_db *db, int64_t revision) {
    const exporting *state = request->state;
    int64_t scene = request->room->id;
    scn_snapshot stored = scn_snapshots_near(db, scene, revision);
    if (!state->view && state->latest && state->cached) {
        return scn_blob_retain(state->cached);
    }
    if (!state->view && stored.revision == revision) {
        return scn_blob_load(db, stored.blob);
    }
    if (!state->latest || !request->scene) {
        scn_scene *past = scn_scenes_rebuild(db, scene, revision, request->scene);
        scn_scene_free(request->scene);
        request->scene = past;
    }
    if (!request->scene) {
        return NULL;
    }
    return state->view ? scn_blob_of_view(request->scene) : scn_blob_of_scene(request->scene);
}

static bool export_file(scn_request *request, scn_db *db) {
    exporting *state = request->state;
    scn_revision revision;
    bool found = scn_find_revision(request, db, &revision);
    if (found) {
        state->latest = revision.number == request->head.revision;
        scn_set_cursor(request->reply, (scn_revision_cursor){revision.number, revision.hash});
        scn_reply_schema(request, db, revision.number);
        request->reply_blob = make_body(request, db, revision.number);
    }
    scn_scene_free(request->scene);
    request->scene = NULL;
    return found;
}

static void exported(scn_request *request) {
    const exporting *state = request->state;
    if (state->latest && !state->view) {
        scn_room_cache_snapshot(request->room, request->reply_blob, request->head);
    }
    scn_request_end(request);
}

static void start_export(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, scn_request_scale(request), export_file, exported);
}

void scn_handle_export(scn_request *request) {
    exporting *state = scn_request_state(request, sizeof *state, release_export);
    const scn_room *room = request->room;
    if (!scn_read_view(request, &state->view)) {
        scn_request_end(request);
        return;
    }
    scn_set_text(scn_request_reply(request), "scene", room->uid);
    scn_set_text(request->reply, "name", room->name);
    if (room->cached_snapshot && room->cached_at.revision == room->head.revision) {
        state->cached = scn_blob_retain(room->cached_snapshot);
    }
    if (state->cached && !state->view && !scn_has(request->header, "at")) {
        start_export(request);
    } else {
        scn_request_copy_scene(request, start_export);
    }
}

static bool read_schema(scn_request *request, scn_db *db) {
    scn_stored_schema stored;
    if (scn_schemas_find(db, request->room->id, request->head.revision, &stored)) {
        scn_set_str(scn_request_reply(request), "schema", stored.name);
        scn_set_str(request->reply, "dialect", stored.dialect);
        scn_buf_add(&request->reply_body, stored.text);
    }
    return true;
}

void scn_handle_schema_get(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_QUICK, read_schema, NULL);
}

static bool make_backup(scn_request *request, scn_db *db) {
    request->reply_blob = scn_backup_blob(db, &request->hub->options.store, request->error);
    return request->reply_blob != NULL;
}

static void backed_up(scn_request *request) {
    scn_hub_emit(request->hub, (scn_hub_event){.name = "backed_up", .user = request->peer->user});
    scn_request_end(request);
}

void scn_handle_backup(scn_request *request) {
    scn_request_unlock_room(request);
    scn_request_work(request, SCN_JOB_LONG, make_backup, backed_up);
}
