// Locks are leases: they run out by themselves, and an edit that meets one becomes a conflict.
#include "common/merge/edit.h"
#include "server/hub/dispatch.h"
#include "server/hub/follower.h"
#include "server/hub/requests/handlers.h"

#define DEFAULT_SECONDS 3600
#define MAX_LOCKS 10000
#define MAX_NAME_BYTES 256

// Unlocking is setting a lease that has run out.
typedef struct locking {
    scn_arena arena;
    int64_t expires;
    scn_strs addresses;
    scn_str user; // whose locks a revocation ends
    SCN_VECTOR(scn_lock) locks;
} locking;

static void release_locking(scn_request *request) {
    locking *state = request->state;
    free(state->addresses.items);
    free(state->locks.items);
    scn_arena_free(&state->arena);
}

// A locked entity may have been deleted since, and is then known by its lock alone.
static const scn_lock *lock_called(const scn_room *room, scn_str address) {
    const scn_lock *found = scn_table_get(&room->locks, address);
    for (size_t i = 0; !found && i < room->locks.count; i++) {
        const scn_lock *lock = room->locks.items[i].value;
        if (scn_str_equal(lock->name, address) && !scn_scene_find(room->scene, lock->entity)) {
            found = lock;
        }
    }
    return found;
}

static bool identify(scn_request *request, scn_str address, scn_lock *lock) {
    locking *state = request->state;
    const scn_room *room = request->room;
    scn_error error;
    const scn_entity *entity = scn_edit_lookup(room->scene, address, &error);
    const scn_lock *held = entity || state->expires ? NULL : lock_called(room, address);
    if (!entity && !held) {
        *request->error = error;
        return false;
    }
    scn_str name = held ? held->name : scn_scene_name_of(room->scene, entity, &state->arena);
    name.len = name.len > MAX_NAME_BYTES ? MAX_NAME_BYTES : name.len;
    *lock =
        (scn_lock){scn_str_copy(&state->arena, held ? held->entity : scn_entity_id(entity)),
                   scn_str_copy(&state->arena, name), scn_request_user(request), state->expires};
    return true;
}

static bool may_replace(scn_request *request, const scn_lock *lock) {
    const scn_lock *other =
        scn_room_lock_against(request->room, lock->entity, lock->user, request->now);
    if (!other || (lock->expires == 0 && request->peer->role == SCN_ROLE_ADMIN)) {
        return true;
    }
    long long minutes = (other->expires - request->now + 59999) / 60000;
    return scn_fail(request->error, lock->expires ? SCN_CONFLICT : SCN_DENIED,
                    "%.*s is locked by %.*s for another %lld minute%s; wait, or ask them or an "
                    "admin to unlock it",
                    SCN_FMT(other->name.len ? other->name : other->entity), SCN_FMT(other->user),
                    minutes, minutes == 1 ? "" : "s");
}

// The whole scene can be locked only while nobody else holds a part of it.
static bool decide_whole(scn_request *request) {
    locking *state = request->state;
    const scn_table *held = &request->room->locks;
    scn_lock lock = {SCN_STR(SCN_WHOLE_SCENE), SCN_STR("the whole scene"),
                     scn_request_user(request), state->expires};
    for (size_t i = 0; state->expires && i < held->count; i++) {
        scn_lock part = lock;
        part.entity = held->items[i].key;
        if (!may_replace(request, &part)) {
            return false;
        }
    }
    SCN_PUSH(state->locks, lock);
    return may_replace(request, &lock);
}

static bool decide_locks(scn_request *request, scn_db *db) {
    (void)db;
    locking *state = request->state;
    if (scn_get_bool(request->header, "whole", false)) {
        return decide_whole(request);
    }
    if (!scn_need_strs(request->header, "entities", &state->addresses, request->error)) {
        return false;
    }
    size_t added = 0;
    for (size_t i = 0; i < state->addresses.count && i <= MAX_LOCKS; i++) {
        scn_lock lock;
        if (!identify(request, state->addresses.items[i], &lock) || !may_replace(request, &lock)) {
            return false;
        }
        added += lock.expires && !scn_table_get(&request->room->locks, lock.entity);
        SCN_PUSH(state->locks, lock);
    }
    return (state->locks.count <= MAX_LOCKS && request->room->locks.count + added <= MAX_LOCKS) ||
           scn_fail(request->error, SCN_LIMIT,
                    "a scene can have at most %d locks; unlock some, or lock fewer", MAX_LOCKS);
}

static bool write_locks(scn_request *request, scn_commit *commit) {
    const locking *state = request->state;
    for (size_t i = 0; i < state->locks.count; i++) {
        scn_locks_put(commit->db, request->room->id, &state->locks.items[i]);
    }
    scn_locks_remove_expired(commit->db, request->room->id, request->now);
    return true;
}

static void locks_stored(scn_request *request) {
    const locking *state = request->state;
    scn_room *room = request->room;
    for (size_t i = 0; i < state->locks.count; i++) {
        if (state->expires) {
            scn_room_set_lock(room, &state->locks.items[i]);
        } else {
            scn_room_remove_lock(room, state->locks.items[i].entity);
        }
    }
    scn_presence_broadcast_locks(room);
    json_object_set_new(scn_request_reply(request), "locks", scn_presence_locks(room));
    scn_request_end(request);
}

static void store_locks(scn_request *request) {
    scn_request_write(request, write_locks, locks_stored);
}

void scn_handle_lock(scn_request *request) {
    locking *state = scn_request_state(request, sizeof *state, release_locking);
    if (scn_read_expiry(request, DEFAULT_SECONDS, &state->expires)) {
        scn_request_work(request, SCN_JOB_QUICK, decide_locks, store_locks);
    } else {
        scn_request_end(request);
    }
}

void scn_handle_unlock(scn_request *request) {
    scn_request_state(request, sizeof(locking), release_locking);
    scn_request_work(request, SCN_JOB_QUICK, decide_locks, store_locks);
}

static void start_releasing(scn_request *request) {
    locking *state = request->state;
    const scn_table *held = &request->room->locks;
    for (size_t i = 0; i < held->count; i++) {
        const scn_lock *lock = held->items[i].value;
        if (scn_str_equal(lock->user, state->user)) {
            SCN_PUSH(state->locks, (scn_lock){.entity = scn_str_copy(&state->arena, lock->entity)});
        }
    }
    if (state->locks.count > 0) {
        store_locks(request);
    } else {
        scn_request_end(request);
    }
}

// A room's locks change only under its owner, who may be taking one for that user just now.
void scn_release_locks_of(scn_hub *hub, scn_str user) {
    static const scn_handler handler = {.start = start_releasing};
    for (size_t i = 0; i < hub->rooms.count; i++) {
        scn_room *room = hub->rooms.items[i];
        if (room->published && (room->locks.count > 0 || room->owner)) {
            locking *state = scn_request_state(scn_dispatch_task(room, &handler), sizeof *state,
                                               release_locking);
            state->user = scn_str_copy(&state->arena, user);
        }
    }
}
