// A level's requests to the server, other than its edits.
#include "protocol/requests.h"
#include "client/sdk/level.h"

#include <sodium.h>

#define DEFAULT_HISTORY 50

static int64_t send_request(scn_level *level, const char *type, json_t *request) {
    if (!level || !level->worker) {
        json_decref(request);
        scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                 "this level has no server; open it with an `invite`");
        return 0;
    }
    // It is sent once and never again, so any fresh identity will do.
    unsigned char bytes[8];
    char batch[2 * sizeof bytes + sizeof ":1"];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(batch, sizeof batch, bytes, sizeof bytes);
    memcpy(batch + 2 * sizeof bytes, ":1", sizeof ":1");
    scn_set_text(request, "batch", batch);
    scn_set_text(request, "type", type);
    return scn_mailbox_request(level->mailbox, request);
}

static json_t *about_entity(const char *id) {
    json_t *request = json_object();
    scn_str entity = scn_str_of(id);
    scn_set_strs(request, "entities", &entity, 1);
    return request;
}

int64_t scn_level_lock(scn_level *level, const char *id, int seconds) {
    json_t *request = about_entity(id);
    if (seconds != 0) {
        scn_set_int(request, "seconds", seconds);
    }
    return send_request(level, "lock", request);
}

int64_t scn_level_unlock(scn_level *level, const char *id) {
    return send_request(level, "unlock", about_entity(id));
}

int64_t scn_level_resolve(scn_level *level, int64_t conflict, bool take) {
    return send_request(level, "resolve",
                        json_pack("{s[I]sb}", "conflicts", (json_int_t)conflict, "take", take));
}

int64_t scn_level_history(scn_level *level, const char *id, int64_t before, int limit) {
    json_t *request = json_object();
    scn_set_text(request, "entity", id);
    scn_set_int(request, "limit", limit ? limit : DEFAULT_HISTORY);
    if (before != 0) {
        scn_set_int(request, "before", before);
    }
    return send_request(level, "log", request);
}

int64_t scn_level_ask(scn_level *level, const char *type, const char *fields) {
    // The first two would unseat the replica, and the others need a body.
    static const char *const kept_back[] = {"open",    "close",      "submit",
                                            "preview", "schema_set", NULL};
    const scn_request_kind *kind = type ? scn_request_kind_named(type) : NULL;
    if (!type || (kind && !kind->names_scene) || scn_str_among(scn_str_of(type), kept_back)) {
        scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                 "\"%s\" cannot be asked through a level; use the `scenesync` command",
                 type ? type : "");
        return 0;
    }
    json_t *request = fields ? json_loads(fields, 0, NULL) : json_object();
    if (!json_is_object(request)) {
        json_decref(request);
        scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                 "`fields` is not a JSON object; write it like {\"label\": \"alpha\"}");
        return 0;
    }
    return send_request(level, type, request);
}

void scn_level_select(scn_level *level, const char *const *ids, size_t count) {
    if (!level || !level->worker) {
        return;
    }
    json_t *selection = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(selection, scn_json_string(scn_str_of(ids[i])));
    }
    scn_mailbox_select(level->mailbox, selection);
}
