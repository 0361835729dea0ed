#include "server/store/db.h"

#include <sqlite3.h>
#include <stdio.h>

#define APPLICATION_ID 0x53434E53 // "SCNS"
#define BUSY_MS 10000
#define SLICE_BYTES ((size_t)256 << 10)

// docs/storage.md explains each table.
static const char tables[] =
    "CREATE TABLE kept(name TEXT PRIMARY KEY, bytes BLOB);"
    "CREATE TABLE tokens(hash BLOB UNIQUE, user TEXT, role TEXT, scenes TEXT, created INT,"
    " expires INT, revoked INT);"
    "CREATE TABLE scenes(id INTEGER PRIMARY KEY, uid TEXT UNIQUE, name TEXT UNIQUE,"
    " first_name TEXT, origin TEXT, archived INT, floor INT, last_conflict INT);"
    "CREATE TABLE revisions(key INTEGER PRIMARY KEY, time INT, author TEXT, kind TEXT, batch TEXT,"
    " hash BLOB, entities INT, changes INT, undone INT, blob INT, gesture TEXT, recovered_by TEXT,"
    " message TEXT, summary TEXT, notes TEXT, diff BLOB);"
    "CREATE TABLE touches(period INT, entity INT, revision INT, path INT,"
    " PRIMARY KEY(period, entity, revision, path)) WITHOUT ROWID;"
    "CREATE TABLE batches(scene INT, run TEXT, last INT, receipts BLOB, answer TEXT,"
    " UNIQUE(scene, run, last));"
    "CREATE TABLE schemas(key INTEGER PRIMARY KEY, name TEXT, text BLOB);"
    "CREATE TABLE snapshots(key INTEGER PRIMARY KEY, blob INT);"
    "CREATE TABLE parts(key INTEGER PRIMARY KEY, size INT, frame BLOB);"
    "CREATE TABLE loose(blob INTEGER PRIMARY KEY);"
    "CREATE TABLE graves(scene INT, entity BLOB, revision INT, text BLOB,"
    " UNIQUE(scene, entity, revision));"
    "CREATE TABLE conflicts(key INTEGER PRIMARY KEY, scene INT, author TEXT, entity BLOB,"
    " path BLOB, kind INT, revision INT, time INT, current_author TEXT, name BLOB, base BLOB,"
    " current BLOB, incoming BLOB, diff BLOB, UNIQUE(scene, author, entity, path));"
    "CREATE TABLE checkpoints(scene INT, label TEXT, revision INT, author TEXT, time INT,"
    " UNIQUE(scene, label));"
    "CREATE INDEX checkpoints_by_revision ON checkpoints(scene, revision);"
    "CREATE TABLE locks(scene INT, entity BLOB, name BLOB, user TEXT, expires INT,"
    " UNIQUE(scene, entity));"
    "CREATE TABLE digests(key INTEGER PRIMARY KEY, digests BLOB);";

typedef struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
} statement;

struct scn_db {
    sqlite3 *handle;
    SCN_VECTOR(statement) statements;
    scn_error failure;
    size_t spent;
};

static bool check(scn_db *db, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) {
        return true;
    }
    if (scn_db_failed(db)) {
        return false;
    }
    const char *remedy = "check the server's disk, and try again";
    if (code == SQLITE_FULL) {
        remedy = "make room on the server's disk, and try again";
    } else if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        remedy = "restore it from a backup";
    }
    return scn_fail(&db->failure, SCN_STORAGE, "the server's store failed (%s); %s",
                    db->handle ? sqlite3_errmsg(db->handle) : sqlite3_errstr(code), remedy);
}

static void execute(scn_db *db, const char *sql) {
    if (!scn_db_failed(db)) {
        check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
    }
}

static bool is_blank(scn_db *db) {
    return scn_db_number(db, "SELECT count(*) FROM sqlite_master", NULL) == 0;
}

static bool check_format(scn_db *db, const char *path, bool *blank, scn_error *error) {
    scn_db_begin_read(db);
    *blank = is_blank(db);
    int64_t application = scn_db_number(db, "PRAGMA application_id", NULL);
    int64_t format = scn_db_number(db, "PRAGMA user_version", NULL);
    bool foreign = sqlite3_errcode(db->handle) == SQLITE_NOTADB;
    if (!scn_db_end(db, error) && !foreign) {
        return scn_error_context(error, "%s", path);
    }
    if (foreign || (!*blank && application != APPLICATION_ID)) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is not a scenesync store or backup", path);
    }
    if (format > SCN_STORE_FORMAT) {
        return scn_fail(error, SCN_VERSION,
                        "%s has store format %lld, and scenesyncd " SCN_VERSION_TEXT
                        " knows only format %d; run a newer scenesyncd",
                        path, (long long)format, SCN_STORE_FORMAT);
    }
    return true;
}

static bool prepare_to_write(scn_db *db, bool blank, scn_error *error) {
    execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                "PRAGMA journal_size_limit = 16777216");
    if (blank) {
        scn_db_begin_write(db);
    }
    // Asked again, since another process may have made the tables meanwhile.
    if (blank && is_blank(db)) {
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, SCN_STORE_FORMAT);
        execute(db, tables);
        execute(db, stamp);
    }
    return scn_db_end(db, error);
}

static bool attach(scn_db *db, const scn_store_options *options, scn_db_mode mode,
                   scn_error *error) {
    int flags = SQLITE_OPEN_NOMUTEX | (mode == SCN_DB_CREATE ? SQLITE_OPEN_CREATE : 0) |
                (mode == SCN_DB_BACKUP ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
    int code = sqlite3_open_v2(options->path, &db->handle, flags, options->vfs);
    if (code != SQLITE_OK) {
        return scn_fail(error, SCN_STORAGE, "cannot open %s (%s); check its path and permissions",
                        options->path, sqlite3_errstr(code));
    }
    sqlite3_busy_timeout(db->handle, BUSY_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    bool blank = false;
    if (!check_format(db, options->path, &blank, error)) {
        return false;
    }
    // A container's root may be read-only, so nothing goes to a temporary folder.
    execute(db, "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF");
    if (mode == SCN_DB_CREATE) {
        return prepare_to_write(db, blank, error) || scn_error_context(error, "%s", options->path);
    }
    execute(db, "PRAGMA cache_size = -512");
    return !blank || scn_fail(error, SCN_BAD_INPUT,
                              "%s is empty, and not a scenesync store or backup", options->path);
}

scn_db *scn_db_open(const scn_store_options *options, scn_db_mode mode, scn_error *error) {
    scn_db *db = scn_alloc(sizeof *db);
    if (!attach(db, options, mode, error)) {
        scn_db_close(db);
        return NULL;
    }
    return db;
}

void scn_db_close(scn_db *db) {
    if (!db) {
        return;
    }
    for (size_t i = 0; i < db->statements.count; i++) {
        sqlite3_finalize(db->statements.items[i].prepared);
    }
    sqlite3_close(db->handle);
    free(db->statements.items);
    free(db);
}

sqlite3 *scn_db_handle(scn_db *db) {
    return db->handle;
}

void scn_db_begin_read(scn_db *db) {
    scn_db_run(db, "BEGIN", NULL);
}

void scn_db_begin_write(scn_db *db) {
    db->spent = 0;
    scn_db_run(db, "BEGIN IMMEDIATE", NULL);
}

bool scn_db_end(scn_db *db, scn_error *error) {
    // A statement left halfway would pin the write-ahead log.
    for (size_t i = 0; i < db->statements.count; i++) {
        sqlite3_reset(db->statements.items[i].prepared);
    }
    if (!sqlite3_get_autocommit(db->handle)) {
        scn_db_run(db, "COMMIT", NULL);
    }
    if (!scn_db_failed(db)) {
        return true;
    }
    if (!sqlite3_get_autocommit(db->handle)) {
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    }
    scn_fail(error, db->failure.status, "%s", db->failure.message);
    db->failure.status = SCN_OK;
    return false;
}

bool scn_db_failed(const scn_db *db) {
    return db->failure.status != SCN_OK;
}

bool scn_db_damaged(scn_db *db, const char *format, ...) {
    if (!scn_db_failed(db)) {
        scn_buf cause = {0};
        va_list arguments;
        va_start(arguments, format);
        scn_buf_vformat(&cause, format, arguments);
        va_end(arguments);
        scn_fail(&db->failure, SCN_STORAGE,
                 "the server's store is damaged (%s); restore it from a backup", cause.ptr);
        scn_buf_free(&cause);
    }
    return false;
}

void scn_db_free_log(scn_db *db) {
    sqlite3_busy_timeout(db->handle, 0);
    sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    sqlite3_busy_timeout(db->handle, BUSY_MS);
}

void scn_db_probe(scn_db *db, bool large) {
    scn_db_run(db, "DELETE FROM kept WHERE name = 'probe'", NULL);
    scn_db_run(db, "INSERT INTO kept VALUES('probe', randomblob(?))",
               SCN_VALUES(SCN_INT(large ? SLICE_BYTES : 16)));
}

int64_t scn_db_bytes(scn_db *db) {
    return scn_db_number(db, "PRAGMA page_count", NULL) *
           scn_db_number(db, "PRAGMA page_size", NULL);
}

bool scn_db_spend(scn_db *db, size_t bytes) {
    if (db->spent >= SLICE_BYTES || scn_db_failed(db)) {
        return false;
    }
    db->spent += bytes;
    return true;
}

static sqlite3_stmt *prepare(scn_db *db, const char *sql) {
    for (size_t i = 0; i < db->statements.count; i++) {
        if (db->statements.items[i].sql == sql) {
            sqlite3_reset(db->statements.items[i].prepared);
            return db->statements.items[i].prepared;
        }
    }
    sqlite3_stmt *prepared = NULL;
    int code = sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, NULL);
    if (check(db, code)) {
        SCN_PUSH(db->statements, (statement){sql, prepared});
    }
    return prepared;
}

static int bind_value(sqlite3_stmt *rows, int place, const scn_value *value) {
    // SQLite would take a null pointer for NULL.
    const char *bytes = value->bytes.ptr ? value->bytes.ptr : "";
    switch (value->kind) {
    case SCN_VALUE_TEXT:
        return sqlite3_bind_text64(rows, place, bytes, value->bytes.len, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SCN_VALUE_BLOB:
        return sqlite3_bind_blob64(rows, place, bytes, value->bytes.len, SQLITE_STATIC);
    default:
        return sqlite3_bind_int64(rows, place, value->number);
    }
}

scn_rows *scn_db_query(scn_db *db, const char *sql, const scn_value *values) {
    sqlite3_stmt *rows = scn_db_failed(db) ? NULL : prepare(db, sql);
    for (int i = 0; rows && values && values[i].kind != SCN_VALUE_END; i++) {
        check(db, bind_value(rows, i + 1, &values[i]));
    }
    return rows;
}

bool scn_db_next(scn_db *db, scn_rows *rows) {
    if (scn_db_failed(db)) {
        return false;
    }
    int code = sqlite3_step(rows);
    check(db, code);
    return code == SQLITE_ROW;
}

int64_t scn_db_run(scn_db *db, const char *sql, const scn_value *values) {
    scn_db_next(db, scn_db_query(db, sql, values));
    return scn_db_failed(db) ? 0 : sqlite3_changes(db->handle);
}

int64_t scn_db_number(scn_db *db, const char *sql, const scn_value *values) {
    scn_rows *rows = scn_db_query(db, sql, values);
    int64_t number = scn_db_next(db, rows) ? scn_column_int(rows, 0) : 0;
    sqlite3_reset(rows);
    return number;
}

int64_t scn_column_int(scn_rows *rows, int column) {
    return sqlite3_column_int64(rows, column);
}

scn_str scn_column_str(scn_rows *rows, int column) {
    const char *bytes = sqlite3_column_blob(rows, column);
    return (scn_str){bytes, (size_t)sqlite3_column_bytes(rows, column)};
}
