// Who is in a scene, and what they have selected.
#include "server/hub/follower.h"
#include "server/hub/requests/handlers.h"

static void name_each(const scn_scene *scene, const json_t *ids, json_t *names) {
    scn_arena arena = {0};
    for (size_t i = 0; i < json_array_size(ids); i++) {
        scn_str id = scn_json_str(json_array_get(ids, i));
        const scn_entity *entity = scn_scene_find(scene, id);
        if (entity && !json_object_get(names, id.ptr)) {
            scn_arena_reset(&arena);
            scn_set_str(names, id.ptr, scn_scene_name_of(scene, entity, &arena));
        }
    }
    scn_arena_free(&arena);
}

static bool name_entities(scn_request *request, scn_db *db) {
    (void)db;
    const json_t *people = json_object_get(request->reply, "people");
    json_t *names = json_object_get(request->reply, "names");
    for (size_t i = 0; i < json_array_size(people); i++) {
        const json_t *person = json_array_get(people, i);
        name_each(request->room->scene, json_object_get(person, "selection"), names);
        name_each(request->room->scene, json_object_get(person, "touched"), names);
    }
    return true;
}

static void start_naming(scn_request *request) {
    scn_request_work(request, SCN_JOB_QUICK, name_entities, NULL);
}

void scn_handle_who(scn_request *request) {
    const scn_room *room = request->room;
    json_t *people = json_array();
    bool any_ids = false;
    for (size_t i = 0; i < room->followers.count; i++) {
        const scn_follower *follower = room->followers.items[i];
        if (scn_peer_listens(follower->peer)) {
            json_array_append_new(people, scn_presence_describe(follower, json_object()));
            any_ids = any_ids || follower->touched.len > 0 || json_array_size(follower->selection);
        }
    }
    json_object_set_new(scn_request_reply(request), "people", people);
    json_object_set_new(request->reply, "locks", scn_presence_locks(room));
    json_object_set_new(request->reply, "names", json_object());
    if (any_ids) {
        scn_request_load(request, start_naming);
    } else {
        scn_request_end(request);
    }
}

static bool select_entities(scn_request *request, scn_strs *ids) {
    scn_follower *follower = scn_follower_find(request->peer, request->room);
    if (!scn_need_strs(request->header, "selection", ids, request->error)) {
        return false;
    }
    if (!follower) {
        return scn_fail(request->error, SCN_BAD_INPUT, "open the scene before selecting in it");
    }
    scn_presence_select(follower, ids);
    return true;
}

void scn_handle_select(scn_request *request) {
    scn_strs ids = {0};
    select_entities(request, &ids);
    free(ids.items);
    scn_request_end(request);
}
