#include "client/store/local.h"

#include "common/base/table.h"

#include <assert.h>
#include <sqlite3.h>

// Long enough for another process to store the largest scene.
#define BUSY_MILLISECONDS 120000
#define APPLICATION_ID 1396919875 // "SCNC"

struct scn_local_query {
    scn_local *local;
    sqlite3_stmt *statement; // NULL if it could not be compiled
};

struct scn_local {
    sqlite3 *db;
    char *path;
    scn_table queries; // by their SQL
    int depth;
    int64_t data_version;
    scn_error failure;
};

static bool doomed(const scn_local *local) {
    return local->failure.status != SCN_OK;
}

static const char *remedy_for(int code) {
    switch (code & 0xff) {
    case SQLITE_FULL:
        return "free some space and try again";
    case SQLITE_BUSY:
        return "another scenesync is using it; try again when that has finished";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return "move it away, and clone the scene again";
    default:
        return "check that its folder exists, is on a local disk and can be written";
    }
}

static bool note(scn_local *local, int code) {
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !doomed(local)) {
        scn_fail(&local->failure, SCN_IO, "%s: %s; %s", local->path, sqlite3_errmsg(local->db),
                 remedy_for(code));
    }
    return !doomed(local);
}

static int bind_argument(sqlite3_stmt *statement, int index, char type, va_list *arguments) {
    if (type == 'i') {
        return sqlite3_bind_int64(statement, index, va_arg(*arguments, int64_t));
    }
    if (type == 't') {
        const char *text = va_arg(*arguments, const char *);
        return sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC);
    }
    assert(type == 'b');
    scn_str bytes = va_arg(*arguments, scn_str);
    return sqlite3_bind_blob64(statement, index, bytes.ptr ? bytes.ptr : "", bytes.len,
                               SQLITE_STATIC);
}

static scn_local_query *prepare(scn_local *local, const char *sql, const char *types,
                                va_list *arguments) {
    scn_local_query *query = scn_table_get(&local->queries, scn_str_of(sql));
    if (!query) {
        query = scn_alloc(sizeof *query);
        query->local = local;
        scn_table_put(&local->queries, scn_str_of(sql), query);
    }
    if (!query->statement && !doomed(local)) {
        note(local, sqlite3_prepare_v2(local->db, sql, -1, &query->statement, NULL));
    }
    sqlite3_reset(query->statement);
    for (int i = 0; types[i] && !doomed(local); i++) {
        note(local, bind_argument(query->statement, i + 1, types[i], arguments));
    }
    return query;
}

scn_local_query *scn_local_select(scn_local *local, const char *sql, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    scn_local_query *query = prepare(local, sql, types, &arguments);
    va_end(arguments);
    return query;
}

bool scn_local_next(scn_local_query *query) {
    if (!doomed(query->local)) {
        int code = sqlite3_step(query->statement);
        if (code == SQLITE_ROW) {
            return true;
        }
        note(query->local, code);
    }
    scn_local_stop(query);
    return false;
}

void scn_local_stop(scn_local_query *query) {
    sqlite3_reset(query->statement);
}

int64_t scn_local_int(scn_local_query *query, int column) {
    return sqlite3_column_int64(query->statement, column);
}

scn_str scn_local_bytes(scn_local_query *query, int column) {
    const char *bytes = sqlite3_column_blob(query->statement, column);
    return (scn_str){bytes, (size_t)sqlite3_column_bytes(query->statement, column)};
}

const char *scn_local_text(scn_local_query *query, int column) {
    return (const char *)sqlite3_column_text(query->statement, column);
}

void scn_local_script(scn_local *local, const char *sql) {
    if (!doomed(local)) {
        note(local, sqlite3_exec(local->db, sql, NULL, NULL, NULL));
    }
}

void scn_local_run(scn_local *local, const char *sql, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    scn_local_query *query = prepare(local, sql, types, &arguments);
    va_end(arguments);
    while (scn_local_next(query)) {
    }
}

int64_t scn_local_number(scn_local *local, const char *sql, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    scn_local_query *query = prepare(local, sql, types, &arguments);
    va_end(arguments);
    int64_t number = scn_local_next(query) ? scn_local_int(query, 0) : 0;
    scn_local_stop(query);
    return number;
}

int64_t scn_local_last_id(const scn_local *local) {
    return sqlite3_last_insert_rowid(local->db);
}

bool scn_local_check(const scn_local *local, scn_error *error) {
    if (doomed(local) && error) {
        *error = local->failure;
    }
    return !doomed(local);
}

void scn_local_doom(scn_local *local, const scn_error *cause) {
    assert(cause->status != SCN_OK);
    if (!doomed(local)) {
        local->failure = *cause;
    }
}

bool scn_local_begin(scn_local *local, scn_error *error) {
    if (local->depth == 0) {
        local->failure.status = SCN_OK;
        scn_local_run(local, "BEGIN IMMEDIATE", "");
    }
    if (!scn_local_check(local, error)) {
        return false;
    }
    local->depth++;
    return true;
}

bool scn_local_commit(scn_local *local, scn_error *error) {
    assert(local->depth > 0);
    if (--local->depth == 0) {
        scn_local_run(local, "COMMIT", "");
        if (!sqlite3_get_autocommit(local->db)) {
            sqlite3_exec(local->db, "ROLLBACK", NULL, NULL, NULL);
        }
    }
    return scn_local_check(local, error);
}

void scn_local_roll_back(scn_local *local) {
    if (!doomed(local)) {
        scn_fail(&local->failure, SCN_IO, "%s: the change was given up", local->path);
    }
    scn_local_commit(local, NULL);
}

bool scn_local_in_transaction(const scn_local *local) {
    return local->depth > 0;
}

bool scn_local_changed_elsewhere(scn_local *local) {
    int64_t before = local->data_version;
    local->data_version = scn_local_number(local, "PRAGMA data_version", "");
    return local->data_version != before;
}

// Looks before anything is written, so that a file which is refused is left as it was.
static bool check_format(scn_local *local, bool *is_new, scn_error *error) {
    scn_local_script(local, "BEGIN");
    int64_t application = scn_local_number(local, "PRAGMA application_id", "");
    int64_t format = scn_local_number(local, "PRAGMA user_version", "");
    *is_new = scn_local_number(local, "SELECT count(*) FROM sqlite_master", "") == 0;
    scn_local_script(local, "COMMIT");
    if (!scn_local_check(local, error)) {
        return false;
    }
    if (!*is_new && application != APPLICATION_ID) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is some other database; choose another path",
                        local->path);
    }
    if (format > SCN_LOCAL_FORMAT) {
        return scn_fail(error, SCN_VERSION,
                        "%s has store format %lld, and scenesync " SCN_VERSION_TEXT
                        " reads up to format %d; upgrade scenesync",
                        local->path, (long long)format, SCN_LOCAL_FORMAT);
    }
    return true;
}

// SQLite does not wait for its turn to change the journal's mode, as it does for other locks.
static void use_write_ahead_log(scn_local *local) {
    int code = SQLITE_BUSY;
    for (int tries = 0; code == SQLITE_BUSY && tries < 500; tries++) {
        sqlite3_sleep(tries ? 10 : 0);
        code = sqlite3_exec(local->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    }
    note(local, code);
}

static bool create(scn_local *local, scn_error *error) {
    scn_local_script(local, "PRAGMA auto_vacuum = FULL");
    use_write_ahead_log(local);
    if (!scn_local_check(local, error) || !scn_local_begin(local, error)) {
        return false;
    }
    scn_buf sql = {0};
    scn_buf_format(&sql,
                   "PRAGMA application_id = %d; PRAGMA user_version = %d;"
                   "CREATE TABLE IF NOT EXISTS files (name TEXT NOT NULL, part INTEGER NOT NULL,"
                   " bytes BLOB NOT NULL, PRIMARY KEY (name, part))",
                   APPLICATION_ID, SCN_LOCAL_FORMAT);
    scn_local_script(local, sql.ptr);
    scn_buf_free(&sql);
    return scn_local_commit(local, error);
}

scn_local *scn_local_open(const char *path, const char *vfs, scn_error *error) {
    scn_local *local = scn_alloc(sizeof *local);
    local->path = scn_strdup(path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (note(local, sqlite3_open_v2(path, &local->db, flags, vfs))) {
        sqlite3_busy_timeout(local->db, BUSY_MILLISECONDS);
    }
    scn_local_script(local, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                            "PRAGMA journal_size_limit = 4194304; PRAGMA trusted_schema = OFF");
    bool is_new = false;
    if (!check_format(local, &is_new, error) || (is_new && !create(local, error))) {
        scn_local_close(local);
        return NULL;
    }
    return local;
}

void scn_local_close(scn_local *local) {
    if (!local) {
        return;
    }
    for (size_t i = 0; i < local->queries.count; i++) {
        scn_local_query *query = local->queries.items[i].value;
        sqlite3_finalize(query->statement);
        free(query);
    }
    scn_table_free(&local->queries);
    sqlite3_close(local->db);
    free(local->path);
    free(local);
}

const char *scn_local_path(const scn_local *local) {
    return local->path;
}
