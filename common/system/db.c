#include "common/system/db.h"

#include <assert.h>
#include <sqlite3.h>

#define JOURNAL_RETRY_MS 10
#define ROWS_AT_ONCE 16
#define KEPT_ROW_BYTES 4096

typedef struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
} statement;

// Rows that wait to be inserted by one statement.
typedef struct insertion {
    const char *one;
    char *many;
    size_t columns;
    SCN_VECTOR(scn_db_value) values;
    scn_arena bytes;
} insertion;

struct scn_db {
    sqlite3 *handle;
    char *path;
    int busy_ms;
    void (*explain)(scn_error *error, const char *path, scn_db_fault fault, const char *cause);
    SCN_VECTOR(statement) statements;
    SCN_VECTOR(insertion) insertions;
    int depth;     // of transactions
    bool writing;  // in the outermost of them
    bool unsynced; // SQLite has been told not to sync commits
    scn_db_fault fault;
    scn_error failure;
    size_t spent;
    int log_pages;
    int64_t data_version;
};

static bool fail_with(scn_db *db, scn_db_fault fault, const char *cause) {
    if (!scn_db_failed(db)) {
        db->fault = fault;
        db->explain(&db->failure, db->path, fault, cause);
    }
    return false;
}

static scn_db_fault fault_for(int code) {
    switch (code & 0xff) {
    case SQLITE_FULL:
        return SCN_DB_FULL;
    case SQLITE_BUSY:
        return SCN_DB_BUSY;
    case SQLITE_CORRUPT:
        return SCN_DB_CORRUPT;
    case SQLITE_NOTADB:
        return SCN_DB_NOT_A_DATABASE;
    default:
        return SCN_DB_OTHER;
    }
}

static bool check(scn_db *db, int code) {
    return code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE ||
           fail_with(db, fault_for(code), sqlite3_errmsg(db->handle));
}

scn_db *scn_db_open(const scn_db_options *options, scn_error *error) {
    static const int flags[] = {
        [SCN_DB_CREATE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
        [SCN_DB_EXISTING] = SQLITE_OPEN_READWRITE,
        [SCN_DB_READ_ONLY] = SQLITE_OPEN_READONLY,
    };
    scn_db *db = scn_alloc(sizeof *db);
    db->path = scn_strdup(options->path);
    db->busy_ms = options->busy_ms;
    db->explain = options->explain;
    int code = sqlite3_open_v2(db->path, &db->handle, flags[options->mode] | SQLITE_OPEN_NOMUTEX,
                               options->vfs);
    if (code != SQLITE_OK) {
        fail_with(db, SCN_DB_CANNOT_OPEN, sqlite3_errstr(code));
        scn_db_check(db, error);
        scn_db_close(db);
        return NULL;
    }
    sqlite3_busy_timeout(db->handle, db->busy_ms);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return db;
}

void scn_db_close(scn_db *db) {
    if (!db) {
        return;
    }
    for (size_t i = 0; i < db->statements.count; i++) {
        sqlite3_finalize(db->statements.items[i].prepared);
    }
    for (size_t i = 0; i < db->insertions.count; i++) {
        free(db->insertions.items[i].many);
        free(db->insertions.items[i].values.items);
        scn_arena_free(&db->insertions.items[i].bytes);
    }
    sqlite3_close(db->handle);
    free(db->insertions.items);
    free(db->statements.items);
    free(db->path);
    free(db);
}

const char *scn_db_path(const scn_db *db) {
    return db->path;
}

sqlite3 *scn_db_handle(scn_db *db) {
    return db->handle;
}

bool scn_db_make_durable(scn_db *db, scn_error *error) {
    assert(db->depth == 0);
    scn_db_script(db, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
    // SQLite does not wait for its turn to change the journal's mode, as it does for other locks.
    for (int waited = 0; !scn_db_failed(db); waited += JOURNAL_RETRY_MS) {
        int code = sqlite3_exec(db->handle, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (code != SQLITE_BUSY || waited >= db->busy_ms) {
            check(db, code);
            break;
        }
        sqlite3_sleep(JOURNAL_RETRY_MS);
    }
    return scn_db_check(db, error);
}

static void begin(scn_db *db, bool writing, bool unsynced) {
    if (db->depth++ > 0) {
        assert(db->writing || !writing);
        return;
    }
    db->writing = writing;
    db->fault = SCN_DB_NO_FAULT;
    db->spent = 0;
    db->log_pages = 0;
    if (unsynced != db->unsynced) {
        scn_db_script(db, unsynced ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL");
        db->unsynced = scn_db_failed(db) ? db->unsynced : unsynced;
    }
    scn_db_run(db, writing ? "BEGIN IMMEDIATE" : "BEGIN", NULL);
}

void scn_db_begin_read(scn_db *db) {
    begin(db, false, false);
}

void scn_db_begin_write(scn_db *db) {
    begin(db, true, false);
}

void scn_db_begin_unsynced(scn_db *db) {
    begin(db, true, true);
}

bool scn_db_end(scn_db *db, scn_error *error) {
    assert(db->depth > 0);
    if (--db->depth == 0) {
        // A statement left halfway would pin the write-ahead log.
        for (size_t i = 0; i < db->statements.count; i++) {
            sqlite3_reset(db->statements.items[i].prepared);
        }
        scn_db_run(db, "COMMIT", NULL);
        if (!sqlite3_get_autocommit(db->handle)) {
            sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
        }
    }
    return scn_db_check(db, error);
}

bool scn_db_in_transaction(const scn_db *db) {
    return db->depth > 0;
}

bool scn_db_failed(const scn_db *db) {
    return db->fault != SCN_DB_NO_FAULT;
}

scn_db_fault scn_db_fault_of(const scn_db *db) {
    return db->fault;
}

bool scn_db_check(const scn_db *db, scn_error *error) {
    if (scn_db_failed(db) && error) {
        *error = db->failure;
    }
    return !scn_db_failed(db);
}

bool scn_db_fail(scn_db *db, const scn_error *cause) {
    assert(cause->status != SCN_OK);
    if (!scn_db_failed(db)) {
        db->fault = SCN_DB_OTHER;
        db->failure = *cause;
    }
    return false;
}

bool scn_db_damaged(scn_db *db, const char *format, ...) {
    scn_buf cause = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&cause, format, arguments);
    va_end(arguments);
    fail_with(db, SCN_DB_DAMAGED, cause.ptr);
    scn_buf_free(&cause);
    return false;
}

void scn_db_forgive_damage(scn_db *db) {
    if (db->fault == SCN_DB_DAMAGED) {
        db->fault = SCN_DB_NO_FAULT;
    }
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

static int bind_value(sqlite3_stmt *rows, int index, const scn_db_value *value) {
    // SQLite would take a null pointer for NULL.
    const char *bytes = value->bytes.ptr ? value->bytes.ptr : "";
    switch (value->kind) {
    case SCN_DB_INT:
        return sqlite3_bind_int64(rows, index, value->number);
    case SCN_DB_TEXT:
        return sqlite3_bind_text64(rows, index, bytes, value->bytes.len, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SCN_DB_BLOB:
        return sqlite3_bind_blob64(rows, index, bytes, value->bytes.len, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(rows, index);
    }
}

static scn_rows *bind_values(scn_db *db, const char *sql, const scn_db_value *values,
                             size_t count) {
    sqlite3_stmt *rows = scn_db_failed(db) ? NULL : prepare(db, sql);
    assert(!rows || (int)count == sqlite3_bind_parameter_count(rows));
    for (size_t i = 0; rows && i < count; i++) {
        check(db, bind_value(rows, (int)i + 1, &values[i]));
    }
    return rows;
}

static size_t count_values(const scn_db_value *values) {
    size_t count = 0;
    while (values && values[count].kind != SCN_DB_END) {
        count++;
    }
    return count;
}

static void insert_rows(scn_db *db, insertion *rows) {
    bool full = rows->values.count == ROWS_AT_ONCE * rows->columns;
    size_t step = full ? rows->values.count : rows->columns;
    for (size_t at = 0; at < rows->values.count; at += step) {
        scn_db_next(db,
                    bind_values(db, full ? rows->many : rows->one, rows->values.items + at, step));
    }
    rows->values.count = 0;
    scn_arena_reset(&rows->bytes);
}

static void insert_waiting_rows(scn_db *db) {
    for (size_t i = 0; i < db->insertions.count; i++) {
        insert_rows(db, &db->insertions.items[i]);
    }
}

static insertion *insertion_for(scn_db *db, const char *sql) {
    for (size_t i = 0; i < db->insertions.count; i++) {
        if (db->insertions.items[i].one == sql) {
            return &db->insertions.items[i];
        }
    }
    scn_buf many = {0};
    scn_buf_add_text(&many, sql);
    for (int row = 1; row < ROWS_AT_ONCE; row++) {
        scn_buf_format(&many, ", %s", strrchr(sql, '('));
    }
    SCN_PUSH(db->insertions, (insertion){.one = sql, .many = many.ptr});
    return &db->insertions.items[db->insertions.count - 1];
}

void scn_db_insert(scn_db *db, const char *sql, const scn_db_value *values) {
    assert(db->depth > 0);
    insertion *rows = insertion_for(db, sql);
    bool borrows = false;
    rows->columns = count_values(values);
    for (size_t i = 0; i < rows->columns; i++) {
        scn_db_value value = values[i];
        if (value.bytes.len > KEPT_ROW_BYTES) {
            borrows = true;
        } else if (value.bytes.len > 0) {
            value.bytes.ptr = scn_arena_copy(&rows->bytes, value.bytes.ptr, value.bytes.len);
        }
        SCN_PUSH(rows->values, value);
    }
    if (borrows || rows->values.count == ROWS_AT_ONCE * rows->columns) {
        insert_rows(db, rows);
    }
}

scn_rows *scn_db_query(scn_db *db, const char *sql, const scn_db_value *values) {
    insert_waiting_rows(db);
    return bind_values(db, sql, values, count_values(values));
}

bool scn_db_next(scn_db *db, scn_rows *rows) {
    if (!scn_db_failed(db)) {
        int code = sqlite3_step(rows);
        if (code == SQLITE_ROW) {
            return true;
        }
        check(db, code);
    }
    scn_db_stop(rows);
    return false;
}

void scn_db_stop(scn_rows *rows) {
    sqlite3_reset(rows);
}

int64_t scn_db_run(scn_db *db, const char *sql, const scn_db_value *values) {
    scn_rows *rows = scn_db_query(db, sql, values);
    while (scn_db_next(db, rows)) {
    }
    return scn_db_failed(db) ? 0 : sqlite3_changes(db->handle);
}

int64_t scn_db_number(scn_db *db, const char *sql, const scn_db_value *values) {
    scn_rows *rows = scn_db_query(db, sql, values);
    int64_t number = scn_db_next(db, rows) ? scn_column_int(rows, 0) : 0;
    scn_db_stop(rows);
    return number;
}

void scn_db_script(scn_db *db, const char *sql) {
    insert_waiting_rows(db);
    if (!scn_db_failed(db)) {
        check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
    }
}

int64_t scn_db_last_id(const scn_db *db) {
    return sqlite3_last_insert_rowid(db->handle);
}

int64_t scn_column_int(scn_rows *rows, int column) {
    assert(column < sqlite3_data_count(rows));
    return sqlite3_column_int64(rows, column);
}

scn_str scn_column_str(scn_rows *rows, int column) {
    assert(column < sqlite3_data_count(rows));
    const char *bytes = sqlite3_column_blob(rows, column);
    return (scn_str){bytes, (size_t)sqlite3_column_bytes(rows, column)};
}

const char *scn_column_string(scn_rows *rows, int column) {
    assert(column < sqlite3_data_count(rows));
    return (const char *)sqlite3_column_text(rows, column);
}

bool scn_db_spend(scn_db *db, size_t bytes) {
    if (db->spent >= SCN_DB_SHARE_BYTES || scn_db_failed(db)) {
        return false;
    }
    db->spent += bytes;
    return true;
}

int64_t scn_db_bytes(scn_db *db) {
    return scn_db_number(db, "PRAGMA page_count", NULL) *
           scn_db_number(db, "PRAGMA page_size", NULL);
}

bool scn_db_changed_elsewhere(scn_db *db) {
    int64_t before = db->data_version;
    db->data_version = scn_db_number(db, "PRAGMA data_version", NULL);
    return db->data_version != before;
}

static int count_log_pages(void *db, sqlite3 *handle, const char *name, int pages) {
    (void)handle, (void)name;
    ((scn_db *)db)->log_pages = pages;
    return SQLITE_OK;
}

void scn_db_keep_log(scn_db *db) {
    sqlite3_wal_hook(db->handle, count_log_pages, db);
}

int64_t scn_db_log_pages(const scn_db *db) {
    return db->log_pages;
}

static bool fail_to_sync(const scn_db *db, scn_error *error) {
    db->explain(error, db->path, SCN_DB_OTHER, "the disk could not sync it");
    return false;
}

bool scn_db_copy_log(scn_db *db, scn_error *error) {
    assert(db->depth == 0);
    return sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL) ==
               SQLITE_OK ||
           sqlite3_extended_errcode(db->handle) != SQLITE_IOERR_FSYNC || fail_to_sync(db, error);
}

static bool sync_through_sqlite(scn_db *db, int which, scn_error *error) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(db->handle, "main", which, (void *)&file);
    return (file && file->pMethods && file->pMethods->xSync(file, SQLITE_SYNC_FULL) == SQLITE_OK) ||
           fail_to_sync(db, error);
}

bool scn_db_sync_log(scn_db *db, scn_error *error) {
    return sync_through_sqlite(db, SQLITE_FCNTL_JOURNAL_POINTER, error);
}

bool scn_db_sync_file(scn_db *db, scn_error *error) {
    return sync_through_sqlite(db, SQLITE_FCNTL_FILE_POINTER, error);
}

void scn_db_distrust_log(scn_db *db) {
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void scn_db_free_log(scn_db *db) {
    sqlite3_busy_timeout(db->handle, 0);
    sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    sqlite3_busy_timeout(db->handle, db->busy_ms);
}
