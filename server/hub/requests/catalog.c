// The list of scenes, and changes to it.
#include "server/hub/follower.h"
#include "server/hub/requests/handlers.h"
#include "server/store/names.h"

static int by_name(const void *a, const void *b) {
    return strcmp((*(scn_room *const *)a)->name, (*(scn_room *const *)b)->name);
}

void scn_sort_rooms(scn_room **rooms, size_t count) {
    if (count > 0) {
        qsort(rooms, count, sizeof *rooms, by_name);
    }
}

json_t *scn_describe_rooms(const scn_peer *peer, scn_room **rooms, size_t count, bool archived) {
    json_t *scenes = json_array();
    scn_sort_rooms(rooms, count);
    for (size_t i = 0; i < count; i++) {
        const scn_room *room = rooms[i];
        if (room->published && (archived || !room->archived) &&
            scn_peer_may_use(peer, room, (scn_str){0}, NULL)) {
            json_array_append_new(scenes, scn_room_describe(room, json_object()));
        }
    }
    return scenes;
}

void scn_handle_scenes(scn_request *request) {
    scn_hub *hub = request->hub;
    bool archived = scn_get_bool(request->header, "archived", false);
    SCN_VECTOR(scn_room *) rooms = {0};
    for (size_t i = 0; i < hub->rooms.count; i++) {
        const scn_project *project = hub->rooms.items[i]->project;
        if (!project || !project->main) {
            SCN_PUSH(rooms, hub->rooms.items[i]);
        }
    }
    json_object_set_new(scn_request_reply(request), "scenes",
                        scn_describe_rooms(request->peer, rooms.items, rooms.count, archived));
    free(rooms.items);
    scn_request_end(request);
}

typedef struct relisting {
    char *name; // a new one, which already leads to the room so that nothing else takes it
    bool archived;
    scn_placement placement;
} relisting;

static void release_relisting(scn_request *request) {
    relisting *state = request->state;
    if (state->name) {
        scn_table_remove(&request->hub->addresses, scn_str_of(state->name));
        free(state->name);
    }
    scn_placement_release(&state->placement);
    request->room->relisting = false;
}

static relisting *new_relisting(scn_request *request) {
    relisting *state = scn_request_state(request, sizeof *state, release_relisting);
    state->archived = request->room->archived;
    state->placement.change.author = scn_request_user(request);
    state->placement.change.time = request->now;
    request->room->relisting = true;
    return state;
}

static bool write_listing(scn_request *request, scn_commit *commit) {
    const relisting *state = request->state;
    const scn_room *room = request->room;
    scn_scenes_update(commit->db, room->id, scn_str_of(state->name ? state->name : room->name),
                      state->archived);
    scn_placement_write(&state->placement, commit->db);
    return true;
}

static void answer(scn_request *request) {
    if (request->room->project) {
        scn_room_describe(request->room, scn_request_reply(request));
    }
    scn_request_end(request);
}

static void relisted(scn_request *request) {
    relisting *state = request->state;
    scn_room *room = request->room;
    const char *what = state->archived == room->archived ? "renamed"
                       : state->archived                 ? "archived"
                                                         : "unarchived";
    scn_placement_finish(&state->placement, room);
    if (state->name) {
        char *old_name = room->name;
        room->name = state->name;
        state->name = old_name;
    }
    room->archived = state->archived;
    scn_broadcast_listing(room);
    scn_hub_emit(request->hub,
                 (scn_hub_event){false, what, request->peer->user, room->name, state->name});
    answer(request);
}

bool scn_name_is_taken(const scn_room *owner, scn_str name, scn_error *error) {
    return scn_fail(error, SCN_EXISTS, "%s scene is already called %.*s; choose another name%s",
                    owner->archived ? "an archived" : "a", SCN_FMT(name),
                    owner->archived ? ", or rename that one" : "");
}

static bool may_take_name(scn_request *request, scn_str name) {
    scn_str path;
    const scn_project *project = scn_project_of_name(request->hub, name, &path);
    const scn_room *owner = scn_room_find(request->hub, name);
    bool enters = project && project != request->room->project;
    return scn_check_scene_name(name, request->error) &&
           (!enters ||
            (scn_project_is_covered(request->peer, scn_str_of(project->name), request->error) &&
             scn_branch_may_change(project, request->peer, request->error))) &&
           (!owner || scn_name_is_taken(owner, name, request->error));
}

// Gives the room this name, and the state's `archived`.
static void relist(scn_request *request, scn_str name) {
    relisting *state = request->state;
    scn_room *room = request->room;
    bool renames = !scn_str_is(name, room->name);
    // One who has `seen` a move that a restore has lost outdates it, even by changing nothing.
    bool outdates = room->project && scn_get_int(request->header, "seen", 0) > room->listed;
    bool is_repeat = !renames && state->archived == room->archived && !outdates;
    if (request->error->status != SCN_OK || is_repeat ||
        !scn_branch_may_change(room->project, request->peer, request->error) ||
        !scn_room_check_unlocked(room, scn_request_user(request), request->now, request->error) ||
        (renames && !may_take_name(request, name)) ||
        !scn_placement_decide(&state->placement, room, name, state->archived, request->error)) {
        answer(request);
        return;
    }
    if (renames) {
        state->name = scn_str_dup(name);
        scn_table_put(&request->hub->addresses, scn_str_of(state->name), room);
    }
    scn_request_write(request, write_listing, relisted);
}

void scn_handle_rename(scn_request *request) {
    scn_str name = {0};
    new_relisting(request);
    scn_need_str(request->header, "name", &name, request->error);
    relist(request, name);
}

void scn_handle_archive(scn_request *request) {
    new_relisting(request)->archived = scn_get_bool(request->header, "archived", true);
    relist(request, scn_str_of(request->room->name));
}

// A move that a restore has lost counts only if nothing has been done to the scene's place since.
// False, with no error, when something has.
static bool read_recovered(scn_request *request, scn_path_change *change) {
    const json_t *recovered = json_object_get(request->header, "recovered");
    change->recovered_by = change->author;
    if (!scn_need_str(recovered, "author", &change->author, request->error) ||
        !scn_check_user_name(change->author, request->error) ||
        !scn_need_int(recovered, "time", &change->time, request->error)) {
        return scn_error_context(request->error, "`recovered`");
    }
    bool is_later = change->time > request->room->listed;
    change->time = change->time < request->now ? change->time : request->now;
    return is_later;
}

static bool may_move(scn_request *request, scn_str path) {
    const scn_room *room = request->room;
    scn_str from = scn_get_str(request->header, "from");
    scn_str current = scn_room_path(room);
    if (from.ptr && !scn_str_equal(from, current) && !scn_str_equal(path, current)) {
        return scn_fail(request->error, SCN_CONFLICT, "%s has moved it to %.*s meanwhile",
                        room->listed_by, SCN_FMT(current));
    }
    if (scn_get_bool(request->header, "from_archived", false) && !room->archived) {
        return scn_fail(request->error, SCN_CONFLICT, "%s has brought it back meanwhile",
                        room->listed_by);
    }
    relisting *state = request->state;
    return !scn_has(request->header, "recovered") ||
           read_recovered(request, &state->placement.change);
}

void scn_handle_move(scn_request *request) {
    const scn_room *room = request->room;
    relisting *state = new_relisting(request);
    if (!room->project) {
        scn_fail(request->error, SCN_BAD_INPUT, "%s is in no project; use `rename` or `archive`",
                 room->name);
        scn_request_end(request);
        return;
    }
    scn_str path = scn_room_path(room);
    bool has_path = scn_has(request->header, "path");
    if ((has_path && !scn_need_str(request->header, "path", &path, request->error)) ||
        !may_move(request, has_path ? path : (scn_str){0})) {
        answer(request);
        return;
    }
    scn_buf name = {0};
    scn_buf_format(&name, "%s/", room->project->name);
    scn_buf_add(&name, path);
    state->archived = scn_get_bool(request->header, "archived", room->archived);
    relist(request, scn_buf_move(&name, &state->placement.arena));
}
