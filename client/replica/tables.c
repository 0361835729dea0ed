// The replica's tables, and the row that holds its place. A change here is a new SCN_LOCAL_FORMAT.
#include "client/replica/state.h"

static const char tables[] =
    "CREATE TABLE replica (name TEXT NOT NULL, uid TEXT NOT NULL, schema_text TEXT NOT NULL,"
    " origin TEXT NOT NULL, hash TEXT NOT NULL, revision INTEGER, position INTEGER,"
    " file_position INTEGER, replay_cost INTEGER, floor INTEGER, pin INTEGER,"
    " history_bytes INTEGER, era INTEGER, forked_from INTEGER, archived INTEGER,"
    " conflicts_stale INTEGER, address TEXT NOT NULL, fingerprint TEXT NOT NULL);"
    "INSERT INTO replica VALUES ('', '', '', '', '', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '', '');"
    "CREATE TABLE history (position INTEGER PRIMARY KEY, kind INTEGER NOT NULL,"
    " fate INTEGER NOT NULL, era INTEGER NOT NULL, revision INTEGER NOT NULL, hash TEXT NOT NULL,"
    " batch TEXT NOT NULL, received INTEGER NOT NULL, header BLOB NOT NULL, body BLOB NOT NULL);"
    // Work is sent in the order of `place`, then of `id`.
    "CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, place INTEGER NOT NULL,"
    " batch TEXT NOT NULL UNIQUE, frozen INTEGER NOT NULL, request BLOB NOT NULL,"
    " body BLOB NOT NULL);"
    "CREATE TABLE asides (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,"
    " whole_scene INTEGER NOT NULL, reason TEXT NOT NULL);"
    "CREATE TABLE conflicts (id INTEGER PRIMARY KEY, conflict BLOB NOT NULL)";

void scn_tables_create(scn_replica *replica) {
    if (!scn_local_number(replica->store, "SELECT 1 FROM sqlite_master WHERE name = 'replica'",
                          "")) {
        scn_local_script(replica->store, tables);
    }
}

void scn_row_load(scn_replica *replica) {
    scn_local_query *query = scn_local_select(replica->store, "SELECT * FROM replica", "");
    if (!scn_local_next(query)) {
        scn_error error;
        scn_fail(&error, SCN_IO, "it does not say which scene it holds");
        scn_store_damaged(replica, &error);
        return;
    }
    scn_replica_row *row = &replica->row;
    scn_row_free(row);
    row->name = scn_str_dup(scn_local_bytes(query, 0));
    row->uid = scn_str_dup(scn_local_bytes(query, 1));
    row->schema_text = scn_str_dup(scn_local_bytes(query, 2));
    row->origin = scn_str_dup(scn_local_bytes(query, 3));
    snprintf(row->cursor.hash, sizeof row->cursor.hash, "%.*s", SCN_FMT(scn_local_bytes(query, 4)));
    row->cursor.revision = scn_local_int(query, 5);
    row->position = scn_local_int(query, 6);
    row->file_position = scn_local_int(query, 7);
    row->replay_cost = scn_local_int(query, 8);
    row->floor = scn_local_int(query, 9);
    row->pin = scn_local_int(query, 10);
    row->history_bytes = scn_local_int(query, 11);
    row->era = scn_local_int(query, 12);
    row->forked_from = scn_local_int(query, 13);
    row->archived = scn_local_int(query, 14);
    row->conflicts_stale = scn_local_int(query, 15);
    row->address = scn_str_dup(scn_local_bytes(query, 16));
    row->fingerprint = scn_str_dup(scn_local_bytes(query, 17));
    scn_local_stop(query);
}

void scn_row_save(scn_replica *replica) {
    const scn_replica_row *row = &replica->row;
    scn_local_run(replica->store,
                  "UPDATE replica SET name = ?, uid = ?, schema_text = ?, origin = ?, hash = ?,"
                  " revision = ?, position = ?, file_position = ?, replay_cost = ?, floor = ?,"
                  " pin = ?, history_bytes = ?, era = ?, forked_from = ?, archived = ?,"
                  " conflicts_stale = ?, address = ?, fingerprint = ?",
                  "tttttiiiiiiiiiiitt", row->name, row->uid, row->schema_text, row->origin,
                  row->cursor.hash, row->cursor.revision, row->position, row->file_position,
                  row->replay_cost, row->floor, row->pin, row->history_bytes, row->era,
                  row->forked_from, (int64_t)row->archived, (int64_t)row->conflicts_stale,
                  row->address, row->fingerprint);
}

void scn_row_free(scn_replica_row *row) {
    free(row->name);
    free(row->uid);
    free(row->schema_text);
    free(row->origin);
    free(row->address);
    free(row->fingerprint);
    *row = (scn_replica_row){0};
}

json_t *scn_stored_json(scn_replica *replica, scn_str text) {
    json_t *value = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL);
    if (!value) {
        scn_error error;
        scn_fail(&error, SCN_IO, "a stored message is not JSON");
        scn_store_damaged(replica, &error);
        return json_object();
    }
    return value;
}

void scn_store_damaged(scn_replica *replica, const scn_error *cause) {
    scn_error error;
    scn_fail(&error, SCN_IO, "%s is damaged (%s); move it away, and clone the scene again",
             scn_local_path(replica->store), cause->message);
    scn_local_doom(replica->store, &error);
}
