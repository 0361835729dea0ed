// One connection to the store, used by one thread at a time. The first failure in a transaction
// sticks: later statements do nothing and find no rows, and scn_db_end reports it.
#ifndef SCN_STORE_DB_H
#define SCN_STORE_DB_H

#include "server/store/store.h"

typedef struct scn_db scn_db;
typedef struct sqlite3_stmt scn_rows;

typedef enum scn_db_mode {
    SCN_DB_CREATE,   // writes, and makes the store if there is none
    SCN_DB_EXISTING, // reads a store
    SCN_DB_BACKUP,   // reads a file that must not be touched
} scn_db_mode;

scn_db *scn_db_open(const scn_store_options *options, scn_db_mode mode, scn_error *error);
void scn_db_close(scn_db *db); // NULL is allowed
struct sqlite3 *scn_db_handle(scn_db *db);

void scn_db_begin_read(scn_db *db);
void scn_db_begin_write(scn_db *db);
// Commits, which for a write means that it is on disk, or else rolls back.
bool scn_db_end(scn_db *db, scn_error *error);
bool scn_db_failed(const scn_db *db);
// Fails the transaction because what was read makes no sense. Returns false.
bool scn_db_damaged(scn_db *db, const char *format, ...) SCN_PRINTF(2, 3);
// Moves the write-ahead log into the database and gives its room back, as far as that can be done.
void scn_db_free_log(scn_db *db);
// Writes something of no meaning, to learn whether the disk takes it.
void scn_db_probe(scn_db *db, bool large);
int64_t scn_db_bytes(scn_db *db);

// Large writes are spread over transactions, so that none holds up the small writes beside it.
// False once this transaction has had its share; otherwise counts `bytes` against it.
bool scn_db_spend(scn_db *db, size_t bytes);

typedef struct scn_value {
    enum {
        SCN_VALUE_END,
        SCN_VALUE_INT,
        SCN_VALUE_TEXT,
        SCN_VALUE_BLOB,
    } kind;
    int64_t number;
    scn_str bytes;
} scn_value;

#define SCN_INT(value) ((scn_value){.kind = SCN_VALUE_INT, .number = (int64_t)(value)})
#define SCN_TEXT(value) ((scn_value){.kind = SCN_VALUE_TEXT, .bytes = (value)})
#define SCN_BLOB(value) ((scn_value){.kind = SCN_VALUE_BLOB, .bytes = (value)})
#define SCN_VALUES(...) ((const scn_value[]){__VA_ARGS__, {.kind = SCN_VALUE_END}})

// `sql` is a literal: its statement is prepared once and found again by its address. `values` may
// be NULL, and their bytes must outlive the rows.
scn_rows *scn_db_query(scn_db *db, const char *sql, const scn_value *values);
bool scn_db_next(scn_db *db, scn_rows *rows);
// Returns how many rows it changed.
int64_t scn_db_run(scn_db *db, const char *sql, const scn_value *values);
// The first column of the first row; 0 when there is none.
int64_t scn_db_number(scn_db *db, const char *sql, const scn_value *values);

int64_t scn_column_int(scn_rows *rows, int column);
scn_str scn_column_str(scn_rows *rows, int column); // until the next row

#endif
