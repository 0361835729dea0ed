// Turns what the replica hears into the level's events. Each is kept under a key that names its
// subject, so that only the latest word on a person, a lock or a conflict waits for the next frame.
#include "client/platform/file.h"
#include "client/sdk/worker_state.h"

json_t *scn_news_event(scn_event_kind kind) {
    json_t *event = json_object();
    scn_set_int(event, "kind", kind);
    return event;
}

void scn_news_post(scn_worker *worker, const char *key, json_t *event) {
    worker->news = worker->news ? worker->news : json_object();
    json_object_set_new_nocheck(worker->news, key, event);
}

void scn_news_notice(scn_worker *worker, const scn_error *notice) {
    json_t *event = scn_news_event(SCN_EVENT_NOTICE);
    scn_set_text(event, "text", notice->message);
    scn_set_text(event, "code", notice->status != SCN_OK ? scn_status_name(notice->status) : NULL);
    char key[32];
    snprintf(key, sizeof key, "notice/%llu", (unsigned long long)++worker->notices);
    scn_news_post(worker, key, event);
}

// Copies deeply, since the event will belong to another thread.
static void carry(json_t *event, const char *field, const json_t *from, const char *key) {
    if (scn_has(from, key)) {
        json_object_set_new(event, field, json_deep_copy(json_object_get(from, key)));
    }
}

// Takes over `event`, and passes it on unless the level knows it already.
static void tell_if_new(scn_worker *worker, json_t *known, const char *key, json_t *event) {
    if (!json_equal(json_object_get(known, key), event)) {
        scn_news_post(worker, key, json_deep_copy(event));
    }
    json_object_set_new_nocheck(known, key, event);
}

static void tell_gone(scn_worker *worker, json_t *known, const char *key, scn_event_kind kind) {
    const json_t *last = json_object_get(known, key);
    if (last) {
        json_t *event = scn_news_event(kind);
        carry(event, "id", last, "id");
        carry(event, "entity", last, "entity");
        carry(event, "user", last, "user");
        scn_news_post(worker, key, event);
        json_object_del(known, key);
    }
}

// Makes an event of one item of a list from the server, and writes its key.
typedef json_t *describer(const json_t *item, scn_buf *key);

static void tell_all(scn_worker *worker, json_t *known, const json_t *list, describer *describe,
                     scn_event_kind gone) {
    json_t *before = json_copy(known);
    for (size_t i = 0; i < json_array_size(list); i++) {
        scn_buf key = {0};
        json_t *event = describe(json_array_get(list, i), &key);
        tell_if_new(worker, known, key.ptr, event);
        json_object_del(before, key.ptr);
        scn_buf_free(&key);
    }
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at)) {
        tell_gone(worker, known, json_object_iter_key(at), gone);
    }
    json_decref(before);
}

static json_t *describe_person(const json_t *person, scn_buf *key) {
    scn_buf_format(key, "person/%lld", (long long)scn_get_int(person, "connection", 0));
    json_t *event = scn_news_event(SCN_EVENT_PRESENCE);
    carry(event, "id", person, "connection");
    carry(event, "user", person, "user");
    carry(event, "selection", person, "selection");
    return event;
}

static json_t *describe_lock(const json_t *lock, scn_buf *key) {
    scn_buf_format(key, "lock/%.*s", SCN_FMT(scn_get_str(lock, "entity")));
    json_t *event = scn_news_event(SCN_EVENT_LOCKED);
    carry(event, "entity", lock, "entity");
    carry(event, "user", lock, "user");
    carry(event, "time", lock, "expires");
    return event;
}

static json_t *describe_conflict(const json_t *conflict, scn_buf *key) {
    static const char *const same[] = {"id",      "entity",   "path", "base",
                                       "current", "incoming", "time", "revision"};
    scn_buf_format(key, "conflict/%lld", (long long)scn_get_int(conflict, "id", 0));
    json_t *event = scn_news_event(SCN_EVENT_CONFLICT);
    for (size_t i = 0; i < SCN_COUNT(same); i++) {
        carry(event, same[i], conflict, same[i]);
    }
    carry(event, "user", conflict, "author");
    carry(event, "text", conflict, "reason");
    return event;
}

static void tell_locks(scn_worker *worker, const json_t *header) {
    tell_all(worker, worker->locks, json_object_get(header, "locks"), describe_lock,
             SCN_EVENT_UNLOCKED);
}

void scn_news_from_who(scn_worker *worker, const json_t *reply) {
    tell_all(worker, worker->people, json_object_get(reply, "people"), describe_person,
             SCN_EVENT_LEFT);
    tell_locks(worker, reply);
}

void scn_news_everyone_left(scn_worker *worker) {
    tell_all(worker, worker->people, NULL, describe_person, SCN_EVENT_LEFT);
}

static void from_event(scn_worker *worker, const json_t *header) {
    scn_str type = scn_get_str(header, "type");
    if (scn_str_is(type, "locks")) {
        tell_locks(worker, header);
    } else if (scn_str_is(type, "presence")) {
        scn_buf key = {0};
        json_t *event = describe_person(header, &key);
        if (scn_get_bool(header, "left", false)) {
            tell_gone(worker, worker->people, key.ptr, SCN_EVENT_LEFT);
            json_decref(event);
        } else {
            tell_if_new(worker, worker->people, key.ptr, event);
        }
        scn_buf_free(&key);
    }
}

void scn_news_from_replica(void *context, const scn_replica_event *notice) {
    scn_worker *worker = context;
    scn_error text;
    switch (notice->kind) {
    case SCN_REPLICA_REVISION:
        worker->conflicts_changed |=
            scn_has(notice->header, "conflicts") || scn_has(notice->header, "resolved");
        break;
    case SCN_REPLICA_SNAPSHOT:
        worker->conflicts_changed = true;
        break;
    case SCN_REPLICA_REFUSED:
    case SCN_REPLICA_UNRECOVERED:
        worker->asides_changed = true;
        break;
    case SCN_REPLICA_FORKED:
        scn_fail(
            &text, SCN_OK,
            "the server was restored from a backup; %zu lost revisions go back to it from here",
            notice->count);
        scn_news_notice(worker, &text);
        break;
    case SCN_REPLICA_SERVER_EVENT:
        from_event(worker, notice->header);
        break;
    default:
        break;
    }
}

void scn_news_conflicts(scn_worker *worker) {
    json_t *open = worker->conflicts_changed ? scn_replica_conflicts(worker->replica, NULL) : NULL;
    if (open) {
        tell_all(worker, worker->conflicts, open, describe_conflict, SCN_EVENT_RESOLVED);
        worker->conflicts_changed = false;
        worker->conflicts_position = scn_replica_get_status(worker->replica).position;
    }
    json_decref(open);
}

// It becomes a file beside the store, where a person can get at it.
static bool save_aside(scn_worker *worker, const scn_rejection *aside, scn_arena *arena) {
    scn_str path = scn_str_format(arena, "%s.%s-%lld-%lld.yaml", worker->store,
                                  aside->whole_scene ? "before-restore" : "refused",
                                  (long long)aside->time, (long long)aside->id);
    scn_buf body = {0};
    bool saved = scn_replica_read_rejection(worker->replica, aside->id, &body, NULL) &&
                 scn_file_write(path.ptr, scn_buf_str(&body), NULL) &&
                 scn_replica_drop_rejection(worker->replica, aside->id, NULL);
    scn_buf_free(&body);
    if (saved) {
        scn_error notice;
        scn_fail(&notice, aside->whole_scene ? SCN_CONFLICT : SCN_BAD_INPUT, "%s %s: %.*s",
                 aside->whole_scene ? "kept" : "the server refused an edit, which is kept in",
                 path.ptr, SCN_FMT(aside->reason));
        scn_news_notice(worker, &notice);
    }
    return saved;
}

void scn_news_asides(scn_worker *worker) {
    if (!worker->asides_changed) {
        return;
    }
    scn_arena arena = {0};
    scn_rejections asides = {0};
    bool saved = scn_replica_rejections(worker->replica, &arena, &asides, NULL);
    for (size_t i = 0; saved && i < asides.count; i++) {
        saved = save_aside(worker, &asides.items[i], &arena);
    }
    worker->asides_changed = !saved;
    free(asides.items);
    scn_arena_free(&arena);
}
