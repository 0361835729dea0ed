#include "tests/unit/client/model_server.h"

#include "protocol/checksum.h"
#include "protocol/conflict.h"
#include "protocol/cursor.h"

#include <assert.h>
#include <sodium.h>

void queue_clear(message_queue *queue) {
    for (size_t i = 0; i < queue->count; i++) {
        scn_message_free(&queue->items[i]);
    }
    free(queue->items);
    *queue = (message_queue){0};
}

static int64_t head_of(const model_server *server) {
    return (int64_t)server->events.count;
}

static const json_t *event_at(const model_server *server, int64_t revision) {
    return server->events.items[revision - 1].header;
}

static void set_cursor(const model_server *server, int64_t revision, json_t *header) {
    scn_set_int(header, "revision", revision);
    scn_set_text(header, "hash", scn_get_text(event_at(server, revision), "hash"));
}

static scn_message *add_revision(model_server *server, const json_t *request) {
    scn_buf chain = {0};
    scn_buf_format(&chain, "%s %s", scn_get_text(request, "batch"),
                   head_of(server) ? scn_get_text(event_at(server, head_of(server)), "hash") : "");
    unsigned char hash[SCN_HASH_DIGITS / 2];
    crypto_generichash(hash, sizeof hash, (unsigned char *)chain.ptr, chain.len, NULL, 0);
    scn_buf_free(&chain);
    scn_cursor cursor = {.revision = head_of(server) + 1};
    sodium_bin2hex(cursor.hash, sizeof cursor.hash, hash, sizeof hash);
    scn_message event = scn_message_new("revision");
    scn_cursor_set(event.header, &cursor);
    scn_set_text(event.header, "scene", server->uid);
    scn_set_text(event.header, "batch", scn_get_text(request, "batch"));
    scn_set_text(event.header, "message", scn_get_text(request, "message"));
    scn_set_text(event.header, "author", "someone");
    SCN_PUSH(server->events, event);
    return &server->events.items[cursor.revision - 1];
}

static void read_published(model_server *server) {
    scn_schema *schema = scn_schema_read(scn_str_of(server->schema_text), "schema", NULL);
    server->scene = scn_scene_read(scn_buf_str(&server->published),
                                   &(scn_read_options){.schema = schema}, NULL);
    scn_schema_release(schema);
    assert(server->scene);
}

static bool publish(model_server *server, const scn_message *request, scn_message *reply,
                    scn_error *error) {
    if (server->scene) {
        return scn_fail(error, SCN_EXISTS, "the name is taken");
    }
    server->uid = scn_strdup(scn_get_text(request->header, "scene"));
    server->schema_text = scn_strdup(scn_get_text(request->header, "schema_text"));
    server->answers = json_object();
    scn_buf_add(&server->published, scn_buf_str(&request->body));
    read_published(server);
    add_revision(server, request->header);
    set_cursor(server, 1, reply->header);
    scn_set_text(reply->header, "scene", server->uid);
    return true;
}

static void open_scene(model_server *server, model_connection *connection, const json_t *request,
                       scn_message *reply) {
    scn_cursor cursor = {0};
    bool has_cursor = scn_cursor_get(json_object_get(request, "cursor"), &cursor, NULL);
    bool known = has_cursor && cursor.revision <= head_of(server) &&
                 scn_str_is(scn_get_str(event_at(server, cursor.revision), "hash"), cursor.hash);
    bool by_log = known && (!server->trimmed || cursor.revision == head_of(server));
    connection->sent_through = by_log ? cursor.revision : head_of(server);
    set_cursor(server, connection->sent_through, reply->header);
    scn_set_text(reply->header, "scene", server->uid);
    scn_set_text(reply->header, "name", "level");
    scn_set_text(reply->header, "dialect", server->dialect);
    scn_set_int(reply->header, "head", head_of(server));
    scn_set_text(reply->header, "mode", by_log ? "log" : "snapshot");
    if (!by_log) {
        scn_set_bool(reply->header, "forked", has_cursor && !known);
        scn_set_text(reply->header, "schema_text", server->schema_text);
        scn_set_text(reply->header, "origin", scn_get_text(event_at(server, 1), "batch"));
        scn_set_text(reply->header, "batch",
                     scn_get_text(event_at(server, head_of(server)), "batch"));
        scn_scene_write(server->scene, &reply->body);
    }
}

static json_t *conflicts_of(model_server *server, const json_t *request, const scn_outcome *done) {
    const json_t *recovered = json_object_get(json_object_get(request, "recovered"), "conflicts");
    json_t *conflicts = recovered ? json_deep_copy(recovered) : json_array();
    for (size_t i = 0; i < done->conflicts.count; i++) {
        scn_conflict_record record = {.conflict = done->conflicts.items[i]};
        json_array_append_new(conflicts, scn_conflict_to_json(&record));
    }
    for (size_t i = 0; i < json_array_size(conflicts); i++) {
        scn_set_int(json_array_get(conflicts, i), "id", ++server->conflicts);
    }
    return conflicts;
}

static bool submit(model_server *server, const scn_message *request, scn_message *reply,
                   scn_error *error) {
    const char *after = scn_get_text(request->header, "after");
    if (after && !json_object_get(server->answers, after)) {
        return scn_fail(error, SCN_STORAGE, "the batch before it is not recorded");
    }
    if (server->storage_failures > 0) {
        server->storage_failures--;
        return scn_fail(error, SCN_STORAGE, "the disk is full");
    }
    if (server->forbidden && strstr(request->body.ptr, server->forbidden)) {
        return scn_fail(error, SCN_SCHEMA, "that is forbidden");
    }
    scn_diff diff = {0};
    scn_outcome outcome = {0};
    bool applied = scn_diff_read(&diff, scn_buf_str(&request->body), "diff", error) &&
                   scn_apply(server->scene, &diff, NULL, &outcome, error);
    json_t *conflicts = conflicts_of(server, request->header, &outcome);
    if (applied && (outcome.effects.changes.count > 0 || json_array_size(conflicts) > 0)) {
        scn_message *event = add_revision(server, request->header);
        scn_diff_write(&outcome.effects, &event->body);
        json_object_set(event->header, "conflicts", conflicts);
    }
    set_cursor(server, head_of(server), reply->header);
    scn_set_int(reply->header, "changes", (int64_t)outcome.effects.changes.count);
    json_object_set_new(reply->header, "conflicts", conflicts);
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    return applied;
}

static json_t *all_conflicts(const model_server *server) {
    json_t *all = json_array();
    for (int64_t revision = 2; revision <= head_of(server); revision++) {
        json_array_extend(all, json_object_get(event_at(server, revision), "conflicts"));
    }
    return all;
}

static json_t *missing_among(const model_server *server, const json_t *batches) {
    json_t *missing = json_array();
    for (size_t i = 0; i < json_array_size(batches); i++) {
        if (!json_object_get(server->answers, json_string_value(json_array_get(batches, i)))) {
            json_array_append(missing, json_array_get(batches, i));
        }
    }
    return missing;
}

static bool decide(model_server *server, model_connection *connection, const scn_message *request,
                   scn_message *reply, scn_error *error) {
    if (scn_message_is(request, "publish")) {
        return publish(server, request, reply, error);
    }
    if (!server->scene) {
        return scn_fail(error, SCN_NOT_FOUND, "there is no such scene");
    }
    if (scn_message_is(request, "open")) {
        open_scene(server, connection, request->header, reply);
    } else if (scn_message_is(request, "conflicts")) {
        json_object_set_new(reply->header, "conflicts", all_conflicts(server));
    } else if (scn_message_is(request, "checksum")) {
        scn_checksum checksum = scn_checksum_of(server->scene);
        server->checksums++;
        set_cursor(server, head_of(server), reply->header);
        scn_set_text(reply->header, "checksum", checksum.hex);
    } else if (scn_message_is(request, "missing")) {
        json_object_set_new(reply->header, "batches",
                            missing_among(server, json_object_get(request->header, "batches")));
    } else {
        assert(scn_message_is(request, "submit"));
        return submit(server, request, reply, error);
    }
    return true;
}

void model_handle(model_server *server, model_connection *connection, const scn_message *request) {
    const char *batch = scn_get_text(request->header, "batch");
    json_t *earlier = batch ? json_object_get(server->answers, batch) : NULL;
    scn_message reply = scn_message_ok(scn_message_id(request));
    scn_error error;
    if (earlier) {
        json_object_update_missing(reply.header, earlier);
        scn_set_bool(reply.header, "duplicate", true);
    } else if (!decide(server, connection, request, &reply, &error)) {
        scn_message_free(&reply);
        reply = scn_message_error(scn_message_id(request), &error);
    } else if (batch) {
        json_object_set_new(server->answers, batch, json_deep_copy(reply.header));
        model_broadcast(server, connection);
    }
    SCN_PUSH(connection->down, reply);
}

void model_broadcast(const model_server *server, model_connection *connection) {
    while (connection->sent_through > 0 && connection->sent_through < head_of(server)) {
        scn_message event = scn_message_copy(&server->events.items[connection->sent_through++]);
        SCN_PUSH(connection->down, event);
    }
}

void model_restore(model_server *server, int64_t revision) {
    while (head_of(server) > revision) {
        scn_message *event = &server->events.items[--server->events.count];
        json_object_del(server->answers, scn_get_text(event->header, "batch"));
        scn_message_free(event);
    }
    scn_scene_free(server->scene);
    if (revision == 0) {
        free(server->uid);
        free(server->schema_text);
        free(server->events.items);
        scn_buf_free(&server->published);
        json_decref(server->answers);
        *server = (model_server){0};
        return;
    }
    read_published(server);
    for (size_t i = 1; i < server->events.count; i++) {
        scn_diff effects = {0};
        scn_diff_read(&effects, scn_buf_str(&server->events.items[i].body), "effects", NULL);
        scn_replay(server->scene, &effects, NULL, NULL);
        scn_diff_free(&effects);
    }
}
