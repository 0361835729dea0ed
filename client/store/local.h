// A client's SQLite database, which holds any number of replicas, each under a key. It never holds
// a token. One thread uses it at a time; several processes may take turns.
//
// Whoever uses a replica may keep tables of its own here, and change them in the replica's
// transactions. A table with rows for each replica holds the key in a column called `replica`,
// which is how erasing and importing find them.
#ifndef SCN_STORE_LOCAL_H
#define SCN_STORE_LOCAL_H

#include "common/scene/scene.h"
#include "common/system/migrate.h"

// The key of the replica in a store that holds only one.
#define SCN_LOCAL_FIRST_KEY 1

typedef struct scn_local scn_local;

// Creates or migrates the file if need be; its folder must exist. `vfs` names a SQLite VFS, or is
// NULL. A newer format is refused with SCN_VERSION.
scn_local *scn_local_open(const char *path, const char *vfs, scn_error *error);
void scn_local_close(scn_local *local); // NULL is allowed
const char *scn_local_path(const scn_local *local);
// For statements, which belong between scn_local_begin and its end.
scn_db *scn_local_db(const scn_local *local);
// Brings the tables of `owner` up to date, as scn_db_migrate does the store's own. Call it outside
// any transaction. Tables that have been through more steps are refused with SCN_VERSION.
bool scn_local_migrate(scn_local *local, const char *owner, const scn_migration *steps,
                       size_t count, scn_error *error);

// As scn_schema_read. The last one is remembered, since a project's scenes mostly share theirs.
scn_schema *scn_local_read_schema(scn_local *local, scn_str text, scn_error *error);

// Transactions nest, with those of the store's replicas too, and only the outermost commit reaches
// the disk. Beginning waits for another process's transaction; if it fails, there is none to end.
bool scn_local_begin(scn_local *local, scn_error *error);
// Ends the transaction either way.
bool scn_local_commit(scn_local *local, scn_error *error);
// Ends the transaction, and fails any that encloses it.
void scn_local_roll_back(scn_local *local);
// Grows when a transaction begins and finds that another process has committed since the last.
int64_t scn_local_generation(const scn_local *local);

// For whoever keeps a copy of rows in memory: `on_end` is called once, after the outermost
// transaction has ended, and may begin another.
typedef void scn_local_end_fn(void *context, bool stored);
void scn_local_enlist(scn_local *local, scn_local_end_fn *on_end, void *context);
void scn_local_delist(scn_local *local, const void *context);

// All that follows belongs in a transaction, which its failures fail.

// A positive key that no replica of this store has ever had.
int64_t scn_local_new_key(scn_local *local);
// Deletes all rows of a replica, which must not be open.
void scn_local_erase(scn_local *local, int64_t key);
// Replaces them with those of a replica in another store, whose owners have migrated their tables.
// Work keeps its identity, so sending it from both stores applies it once.
void scn_local_import(scn_local *local, int64_t key, scn_local *from, int64_t from_key);

// Named bytes of any size, such as a whole scene, kept compressed. Key 0 is the store as a whole.
void scn_local_put_file(scn_local *local, int64_t key, const char *name, scn_str bytes);
void scn_local_put_scene(scn_local *local, int64_t key, const char *name, const scn_scene *scene);
// Appends to `out`; false when there is no such file, or on a failure.
bool scn_local_get_file(scn_local *local, int64_t key, const char *name, scn_buf *out);
void scn_local_remove_file(scn_local *local, int64_t key, const char *name);

#endif
