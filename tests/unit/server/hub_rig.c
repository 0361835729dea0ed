#include "tests/unit/server/hub_rig.h"

#include <dirent.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

int hub_rig_set_up(void **state) {
    hub_rig *rig = *state = scn_alloc(sizeof *rig);
    snprintf(rig->folder, sizeof rig->folder, "/tmp/scenesync-hub-XXXXXX");
    assert_non_null(mkdtemp(rig->folder));
    snprintf(rig->path, sizeof rig->path, "%s/store.db", rig->folder);
    rig->options.store.path = rig->path;
    rig->now = 1000000;
    assert_true(scn_store_add_admin(&rig->options.store, "admin", rig->now, rig->token, NULL));
    hub_rig_reopen(rig);
    hub_ok(rig, "publish", "'name':'level','scene':null", hub_level(rig, 3));
    return 0;
}

int hub_rig_tear_down(void **state) {
    hub_rig *rig = *state;
    scn_hub_close(rig->hub);
    for (int i = 0; i < rig->client_count; i++) {
        scn_receiver_free(&rig->clients[i].receiver);
        scn_message_free(&rig->clients[i].last);
    }
    DIR *folder = opendir(rig->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        unlinkat(dirfd(folder), entry->d_name, 0);
    }
    if (folder) {
        closedir(folder);
    }
    int removed = rmdir(rig->folder);
    scn_buf_free(&rig->text);
    free(rig);
    return removed;
}

void hub_rig_reopen(hub_rig *rig) {
    scn_error error;
    scn_hub_close(rig->hub);
    rig->hub = scn_hub_open(&rig->options, &error);
    if (!rig->hub) {
        fail_msg("%s", error.message);
    }
    rig->admin = hub_rig_connect(rig);
}

hub_client *hub_rig_connect(hub_rig *rig) {
    assert_true((size_t)rig->client_count < SCN_COUNT(rig->clients));
    hub_client *client = &rig->clients[rig->client_count++];
    client->peer = scn_hub_connect(rig->hub, client, rig->now);
    client->receiver.body_limit = SCN_MAX_BODY_BYTES;
    client->run = rig->client_count;
    char fields[128];
    snprintf(fields, sizeof fields, "'protocol':1,'compress':'zstd','token':'%s'", rig->token);
    assert_string_equal(hub_code(hub_ask(rig, client, "hello", fields, NULL)), "ok");
    return client;
}

void hub_rig_pass(hub_rig *rig, int64_t milliseconds) {
    rig->now += milliseconds;
    scn_hub_tick(rig->hub, rig->now);
    scn_hub_run_jobs(rig->hub, rig->now);
}

scn_job *hub_rig_job(hub_rig *rig, scn_job_kind kind) {
    scn_job *job = scn_hub_next_job(rig->hub);
    assert_non_null(job);
    assert_int_equal(scn_job_kind_of(job), kind);
    return job;
}

void hub_rig_finish(hub_rig *rig, scn_job *job) {
    scn_job_run(job);
    scn_hub_finish_job(rig->hub, job, rig->now);
}

int64_t hub_rig_sql(const hub_rig *rig, const char *sql) {
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    int64_t number = 0;
    assert_int_equal(sqlite3_open(rig->path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    while (sqlite3_step(statement) == SQLITE_ROW) {
        number = sqlite3_column_int64(statement, 0);
    }
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    sqlite3_close(db);
    return number;
}

void hub_send(hub_rig *rig, hub_client *client, const char *type, const char *fields,
              const char *body) {
    scn_buf message = {0};
    long long id = ++client->requests;
    // Of a repeated key the last counts.
    scn_buf_format(&message, "{'type':'%s','id':%lld,'scene':'level','batch':'%d:%lld'%s%s}\n",
                   type, id, client->run, id, fields ? "," : "", fields ? fields : "");
    for (char *quote = message.ptr; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    scn_buf_add_text(&message, body ? body : "");
    scn_hub_receive(rig->hub, client->peer, scn_buf_str(&message), rig->now);
    scn_buf_free(&message);
}

const scn_message *hub_hear(hub_client *client) {
    scn_message_free(&client->last);
    for (scn_str bytes; !client->last.header && scn_peer_next_message(client->peer, &bytes);) {
        assert_true(scn_receiver_read(&client->receiver, bytes, &client->last, NULL));
    }
    return client->last.header ? &client->last : NULL;
}

const scn_message *hub_ask(hub_rig *rig, hub_client *client, const char *type, const char *fields,
                           const char *body) {
    hub_send(rig, client, type, fields, body);
    scn_hub_run_jobs(rig->hub, rig->now);
    while (hub_hear(client) && scn_message_re(&client->last) != client->requests) {
    }
    assert_non_null(client->last.header);
    return &client->last;
}

const scn_message *hub_ok(hub_rig *rig, const char *type, const char *fields, const char *body) {
    const scn_message *reply = hub_ask(rig, rig->admin, type, fields, body);
    scn_error error;
    if (!scn_message_check(reply, &error)) {
        fail_msg("%s: %s", type, error.message);
    }
    return reply;
}

const char *hub_code(const scn_message *message) {
    const char *code = message ? scn_get_text(message->header, "code") : "no message";
    return code ? code : "ok";
}

int64_t hub_int(const scn_message *message, const char *key) {
    return message ? scn_get_int(message->header, key, -1) : -1;
}

static void start_text(hub_rig *rig, const char *first_lines) {
    scn_buf_consume(&rig->text, rig->text.len);
    scn_buf_add_text(&rig->text, first_lines);
}

const char *hub_level(hub_rig *rig, int count) {
    start_text(rig, "Scene: Untitled\nEntities:\n");
    // Noise, so that a large level stays large when it is compressed.
    uint64_t noise = 1;
    for (int id = 1; id <= count; id++) {
        scn_buf_format(&rig->text, "  - Entity: %d\n    Place:\n      X: 0\n    Seed: n", id);
        for (int i = 0; i < 16; i++) {
            noise = noise * 6364136223846793005U + 1442695040888963407U;
            scn_buf_add_u64(&rig->text, noise);
        }
        scn_buf_add_char(&rig->text, '\n');
    }
    return rig->text.ptr;
}

const char *hub_move(hub_rig *rig, int entity, int x) {
    start_text(rig, "Changes:\n");
    scn_buf_format(&rig->text, "  - {Set: %d, Path: Place.X, To: %d}\n", entity, x);
    return rig->text.ptr;
}

const char *hub_delete_from(hub_rig *rig, int first, int last) {
    start_text(rig, "Changes:\n");
    for (int id = first; id <= last; id++) {
        scn_buf_format(&rig->text, "  - Delete: %d\n", id);
    }
    return rig->text.ptr;
}

char *hub_export(hub_rig *rig, const char *fields) {
    return scn_str_dup(scn_buf_str(&hub_ok(rig, "export", fields, NULL)->body));
}
