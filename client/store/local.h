// The SQLite database of one replica. Whoever uses the replica may keep tables of its own here, and
// change them in the replica's transactions. It never holds a token. One thread uses it at a time;
// several processes may take turns.
//
// The first failure in a transaction sticks: later queries do nothing, and the commit reports it
// and rolls back. So a run of queries needs one check, at its end.
#ifndef SCN_STORE_LOCAL_H
#define SCN_STORE_LOCAL_H

#include "common/base/error.h"
#include "common/base/text.h"

// Covers every table in the file, whoever owns it.
#define SCN_LOCAL_FORMAT 1

typedef struct scn_local scn_local;
typedef struct scn_local_query scn_local_query;

// Creates the file if need be; its folder must exist. `vfs` names a SQLite VFS, or is NULL. A newer
// format is refused with SCN_VERSION.
scn_local *scn_local_open(const char *path, const char *vfs, scn_error *error);
void scn_local_close(scn_local *local); // NULL is allowed
const char *scn_local_path(const scn_local *local);

// Transactions nest, and only the outermost commit reaches the disk. Beside a replica, call
// scn_replica_begin and its kin instead. Beginning waits for another process's transaction to end.
bool scn_local_begin(scn_local *local, scn_error *error);
// Ends the transaction either way.
bool scn_local_commit(scn_local *local, scn_error *error);
// Ends the transaction, and dooms any that encloses it.
void scn_local_roll_back(scn_local *local);
bool scn_local_in_transaction(const scn_local *local);
// False, with the first failure, when the transaction is doomed.
bool scn_local_check(const scn_local *local, scn_error *error);
// Dooms the transaction for a reason of the caller's.
void scn_local_doom(scn_local *local, const scn_error *cause);
// Whether another process has committed since this was last asked.
bool scn_local_changed_elsewhere(scn_local *local);

// Every query belongs in a transaction. `sql` is a literal, and is compiled once. `types` has a
// letter for each `?`: i for int64_t (cast it), t for a C string or NULL, b for a scn_str of bytes.
// The arguments must outlive the query.
void scn_local_script(scn_local *local, const char *sql); // several statements, with no arguments
void scn_local_run(scn_local *local, const char *sql, const char *types, ...);
// The first column of the first row; 0 when there is none.
int64_t scn_local_number(scn_local *local, const char *sql, const char *types, ...);
int64_t scn_local_last_id(const scn_local *local);

// Step with scn_local_next until it is false, or leave early with scn_local_stop.
scn_local_query *scn_local_select(scn_local *local, const char *sql, const char *types, ...);
bool scn_local_next(scn_local_query *query);
void scn_local_stop(scn_local_query *query);
// Columns count from 0, and are valid until the next step. SQL's NULL gives 0, empty and NULL.
int64_t scn_local_int(scn_local_query *query, int column);
scn_str scn_local_bytes(scn_local_query *query, int column);
const char *scn_local_text(scn_local_query *query, int column);

// Named bytes of any size, such as a whole scene, kept compressed.
void scn_local_put_file(scn_local *local, const char *name, scn_str bytes);
// Appends to `out`; false when there is no such file, or on a failure.
bool scn_local_get_file(scn_local *local, const char *name, scn_buf *out);
void scn_local_remove_file(scn_local *local, const char *name);

#endif
