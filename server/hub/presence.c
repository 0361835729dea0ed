// Who is in a scene, what they have selected or last touched, and which entities are locked.
#include "server/hub/follower.h"
#include "server/hub/requests/handlers.h"

#define MAX_TOUCHED 16
#define MAX_SELECTED 1000
#define MAX_ID_BYTES 256

static json_t *describe(const scn_follower *follower, json_t *person) {
    scn_set_text(person, "user", follower->peer->user);
    scn_set_int(person, "connection", follower->peer->connection);
    scn_set_int(person, "since", follower->since);
    json_object_set_new(person, "selection",
                        follower->selection ? json_deep_copy(follower->selection) : json_array());
    json_t *touched = json_array();
    const scn_buf *ids = &follower->touched;
    for (size_t at = 0; at < ids->len; at += strlen(ids->ptr + at) + 1) {
        json_array_append_new(touched, scn_json_string(scn_str_of(ids->ptr + at)));
    }
    json_object_set_new(person, "touched", touched);
    return person;
}

static json_t *presence_event(const scn_follower *follower) {
    return describe(follower, scn_message_new("presence").header);
}

static void announce(scn_follower *follower) {
    follower->moved = false;
    if (follower->room->watchers > 0) {
        scn_broadcast(follower->room, presence_event(follower), true);
    }
}

json_t *scn_presence_locks(const scn_room *room) {
    json_t *locks = json_array();
    for (size_t i = 0; i < room->locks.count; i++) {
        const scn_lock *lock = room->locks.items[i].value;
        if (lock->expires > room->hub->now) {
            json_t *item = json_object();
            scn_set_str(item, "entity", lock->entity);
            scn_set_str(item, "name", lock->name);
            scn_set_str(item, "user", lock->user);
            scn_set_int(item, "expires", lock->expires);
            json_array_append_new(locks, item);
        }
    }
    return locks;
}

static json_t *locks_event(const scn_room *room) {
    json_t *event = scn_message_new("locks").header;
    json_object_set_new(event, "locks", scn_presence_locks(room));
    return event;
}

void scn_presence_tell_locks(scn_room *room) {
    if (room->watchers > 0) {
        scn_broadcast(room, locks_event(room), true);
    }
}

static void tell(scn_follower *follower, json_t *event) {
    scn_set_text(event, "scene", follower->room->uid);
    scn_peer_give(follower->peer, scn_parcel_of_json(SCN_PARCEL_BACKLOG, event));
}

void scn_presence_greet(scn_follower *follower) {
    const scn_room *room = follower->room;
    for (size_t i = 0; follower->presence && i < room->followers.count; i++) {
        const scn_follower *other = room->followers.items[i];
        if (other != follower && other->started) {
            tell(follower, presence_event(other));
        }
    }
    if (follower->presence && room->locks.count > 0) {
        tell(follower, locks_event(room));
    }
    announce(follower);
}

void scn_presence_leave(scn_follower *follower) {
    if (follower->room->watchers > 0) {
        json_t *event = presence_event(follower);
        scn_set_bool(event, "left", true);
        scn_broadcast(follower->room, event, true);
    }
}

void scn_presence_touch(scn_follower *follower, const scn_outcome *outcome) {
    scn_buf *touched = &follower->touched;
    scn_str last = {0};
    scn_buf_consume(touched, touched->len);
    for (size_t i = 0; i < outcome->steps.count && i < MAX_TOUCHED; i++) {
        const scn_step *step = &outcome->steps.items[i];
        scn_str id = scn_entity_id(step->after ? step->after : step->before);
        if (!scn_str_equal(id, last) && id.len <= MAX_ID_BYTES) {
            scn_buf_add(touched, id);
            scn_buf_add_char(touched, '\0');
        }
        last = id;
    }
    follower->moved = true;
}

void scn_presence_sweep(scn_room *room) {
    for (size_t i = 0; room->watchers > 0 && i < room->followers.count; i++) {
        if (room->followers.items[i]->moved) {
            announce(room->followers.items[i]);
        }
    }
    size_t before = room->locks.count;
    for (size_t i = before; !room->holder && i-- > 0;) {
        const scn_lock *lock = room->locks.items[i].value;
        if (lock->expires <= room->hub->now) {
            scn_room_remove_lock(room, lock->entity);
        }
    }
    if (room->locks.count != before) {
        scn_presence_tell_locks(room);
    }
}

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
            json_array_append_new(people, describe(follower, json_object()));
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
    json_decref(follower->selection);
    follower->selection = json_array();
    for (size_t i = 0; i < ids->count && i < MAX_SELECTED; i++) {
        if (ids->items[i].len <= MAX_ID_BYTES) {
            json_array_append_new(follower->selection, scn_json_string(ids->items[i]));
        }
    }
    announce(follower);
    return true;
}

void scn_handle_select(scn_request *request) {
    scn_strs ids = {0};
    select_entities(request, &ids);
    free(ids.items);
    scn_request_end(request);
}
