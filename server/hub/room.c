#include "server/hub/room.h"

#include <stdio.h>

// For guessing the size of a scene that has not been read yet.
#define USUAL_ENTITY_BYTES 512
#define QUICK_SCENE_FACTOR 16
#define MAX_RUNS 8192

typedef struct known_run {
    int64_t highest;
    char id[];
} known_run;

scn_room *scn_room_new(scn_hub *hub, const scn_listing *listing) {
    scn_room *room = scn_alloc(sizeof *room);
    room->hub = hub;
    if (!listing) {
        return room;
    }
    room->id = listing->id;
    snprintf(room->uid, sizeof room->uid, "%.*s", SCN_FMT(listing->uid));
    room->name = scn_str_dup(listing->name);
    room->first_name = scn_str_dup(listing->first_name);
    room->origin = scn_str_dup(listing->origin);
    room->schema = scn_str_dup(listing->schema);
    room->archived = listing->archived;
    room->fork = listing->fork;
    room->conflicts = listing->conflicts;
    SCN_PUSH(hub->rooms, room);
    scn_table_put(&hub->addresses, scn_str_of(room->uid), room);
    scn_table_put(&hub->addresses, scn_str_of(room->name), room);
    if (room->id > hub->last_scene) {
        hub->last_scene = room->id;
    }
    return room;
}

static void free_values(scn_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        free(table->items[i].value);
    }
    scn_table_free(table);
    *table = (scn_table){0};
}

void scn_room_free(scn_room *room) {
    scn_hub *hub = room->hub;
    SCN_DROP(hub->rooms, room)
    SCN_DROP(hub->scheduled, room)
    if (room->name) {
        scn_table_remove(&hub->addresses, scn_str_of(room->uid));
        scn_table_remove(&hub->addresses, scn_str_of(room->name));
    }
    free_values(&room->locks);
    free_values(&room->runs);
    scn_blob_release(room->cached_snapshot);
    scn_scene_free(room->scene);
    free(room->followers.items);
    free(room->name);
    free(room->first_name);
    free(room->listed_by);
    free(room->origin);
    free(room->schema);
    free(room);
}

scn_room *scn_room_find(const scn_hub *hub, scn_str address) {
    return scn_table_get(&hub->addresses, address);
}

void scn_room_schedule(scn_room *room) {
    if (!room->scheduled) {
        room->scheduled = true;
        SCN_PUSH(room->hub->scheduled, room);
    }
}

bool scn_room_is_large(const scn_room *room) {
    size_t bytes =
        room->scene_bytes ? room->scene_bytes : (size_t)room->entities * USUAL_ENTITY_BYTES;
    return bytes > room->hub->options.large_bytes * QUICK_SCENE_FACTOR;
}

void scn_room_cache_snapshot(scn_room *room, scn_blob *snapshot, scn_revision_cursor cursor) {
    if (!room->cached_snapshot || cursor.revision > room->cached_at.revision) {
        scn_blob_release(room->cached_snapshot);
        room->cached_snapshot = scn_blob_retain(snapshot);
        room->cached_at = cursor;
    }
}

bool scn_room_knows_run(const scn_room *room, scn_str run, int64_t *highest) {
    const known_run *known = scn_table_get(&room->runs, run);
    *highest = known ? known->highest : 0;
    return known != NULL;
}

void scn_room_remember_run(scn_room *room, scn_batch highest) {
    known_run *known = scn_table_get(&room->runs, highest.run);
    if (!known) {
        if (room->runs.count >= MAX_RUNS) {
            scn_room_forget_runs(room);
        }
        known = scn_alloc(sizeof *known + highest.run.len);
        memcpy(known->id, highest.run.ptr, highest.run.len);
        scn_table_put(&room->runs, (scn_str){known->id, highest.run.len}, known);
    }
    known->highest = highest.counter;
}

void scn_room_forget_runs(scn_room *room) {
    free_values(&room->runs);
}

static scn_str append(char **end, scn_str text) {
    scn_str copy = {*end, text.len};
    if (text.len > 0) {
        memcpy(*end, text.ptr, text.len);
    }
    *end += text.len;
    return copy;
}

void scn_room_set_lock(scn_room *room, const scn_lock *lock) {
    scn_lock *copy = scn_alloc(sizeof *copy + lock->entity.len + lock->name.len + lock->user.len);
    char *end = (char *)(copy + 1);
    copy->entity = append(&end, lock->entity);
    copy->name = append(&end, lock->name);
    copy->user = append(&end, lock->user);
    copy->expires = lock->expires;
    free(scn_table_put(&room->locks, copy->entity, copy));
}

void scn_room_remove_lock(scn_room *room, scn_str entity) {
    free(scn_table_remove(&room->locks, entity));
}

static const scn_lock *held_by_another(const scn_room *room, scn_str entity, scn_str user,
                                       int64_t now) {
    const scn_lock *lock = scn_table_get(&room->locks, entity);
    return lock && lock->expires > now && !scn_str_equal(lock->user, user) ? lock : NULL;
}

const scn_lock *scn_room_lock_against(const scn_room *room, scn_str entity, scn_str user,
                                      int64_t now) {
    const scn_lock *lock = held_by_another(room, entity, user, now);
    return lock ? lock : held_by_another(room, SCN_STR(SCN_WHOLE_SCENE), user, now);
}

bool scn_room_check_unlocked(const scn_room *room, scn_str user, int64_t now, scn_error *error) {
    const scn_lock *lock = held_by_another(room, SCN_STR(SCN_WHOLE_SCENE), user, now);
    return !lock || scn_fail(error, SCN_CONFLICT,
                             "%.*s has locked the whole scene; wait, or ask them or an admin to "
                             "unlock it",
                             SCN_FMT(lock->user));
}
