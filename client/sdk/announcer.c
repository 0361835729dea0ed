#include "client/sdk/announcer.h"

#include "client/platform/file.h"

#include <scenesync/scenesync.h>

struct scn_announcer {
    json_t *events; // not yet in the mailbox
    // What the level knows of, as events under their keys.
    json_t *conflicts;
    json_t *locks;
    json_t *people;
    bool conflicts_changed;
    int64_t conflicts_position;
    bool rejections_changed;
    uint64_t notices;
};

scn_announcer *scn_announcer_new(void) {
    scn_announcer *announcer = scn_alloc(sizeof *announcer);
    *announcer = (scn_announcer){.conflicts = json_object(),
                                 .locks = json_object(),
                                 .people = json_object(),
                                 .conflicts_changed = true,
                                 .rejections_changed = true};
    return announcer;
}

void scn_announcer_free(scn_announcer *announcer) {
    json_decref(announcer->events);
    json_decref(announcer->conflicts);
    json_decref(announcer->locks);
    json_decref(announcer->people);
    free(announcer);
}

json_t *scn_announcer_take(scn_announcer *announcer) {
    json_t *events = announcer->events;
    announcer->events = NULL;
    return events;
}

static json_t *new_event(scn_event_kind kind) {
    json_t *event = json_object();
    scn_set_int(event, "kind", kind);
    return event;
}

// Takes over `event`, which replaces any that the level has not yet seen under the same key.
static void post(scn_announcer *announcer, const char *key, json_t *event) {
    announcer->events = announcer->events ? announcer->events : json_object();
    json_object_set_new_nocheck(announcer->events, key, event);
}

void scn_announce_notice(scn_announcer *announcer, const scn_error *notice) {
    json_t *event = new_event(SCN_EVENT_NOTICE);
    scn_set_text(event, "text", notice->message);
    scn_set_text(event, "code", notice->status != SCN_OK ? scn_status_name(notice->status) : NULL);
    char key[32];
    snprintf(key, sizeof key, "notice/%llu", (unsigned long long)++announcer->notices);
    post(announcer, key, event);
}

void scn_announce_connection(scn_announcer *announcer, const scn_error *problem) {
    json_t *event = new_event(SCN_EVENT_CONNECTION);
    if (problem->status != SCN_OK) {
        scn_set_text(event, "code", scn_status_name(problem->status));
        scn_set_text(event, "text", problem->message);
    }
    post(announcer, "connection", event);
}

static void post_history(scn_announcer *announcer, int64_t id, const json_t *log) {
    for (size_t i = 0; i < json_array_size(log); i++) {
        const json_t *entry = json_array_get(log, i);
        scn_str message = scn_get_str(entry, "message");
        json_t *event = new_event(SCN_EVENT_HISTORY);
        scn_set_int(event, "id", id);
        scn_set_int(event, "revision", scn_get_int(entry, "revision", 0));
        scn_set_int(event, "time", scn_get_int(entry, "time", 0));
        scn_set_str(event, "user", scn_get_str(entry, "author"));
        scn_set_str(event, "text", message.len ? message : scn_get_str(entry, "summary"));
        char key[64];
        snprintf(key, sizeof key, "history/%lld/%zu", (long long)id, i);
        post(announcer, key, event);
    }
}

void scn_announce_reply(scn_announcer *announcer, int64_t id, const scn_message *reply,
                        const scn_error *error) {
    json_t *event = new_event(SCN_EVENT_REPLY);
    scn_set_int(event, "id", id);
    if (error) {
        scn_set_text(event, "code", scn_status_name(error->status));
        scn_set_text(event, "text", error->message);
    } else {
        post_history(announcer, id, json_object_get(reply->header, "log"));
        scn_buf text = {0};
        scn_buf_add_json(&text, reply->header);
        scn_set_str(event, "text", scn_buf_str(&text));
        scn_buf_free(&text);
        // Unchecked, since a scene need not be UTF-8.
        json_object_set_new(
            event, "body",
            json_stringn_nocheck(reply->body.ptr ? reply->body.ptr : "", reply->body.len));
    }
    char key[32];
    snprintf(key, sizeof key, "reply/%lld", (long long)id);
    post(announcer, key, event);
}

// Copies deeply, since the event will belong to another thread.
static void carry(json_t *event, const char *field, const json_t *from, const char *key) {
    if (scn_has(from, key)) {
        json_object_set_new(event, field, json_deep_copy(json_object_get(from, key)));
    }
}

// Takes over `event`, and passes it on unless the level knows it already.
static void announce_if_new(scn_announcer *announcer, json_t *known, const char *key,
                            json_t *event) {
    if (!json_equal(json_object_get(known, key), event)) {
        post(announcer, key, json_deep_copy(event));
    }
    json_object_set_new_nocheck(known, key, event);
}

static void announce_gone(scn_announcer *announcer, json_t *known, const char *key,
                          scn_event_kind kind) {
    const json_t *last = json_object_get(known, key);
    if (last) {
        json_t *event = new_event(kind);
        carry(event, "id", last, "id");
        carry(event, "entity", last, "entity");
        carry(event, "user", last, "user");
        post(announcer, key, event);
        json_object_del(known, key);
    }
}

// Makes an event of one item of a list from the server, and writes its key.
typedef json_t *describer(const json_t *item, scn_buf *key);

static void announce_all(scn_announcer *announcer, json_t *known, const json_t *list,
                         describer *describe, scn_event_kind gone) {
    json_t *before = json_copy(known);
    for (size_t i = 0; i < json_array_size(list); i++) {
        scn_buf key = {0};
        json_t *event = describe(json_array_get(list, i), &key);
        announce_if_new(announcer, known, key.ptr, event);
        json_object_del(before, key.ptr);
        scn_buf_free(&key);
    }
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at)) {
        announce_gone(announcer, known, json_object_iter_key(at), gone);
    }
    json_decref(before);
}

static json_t *describe_person(const json_t *person, scn_buf *key) {
    scn_buf_format(key, "person/%lld", (long long)scn_get_int(person, "connection", 0));
    json_t *event = new_event(SCN_EVENT_PRESENCE);
    carry(event, "id", person, "connection");
    carry(event, "user", person, "user");
    carry(event, "selection", person, "selection");
    return event;
}

static json_t *describe_lock(const json_t *lock, scn_buf *key) {
    scn_buf_format(key, "lock/%.*s", SCN_FMT(scn_get_str(lock, "entity")));
    json_t *event = new_event(SCN_EVENT_LOCKED);
    carry(event, "entity", lock, "entity");
    carry(event, "user", lock, "user");
    carry(event, "time", lock, "expires");
    return event;
}

static json_t *describe_conflict(const json_t *conflict, scn_buf *key) {
    static const char *const same[] = {"id",      "entity",   "path", "base",
                                       "current", "incoming", "time", "revision"};
    scn_buf_format(key, "conflict/%lld", (long long)scn_get_int(conflict, "id", 0));
    json_t *event = new_event(SCN_EVENT_CONFLICT);
    for (size_t i = 0; i < SCN_COUNT(same); i++) {
        carry(event, same[i], conflict, same[i]);
    }
    carry(event, "user", conflict, "author");
    carry(event, "text", conflict, "reason");
    return event;
}

static void announce_locks(scn_announcer *announcer, const json_t *header) {
    announce_all(announcer, announcer->locks, json_object_get(header, "locks"), describe_lock,
                 SCN_EVENT_UNLOCKED);
}

void scn_announce_who(scn_announcer *announcer, const json_t *reply) {
    announce_all(announcer, announcer->people, json_object_get(reply, "people"), describe_person,
                 SCN_EVENT_LEFT);
    announce_locks(announcer, reply);
}

void scn_announce_everyone_left(scn_announcer *announcer) {
    announce_all(announcer, announcer->people, NULL, describe_person, SCN_EVENT_LEFT);
}

static void hear_server(scn_announcer *announcer, const json_t *header) {
    scn_str type = scn_get_str(header, "type");
    if (scn_str_is(type, "locks")) {
        announce_locks(announcer, header);
    } else if (scn_str_is(type, "presence")) {
        scn_buf key = {0};
        json_t *event = describe_person(header, &key);
        if (scn_get_bool(header, "left", false)) {
            announce_gone(announcer, announcer->people, key.ptr, SCN_EVENT_LEFT);
            json_decref(event);
        } else {
            announce_if_new(announcer, announcer->people, key.ptr, event);
        }
        scn_buf_free(&key);
    }
}

void scn_announcer_hear(void *context, const scn_replica_event *event) {
    scn_announcer *announcer = context;
    scn_error text;
    switch (event->kind) {
    case SCN_REPLICA_REVISION:
        announcer->conflicts_changed |=
            scn_has(event->header, "conflicts") || scn_has(event->header, "resolved");
        break;
    case SCN_REPLICA_SNAPSHOT:
        announcer->conflicts_changed = true;
        break;
    case SCN_REPLICA_REFUSED:
    case SCN_REPLICA_UNRECOVERED:
        announcer->rejections_changed = true;
        break;
    case SCN_REPLICA_FORKED:
        scn_fail(
            &text, SCN_OK,
            "the server was restored from a backup; %zu lost revisions go back to it from here",
            event->count);
        scn_announce_notice(announcer, &text);
        break;
    case SCN_REPLICA_REPAIRED:
        scn_fail(&text, SCN_OK, "%s", event->error->message);
        scn_announce_notice(announcer, &text);
        break;
    case SCN_REPLICA_SERVER_EVENT:
        hear_server(announcer, event->header);
        break;
    default:
        break;
    }
}

void scn_announcer_reread_conflicts(scn_announcer *announcer) {
    announcer->conflicts_changed = true;
}

void scn_announcer_check_position(scn_announcer *announcer, int64_t position) {
    announcer->conflicts_changed |= announcer->conflicts_position != position;
}

static void announce_conflicts(scn_announcer *announcer, scn_replica *replica) {
    json_t *open = scn_replica_conflicts(replica, NULL);
    if (open) {
        announce_all(announcer, announcer->conflicts, open, describe_conflict, SCN_EVENT_RESOLVED);
        announcer->conflicts_changed = false;
        announcer->conflicts_position = scn_replica_get_status(replica).position;
    }
    json_decref(open);
}

static bool move_to_file(scn_replica *replica, int64_t rejection, const char *path) {
    scn_buf body = {0};
    bool moved = scn_replica_read_rejection(replica, rejection, &body, NULL) &&
                 scn_file_write(path, scn_buf_str(&body), NULL) &&
                 scn_replica_drop_rejection(replica, rejection, NULL);
    scn_buf_free(&body);
    return moved;
}

static void announce_rejections(scn_announcer *announcer, scn_replica *replica,
                                const char *prefix) {
    scn_arena arena = {0};
    scn_rejections all = {0};
    bool saved = scn_replica_rejections(replica, &arena, &all, NULL);
    for (size_t i = 0; saved && i < all.count; i++) {
        const scn_rejection *one = &all.items[i];
        scn_str path = scn_str_format(&arena, "%s.%s-%lld-%lld.yaml", prefix,
                                      one->whole_scene ? "before-restore" : "refused",
                                      (long long)one->time, (long long)one->id);
        saved = move_to_file(replica, one->id, path.ptr);
        if (saved) {
            scn_error notice;
            scn_fail(&notice, one->whole_scene ? SCN_CONFLICT : SCN_BAD_INPUT, "%s %s: %.*s",
                     one->whole_scene ? "kept" : "the server refused an edit, which is kept in",
                     path.ptr, SCN_FMT(one->reason));
            scn_announce_notice(announcer, &notice);
        }
    }
    announcer->rejections_changed = !saved;
    free(all.items);
    scn_arena_free(&arena);
}

void scn_announce_stored(scn_announcer *announcer, scn_replica *replica, const char *prefix) {
    if (announcer->conflicts_changed) {
        announce_conflicts(announcer, replica);
    }
    if (announcer->rejections_changed) {
        announce_rejections(announcer, replica, prefix);
    }
}
