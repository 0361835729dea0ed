// One connection to an SQLite database, used by one thread at a time. Whoever opens it owns it, and
// words its failures.
//
// The first failure in a transaction sticks: later statements do nothing and find no rows, and
// scn_db_end reports it and rolls back. So a run of statements needs one check, at its end:
//
//     scn_db_begin_write(db);
//     scn_db_run(db, "DELETE FROM locks WHERE user = ?", SCN_VALUES(SCN_TEXT(user)));
//     scn_db_run(db, "UPDATE tokens SET revoked = 1 WHERE user = ?", SCN_VALUES(SCN_TEXT(user)));
//     return scn_db_end(db, error);
#ifndef SCN_SYSTEM_DB_H
#define SCN_SYSTEM_DB_H

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct scn_db scn_db;
typedef struct sqlite3_stmt scn_rows;

typedef enum scn_db_mode {
    SCN_DB_CREATE,    // makes the file if there is none
    SCN_DB_EXISTING,  // reads and writes a file that is there
    SCN_DB_READ_ONLY, // reads a file that must not be touched
} scn_db_mode;

typedef enum scn_db_fault {
    SCN_DB_NO_FAULT,
    SCN_DB_CANNOT_OPEN,
    SCN_DB_FULL,
    SCN_DB_BUSY, // another connection kept its lock for longer than `busy_ms`
    SCN_DB_CORRUPT,
    SCN_DB_NOT_A_DATABASE,
    SCN_DB_DAMAGED, // sound to SQLite, but what it holds makes no sense: see scn_db_damaged
    SCN_DB_OTHER,
} scn_db_fault;

typedef struct scn_db_options {
    const char *path;
    const char *vfs; // the name of an SQLite VFS; NULL for the system's
    scn_db_mode mode;
    int busy_ms; // how long to wait for another connection's transaction
    // Fills `error` with the status and the remedy that suit this database's users.
    void (*explain)(scn_error *error, const char *path, scn_db_fault fault, const char *cause);
} scn_db_options;

// Reads and writes nothing yet, so a file that is then refused is left as it was.
scn_db *scn_db_open(const scn_db_options *options, scn_error *error);
void scn_db_close(scn_db *db); // NULL is allowed
const char *scn_db_path(const scn_db *db);
struct sqlite3 *scn_db_handle(scn_db *db);
// Turns on the write-ahead log, and has every commit synced. Every connection that writes calls it
// once, outside a transaction.
bool scn_db_make_durable(scn_db *db, scn_error *error);

// Every beginning has its end, even one that failed. Transactions nest: only the outermost reaches
// the disk, and only its beginning forgets an earlier failure. A write cannot nest in a read.
void scn_db_begin_read(scn_db *db);
void scn_db_begin_write(scn_db *db);
// A write that others can read once it ends, but that is on disk only after a scn_db_sync_log.
void scn_db_begin_unsynced(scn_db *db);
// Commits, which for a write means that it is on disk, or else rolls back.
bool scn_db_end(scn_db *db, scn_error *error);
bool scn_db_in_transaction(const scn_db *db);

bool scn_db_failed(const scn_db *db);
scn_db_fault scn_db_fault_of(const scn_db *db);
// False, with the first failure, when there was one.
bool scn_db_check(const scn_db *db, scn_error *error);
// Both fail the transaction, and any round it, and return false: for a reason of the caller's, or
// because what was read makes no sense.
bool scn_db_fail(scn_db *db, const scn_error *cause);
bool scn_db_damaged(scn_db *db, const char *format, ...) SCN_PRINTF(2, 3);
// Lets the transaction go on after scn_db_damaged, for a caller that can do without what it read.
void scn_db_forgive_damage(scn_db *db);

// A statement's parameters. The compiler checks each one's type, and the statement asserts that it
// was given as many as it has.
typedef struct scn_db_value {
    enum {
        SCN_DB_END,
        SCN_DB_NULL,
        SCN_DB_INT,
        SCN_DB_TEXT,
        SCN_DB_BLOB,
    } kind;
    int64_t number;
    scn_str bytes;
} scn_db_value;

static inline scn_db_value scn_db_text(scn_str text) {
    return (scn_db_value){.kind = SCN_DB_TEXT, .bytes = text};
}

static inline scn_db_value scn_db_blob(scn_str bytes) {
    return (scn_db_value){.kind = SCN_DB_BLOB, .bytes = bytes};
}

static inline scn_db_value scn_db_string(const char *text) {
    return (scn_db_value){.kind = text ? SCN_DB_TEXT : SCN_DB_NULL, .bytes = scn_str_of(text)};
}

// `| 0` compiles for integers only, where a cast would take a pointer or a double too.
#define SCN_INT(integer) ((scn_db_value){.kind = SCN_DB_INT, .number = (int64_t)((integer) | 0)})
#define SCN_TEXT(str) scn_db_text(str)
#define SCN_BLOB(str) scn_db_blob(str)
#define SCN_STRING(text) scn_db_string(text) // a C string; NULL is SQL's NULL
#define SCN_VALUES(...) ((const scn_db_value[]){__VA_ARGS__, {.kind = SCN_DB_END}})

// `sql` is a literal: its statement is prepared once and found again by its address, so running it
// again ends its earlier rows. `values` may be NULL, and their bytes must outlive the rows.
scn_rows *scn_db_query(scn_db *db, const char *sql, const scn_db_value *values);
bool scn_db_next(scn_db *db, scn_rows *rows);
// Leaves rows early. The outermost scn_db_end does this for all.
void scn_db_stop(scn_rows *rows);
// Returns how many rows it changed.
int64_t scn_db_run(scn_db *db, const char *sql, const scn_db_value *values);
// For an INSERT that ends with one row of `?`s, and may run many times in a transaction. Rows are
// copied and go in several at a time, but always before any other statement starts. Write OR FAIL
// or OR IGNORE, which spare SQLite a journal for the statement.
void scn_db_insert(scn_db *db, const char *sql, const scn_db_value *values);
// The first column of the first row; 0 when there is none.
int64_t scn_db_number(scn_db *db, const char *sql, const scn_db_value *values);
// Several statements with no parameters. This `sql` need not be a literal.
void scn_db_script(scn_db *db, const char *sql);
int64_t scn_db_last_id(const scn_db *db);

// Columns count from 0, and last until the next row. SQL's NULL gives 0, empty and NULL.
int64_t scn_column_int(scn_rows *rows, int column);
scn_str scn_column_str(scn_rows *rows, int column);
const char *scn_column_string(scn_rows *rows, int column);

// Large writes are spread over transactions, so that none holds up the small writes beside it.
// False once this transaction has had its share; otherwise counts `bytes` against it.
#define SCN_DB_SHARE_BYTES ((size_t)256 << 10)
bool scn_db_spend(scn_db *db, size_t bytes);

int64_t scn_db_bytes(scn_db *db);
// Whether another connection has committed since this was last asked.
bool scn_db_changed_elsewhere(scn_db *db);

// From now on this connection's commits leave the write-ahead log to grow.
void scn_db_keep_log(scn_db *db);
// For such a connection, the log's length after its last transaction; 0 if that added nothing.
int64_t scn_db_log_pages(const scn_db *db);
// Copies into the database as much of the log as readers and the disk's room allow. The connection
// must be durable.
bool scn_db_copy_log(scn_db *db, scn_error *error);
// Sync the log or the database, whichever connection wrote to it.
bool scn_db_sync_log(scn_db *db, scn_error *error);
bool scn_db_sync_file(scn_db *db, scn_error *error);
// Those three fail only when a sync does. The system may then have dropped what it could not write,
// so call this on the connection that closes last: the next to open then checks the log afresh.
void scn_db_distrust_log(scn_db *db);
// Moves the write-ahead log into the database and gives its room back, as far as that can be done
// without waiting.
void scn_db_free_log(scn_db *db);

#endif
