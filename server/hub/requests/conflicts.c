// Listing the open conflicts.
#include "common/merge/present.h"
#include "server/hub/follower.h"
#include "server/hub/pending.h"
#include "server/hub/requests/handlers.h"

// What the scene holds now, for a request that holds the room.
typedef struct present {
    scn_pending search; // of history, for authors
    const scn_entity *parsed;
    const scn_node *root;
    scn_arena nodes;
} present;

static void bring_up_to_date(present *now, scn_conflict_record *record) {
    scn_conflict *conflict = &record->conflict;
    scn_arena *arena = &now->search.arena;
    const scn_scene *scene = now->search.room->scene;
    const scn_entity *entity = scn_scene_find(scene, conflict->entity);
    if (entity != now->parsed) {
        scn_arena_reset(&now->nodes);
        now->parsed = entity;
        now->root = entity ? scn_entity_parse(entity, &now->nodes) : NULL;
    }
    scn_arena_reset(arena);
    scn_field root = scn_field_root(scn_scene_schema(scene), conflict->entity, now->root);
    scn_str value = scn_conflict_present(conflict, root, arena);
    if (!scn_str_equal(value, conflict->current)) {
        conflict->current = value;
        record->current_author =
            scn_pending_last_author(&now->search, conflict->entity, conflict->path, false);
    }
}

static bool wants_present(const scn_request *request) {
    return scn_get_bool(request->header, "present", false);
}

static bool list_conflicts(scn_request *request, scn_db *db) {
    int64_t after = scn_get_int(request->header, "after", 0);
    after = after < 0 ? 0 : after >= SCN_LAST_REVISION ? SCN_LAST_REVISION - 1 : after;
    scn_rows *rows = scn_conflicts_between(db, request->room->id, after + 1, SCN_LAST_REVISION);
    scn_conflict_list list = {0};
    present now = {.search = {.room = request->room, .db = db}};
    for (scn_conflict_record record; !list.full && scn_conflicts_next(db, rows, &record);) {
        if (wants_present(request)) {
            bring_up_to_date(&now, &record);
        }
        scn_conflict_list_add(&list, &record);
    }
    scn_arena_free(&now.search.arena);
    scn_arena_free(&now.nodes);
    scn_conflict_list_move(&list, scn_request_reply(request), "conflicts");
    if (*(bool *)request->state) {
        scn_add_conflict_values(request->reply);
    }
    return true;
}

static void start_listing(scn_request *request) {
    scn_request_work(request, SCN_JOB_QUICK, list_conflicts, NULL);
}

void scn_handle_conflicts(scn_request *request) {
    bool *view = scn_request_state(request, sizeof *view, NULL);
    const scn_follower *follower = scn_follower_find(request->peer, request->room);
    if (!scn_read_view(request, view)) {
        scn_request_end(request);
        return;
    }
    *view = *view || (follower && follower->view);
    if (wants_present(request)) {
        scn_request_load(request, start_listing);
    } else {
        scn_request_unlock_room(request);
        start_listing(request);
    }
}
