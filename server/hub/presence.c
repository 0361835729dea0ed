// Who is in a scene, what they have selected or last touched, and which entities are locked.
#include "server/hub/follower.h"
#include "server/hub/project.h"

#define MAX_TOUCHED 16
#define MAX_SELECTED 1000
#define MAX_ID_BYTES 256

json_t *scn_presence_describe(const scn_follower *follower, json_t *person) {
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
    return scn_presence_describe(follower, scn_message_new("presence").header);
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

void scn_presence_broadcast_locks(scn_room *room) {
    scn_project_touch(room);
    if (room->watchers > 0) {
        scn_broadcast(room, locks_event(room), true);
    }
}

static void send_event(scn_follower *follower, json_t *event) {
    scn_set_text(event, "scene", follower->room->uid);
    scn_peer_give(follower->peer, scn_outgoing_of_json(SCN_OUTGOING_BACKLOG, event));
}

// Encoded once, or a crowd that joins would cost a JSON tree for every pair of them.
static scn_outgoing *greeting_of(scn_follower *follower) {
    if (!follower->greeting) {
        json_t *event = presence_event(follower);
        scn_set_text(event, "scene", follower->room->uid);
        follower->greeting = scn_outgoing_of_json(SCN_OUTGOING_BACKLOG, event);
    }
    return follower->greeting;
}

static void forget_greeting(scn_follower *follower) {
    scn_outgoing_release(follower->greeting);
    follower->greeting = NULL;
}

void scn_presence_greet(scn_follower *follower) {
    const scn_room *room = follower->room;
    for (size_t i = 0; follower->presence && i < room->followers.count; i++) {
        scn_follower *other = room->followers.items[i];
        if (other != follower && other->started) {
            scn_peer_send(follower->peer, greeting_of(other));
        }
    }
    if (follower->presence && room->locks.count > 0) {
        send_event(follower, locks_event(room));
    }
    scn_project_touch(follower->room);
    announce(follower);
}

void scn_presence_leave(scn_follower *follower) {
    scn_project_touch(follower->room);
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
    forget_greeting(follower);
}

void scn_presence_sweep(scn_room *room) {
    for (size_t i = 0; room->watchers > 0 && i < room->followers.count; i++) {
        if (room->followers.items[i]->moved) {
            announce(room->followers.items[i]);
        }
    }
    size_t before = room->locks.count;
    for (size_t i = before; !room->owner && i-- > 0;) {
        const scn_lock *lock = room->locks.items[i].value;
        if (lock->expires <= room->hub->now) {
            scn_room_remove_lock(room, lock->entity);
        }
    }
    if (room->locks.count != before) {
        scn_presence_broadcast_locks(room);
    }
}

void scn_presence_select(scn_follower *follower, const scn_strs *ids) {
    forget_greeting(follower);
    json_decref(follower->selection);
    follower->selection = json_array();
    for (size_t i = 0; i < ids->count && i < MAX_SELECTED; i++) {
        if (ids->items[i].len <= MAX_ID_BYTES) {
            json_array_append_new(follower->selection, scn_json_string(ids->items[i]));
        }
    }
    announce(follower);
}
