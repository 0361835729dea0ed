// The list of scenes, and changes to it.
#include "server/hub/follower.h"
#include "server/hub/requests/handlers.h"
#include "server/store/names.h"

static int by_name(const void *a, const void *b) {
    return strcmp((*(scn_room *const *)a)->name, (*(scn_room *const *)b)->name);
}

void scn_handle_scenes(scn_request *request) {
    scn_hub *hub = request->hub;
    bool archived = scn_get_bool(request->header, "archived", false);
    json_t *scenes = json_array();
    if (hub->rooms.count > 0) {
        qsort(hub->rooms.items, hub->rooms.count, sizeof *hub->rooms.items, by_name);
    }
    for (size_t i = 0; i < hub->rooms.count; i++) {
        const scn_room *room = hub->rooms.items[i];
        if (!room->published || (room->archived && !archived) ||
            !scn_peer_may_use(request->peer, room, (scn_str){0}, NULL)) {
            continue;
        }
        json_t *scene = json_object();
        scn_set_text(scene, "name", room->name);
        scn_set_text(scene, "scene", room->uid);
        scn_set_int(scene, "revision", room->head.revision);
        scn_set_int(scene, "entities", room->entities);
        scn_set_text(scene, "schema", room->schema);
        scn_set_int(scene, "conflicts", room->conflicts);
        scn_set_bool(scene, "archived", room->archived);
        json_array_append_new(scenes, scene);
    }
    json_object_set_new(scn_request_reply(request), "scenes", scenes);
    scn_request_end(request);
}

typedef struct relisting {
    char *name; // a new one, which already leads to the room so that nothing else takes it
    bool archived;
} relisting;

static void release_relisting(scn_request *request) {
    relisting *state = request->state;
    if (state->name) {
        scn_table_remove(&request->hub->addresses, scn_str_of(state->name));
        free(state->name);
    }
}

static bool write_listing(scn_request *request, scn_commit *commit) {
    const relisting *state = request->state;
    const scn_room *room = request->room;
    scn_scenes_update(commit->db, room->id, scn_str_of(state->name ? state->name : room->name),
                      state->archived);
    return true;
}

static void relisted(scn_request *request) {
    relisting *state = request->state;
    scn_room *room = request->room;
    const char *what = state->archived ? "archived" : "unarchived";
    if (state->name) {
        char *old_name = room->name;
        room->name = state->name;
        state->name = old_name;
        what = "renamed";
    }
    room->archived = state->archived;
    json_t *event = scn_message_new("scene").header;
    scn_set_text(event, "name", room->name);
    scn_set_bool(event, "archived", room->archived);
    scn_broadcast(room, event, false);
    scn_hub_emit(request->hub,
                 (scn_hub_event){false, what, request->peer->user, room->name, state->name});
    scn_request_end(request);
}

bool scn_name_is_taken(const scn_room *owner, scn_str name, scn_error *error) {
    return scn_fail(error, SCN_EXISTS, "%s scene is already called %.*s; choose another name%s",
                    owner->archived ? "an archived" : "a", SCN_FMT(name),
                    owner->archived ? ", or rename that one" : "");
}

void scn_handle_rename(scn_request *request) {
    scn_str name = {0};
    bool valid = scn_need_str(request->header, "name", &name, request->error) &&
                 scn_check_scene_name(name, request->error);
    const scn_room *owner = valid ? scn_room_find(request->hub, name) : NULL;
    if (owner && owner != request->room) {
        scn_name_is_taken(owner, name, request->error);
    }
    if (!valid || owner) {
        scn_request_end(request);
        return;
    }
    relisting *state = scn_request_state(request, sizeof *state, release_relisting);
    *state = (relisting){scn_str_dup(name), request->room->archived};
    scn_table_put(&request->hub->addresses, scn_str_of(state->name), request->room);
    scn_request_write(request, write_listing, relisted);
}

void scn_handle_archive(scn_request *request) {
    relisting *state = scn_request_state(request, sizeof *state, release_relisting);
    state->archived = scn_get_bool(request->header, "archived", true);
    scn_request_write(request, write_listing, relisted);
}
