#include "server/store/backup.h"

#include "protocol/limits.h"
#include "server/store/format.h"
#include "server/store/verify.h"

#include <sodium.h>
#include <sqlite3.h>

// Without a write-ahead log, a backup is one file and can be read from a read-only folder.
#define AS_ONE_FILE "PRAGMA journal_mode = DELETE"
#define READ_BYTES 65536

// All in one step, and so from one read transaction: writes meanwhile do not restart it.
static bool copy_pages(sqlite3 *to, scn_db *from, const char *name, scn_error *error) {
    sqlite3_backup *copy = sqlite3_backup_init(to, "main", scn_db_handle(from), "main");
    int code = copy ? sqlite3_backup_step(copy, -1) : sqlite3_errcode(to);
    sqlite3_backup_finish(copy);
    return code == SQLITE_DONE ||
           scn_fail(error, SCN_STORAGE, "cannot write %s (%s); check the disk, and try again", name,
                    sqlite3_errstr(code));
}

static bool copy_to_file(scn_db *from, const char *file, const char *vfs, const char *afterwards,
                         scn_error *error) {
    sqlite3 *to = NULL;
    int code = sqlite3_open_v2(file, &to, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, vfs);
    if (code == SQLITE_OK) {
        code = sqlite3_exec(to, "PRAGMA synchronous = FULL; PRAGMA cache_size = -512", NULL, NULL,
                            NULL);
    }
    bool copied = code == SQLITE_OK && copy_pages(to, from, file, error);
    if (copied) {
        code = sqlite3_exec(to, afterwards, NULL, NULL, NULL);
    }
    sqlite3_close(to);
    return code == SQLITE_OK
               ? copied
               : scn_fail(error, SCN_STORAGE, "cannot write %s (%s); check its folder and the disk",
                          file, sqlite3_errstr(code));
}

bool scn_store_backup(const scn_store_options *options, const char *file, scn_error *error) {
    scn_db *db = scn_store_connect(options, SCN_DB_EXISTING, error);
    bool copied = db && copy_to_file(db, file, options->vfs, AS_ONE_FILE, error);
    scn_db_close(db);
    return copied;
}

// Through SQLite's own file layer, so that it works wherever the store does.
static void remove_database(const char *path, const char *vfs) {
    static const char *const suffixes[] = {"", "-journal", "-wal", "-shm"};
    sqlite3_vfs *files = sqlite3_vfs_find(vfs);
    for (size_t i = 0; i < SCN_COUNT(suffixes); i++) {
        scn_buf name = {0};
        scn_buf_format(&name, "%s%s", path, suffixes[i]);
        files->xDelete(files, name.ptr, 0);
        scn_buf_free(&name);
    }
}

// The copy is whole and synced before the first step. One that an earlier try left is made again,
// since it may be cut short, or from before the operator went back to the older server.
bool scn_store_upgrade(const scn_store_options *options, scn_buf *copy, scn_error *error) {
    int64_t older = 0;
    scn_db *db = scn_store_inspect(options, SCN_DB_CREATE, &older, error);
    bool upgraded = db != NULL;
    if (db && older) {
        scn_buf_format(copy, "%s.format-%lld.backup", options->path, (long long)older);
        remove_database(copy->ptr, options->vfs);
        if (copy_to_file(db, copy->ptr, options->vfs, AS_ONE_FILE, error)) {
            upgraded = scn_store_migrate(db, error);
        } else {
            remove_database(copy->ptr, options->vfs);
            upgraded = scn_error_context(error, "an upgrade first keeps a copy of the store");
        }
    }
    scn_db_close(db);
    return upgraded;
}

// A store or a backup, to be read in the current format. An older one is not touched: a scratch
// copy of it is upgraded instead.
typedef struct reading {
    scn_db *db;
    const char *vfs;
    scn_buf scratch;
} reading;

static bool start_reading(reading *state, const scn_store_options *options, scn_db_mode mode,
                          const char *beside, scn_error *error) {
    int64_t older = 0;
    *state = (reading){.db = scn_store_inspect(options, mode, &older, error), .vfs = options->vfs};
    if (!state->db || !older) {
        return state->db != NULL;
    }
    scn_buf_format(&state->scratch, "%s-upgrading-%08x", beside, (unsigned)randombytes_random());
    scn_store_options scratch = {state->scratch.ptr, options->vfs};
    bool copied = copy_to_file(state->db, scratch.path, scratch.vfs, AS_ONE_FILE, error);
    scn_db_close(state->db);
    state->db = copied ? scn_store_inspect(&scratch, SCN_DB_CREATE, &older, error) : NULL;
    return (state->db && scn_store_migrate(state->db, error)) ||
           scn_error_context(error, "%s", options->path);
}

static void end_reading(reading *state) {
    scn_db_close(state->db);
    if (state->scratch.ptr) {
        remove_database(state->scratch.ptr, state->vfs);
    }
    scn_buf_free(&state->scratch);
}

bool scn_store_verify(const scn_store_options *options, scn_store_report *report,
                      scn_error *error) {
    reading store;
    bool sound =
        start_reading(&store, options, SCN_DB_EXISTING, options->path, error) &&
        (scn_verify(store.db, report, error) || scn_error_context(error, "%s", options->path));
    end_reading(&store);
    return sound;
}

bool scn_store_restore(const scn_store_options *options, const char *file, scn_error *error) {
    reading backup;
    scn_store_report report;
    bool sound = start_reading(&backup, &(scn_store_options){file, options->vfs}, SCN_DB_READ_ONLY,
                               options->path, error) &&
                 (scn_verify(backup.db, &report, error) || scn_error_context(error, "%s", file));
    if (!sound && error && error->status == SCN_STORAGE) {
        error->status = SCN_BAD_INPUT;
    }
    bool restored = sound && copy_to_file(backup.db, options->path, options->vfs,
                                          "PRAGMA journal_mode = WAL", error);
    end_reading(&backup);
    return restored;
}

static scn_blob *pack_file(sqlite3 *handle) {
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    if (sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file) != SQLITE_OK ||
        !file->pMethods || file->pMethods->xFileSize(file, &size) != SQLITE_OK) {
        return NULL;
    }
    scn_packer packer = {0};
    char *bytes = scn_alloc(READ_BYTES);
    bool read = true;
    for (sqlite3_int64 at = 0; read && at < size; at += READ_BYTES) {
        int count = size - at < READ_BYTES ? (int)(size - at) : READ_BYTES;
        read = file->pMethods->xRead(file, bytes, count, at) == SQLITE_OK;
        scn_packer_add(&packer, (scn_str){bytes, (size_t)count});
    }
    free(bytes);
    scn_blob *blob = scn_packer_finish(&packer);
    if (!read) {
        scn_blob_release(blob);
    }
    return read ? blob : NULL;
}

scn_blob *scn_backup_blob(scn_db *db, const scn_store_options *store, scn_error *error) {
    if (scn_db_bytes(db) > (int64_t)SCN_MAX_BODY_BYTES) {
        scn_fail(error, SCN_LIMIT,
                 "the store is larger than the 1 GiB that a connection can carry; have scenesyncd "
                 "write its backups, or trim its history");
        return NULL;
    }
    scn_buf path = {0};
    scn_buf_format(&path, "%s-backup-%08x", store->path, (unsigned)randombytes_random());
    scn_blob *blob = NULL;
    if (copy_to_file(db, path.ptr, store->vfs, AS_ONE_FILE, error)) {
        scn_db *copy =
            scn_store_connect(&(scn_store_options){path.ptr, store->vfs}, SCN_DB_READ_ONLY, error);
        blob = copy ? pack_file(scn_db_handle(copy)) : NULL;
        scn_db_close(copy);
        if (!blob) {
            scn_fail(error, SCN_STORAGE,
                     "the backup could not be read back; check the server's disk");
        }
    }
    remove_database(path.ptr, store->vfs);
    scn_buf_free(&path);
    return blob;
}
