// Upgrades an older store on a simulated disk, cutting the power at each write and sync in turn,
// and often again during the next try. Usage: upgrade_power_cuts server|client STORE
#include "client/store/local.h"
#include "common/base/compiler.h"
#include "server/store/store.h"
#include "tests/simulation/chance.h"
#include "tests/simulation/disk.h"

#include <sodium.h>
#include <sqlite3.h>
#include <stdio.h>

#define ROUNDS 3 // each keeps, drops and tears other writes
#define MOST_WRITES 5000

static const scn_store_options store = {.path = "/live/store"};

typedef struct contents {
    int format;
    unsigned char hash[crypto_generichash_BYTES]; // of every row of every table
} contents;

static sqlite3_stmt *query(sqlite3 *db, const char *sql) {
    sqlite3_stmt *rows = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &rows, NULL) != SQLITE_OK) {
        broken("%s: %s", sql, sqlite3_errmsg(db));
    }
    return rows;
}

static void hash_table(sqlite3 *db, const char *name, crypto_generichash_state *hash) {
    char *sql = sqlite3_mprintf("SELECT '%q', * FROM \"%w\"", name, name);
    sqlite3_stmt *rows = query(db, sql);
    while (sqlite3_step(rows) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(rows); i++) {
            const unsigned char *bytes = sqlite3_column_blob(rows, i);
            size_t size = (size_t)sqlite3_column_bytes(rows, i);
            crypto_generichash_update(hash, (const unsigned char *)&size, sizeof size);
            crypto_generichash_update(hash, bytes, size);
        }
    }
    sqlite3_finalize(rows);
    sqlite3_free(sql);
}

static contents contents_of(const char *path) {
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        broken("%s is missing", path);
    }
    contents found = {0};
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, sizeof found.hash);
    sqlite3_stmt *rows =
        query(db, "SELECT name, user_version FROM sqlite_master, pragma_user_version"
                  " WHERE type = 'table' ORDER BY name");
    while (sqlite3_step(rows) == SQLITE_ROW) {
        hash_table(db, (const char *)sqlite3_column_text(rows, 0), &hash);
        found.format = sqlite3_column_int(rows, 1);
    }
    sqlite3_finalize(rows);
    sqlite3_close(db);
    crypto_generichash_final(&hash, found.hash, sizeof found.hash);
    return found;
}

static void assert_holds(const char *path, contents wanted) {
    contents found = contents_of(path);
    if (found.format != wanted.format || memcmp(found.hash, wanted.hash, sizeof found.hash) != 0) {
        broken("%s, of format %d, does not hold what it should", path, found.format);
    }
}

// As the older release left it: with a write-ahead log.
static void load(const char *file, const char *system_vfs) {
    sqlite3 *from = NULL;
    sqlite3 *to = NULL;
    sqlite3_open_v2(file, &from, SQLITE_OPEN_READONLY, system_vfs);
    sqlite3_open("/old/store", &to);
    sqlite3_backup *copy = sqlite3_backup_init(to, "main", from, "main");
    if (!copy || sqlite3_backup_step(copy, -1) != SQLITE_DONE) {
        broken("cannot read %s", file);
    }
    sqlite3_backup_finish(copy);
    sqlite3_exec(to, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    sqlite3_close(from);
    sqlite3_close(to);
}

static bool is_server;

static bool upgrade_client(scn_error *error) {
    scn_local *local = scn_local_open(store.path, NULL, error);
    scn_local_close(local);
    return local != NULL;
}

// Says whether the power went. A `fuse` of 0 leaves it on.
static bool upgrade(disk *live, size_t fuse) {
    scn_buf copy = {0};
    scn_error error;
    live->fuse = fuse;
    bool upgraded = is_server ? scn_store_upgrade(&store, &copy, &error) : upgrade_client(&error);
    bool cut = live->off;
    live->fuse = 0;
    disk_power_on(live);
    scn_buf_free(&copy);
    if (!upgraded && !cut) {
        broken("the upgrade failed: %s", error.message);
    }
    return cut;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    is_server = strcmp(argv[1], "server") == 0;
    const char *system_vfs = sqlite3_vfs_find(NULL)->zName;
    chance_start(1);
    disks_install();
    disk old;
    disk live;
    disk_attach(&old, "old");
    disk_attach(&live, "live");
    load(argv[2], system_vfs);
    contents before = contents_of("/old/store");
    disk_copy(&live, &old);
    upgrade(&live, 0);
    contents after = contents_of(store.path);
    char kept[64];
    snprintf(kept, sizeof kept, "%s.format-%d.backup", store.path, before.format);

    size_t cuts = 0;
    for (bool cut = after.format > before.format; cut && cuts < ROUNDS * MOST_WRITES; cuts += cut) {
        size_t fuse = 1 + cuts / ROUNDS;
        disk_copy(&live, &old);
        cut = upgrade(&live, fuse);
        if (one_in(2)) {
            upgrade(&live, 1 + below(fuse));
        }
        // Either nothing has changed yet, or the server's copy is there already.
        if (contents_of(store.path).format == before.format) {
            assert_holds(store.path, before);
        } else if (is_server) {
            assert_holds(kept, before);
        }
        upgrade(&live, 0);
        assert_holds(store.path, after);
        if (is_server) {
            assert_holds(kept, before);
        }
    }
    printf("%zu\n", cuts / ROUNDS);
    disk_detach(&old);
    disk_detach(&live);
    return 0;
}
