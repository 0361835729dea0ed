#include "server/store/format.h"

#include "common/system/migrate.h"
#include "server/store/resolutions.h"
#include "server/store/scenes.h"

#define APPLICATION_ID 0x53434E53 // "SCNS"
#define BUSY_MS 10000

// docs/storage.md explains each table.
static const char first_tables[] =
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

static const char project_tables[] =
    "CREATE TABLE projects(id INTEGER PRIMARY KEY, name TEXT UNIQUE, settings TEXT, author TEXT,"
    " time INT, image_bytes INT, protected INT, main INT, label TEXT, first_scene INT,"
    " last_scene INT, deleted INT);"
    "CREATE TABLE forks(scene INTEGER PRIMARY KEY, parent INT, revision INT, place INT);"
    "CREATE TABLE merges(branch TEXT, scene TEXT, batch TEXT, time INT, is_update INT, source INT,"
    " revision INT, source_batch TEXT, checksum TEXT, follows TEXT, path TEXT, archived INT,"
    " moved_from TEXT, flipped INT, void_until INT, UNIQUE(branch, scene, batch));"
    "CREATE INDEX merges_by_source ON merges(source);"
    "CREATE TABLE paths(key INTEGER PRIMARY KEY, kind TEXT, scene INT, path TEXT, former TEXT,"
    " archived INT, author TEXT, time INT, recovered_by TEXT);"
    "CREATE TABLE project_checkpoints(project INT, label TEXT, number INT, author TEXT, time INT,"
    " scenes INT, UNIQUE(project, label));"
    "CREATE TABLE images(id INTEGER PRIMARY KEY, project INT, hash TEXT, media TEXT, bytes INT,"
    " blob INT, UNIQUE(project, hash));"
    "CREATE TABLE image_names(scene INT, name TEXT, image INT, UNIQUE(scene, name));"
    "CREATE INDEX image_names_by_image ON image_names(image);";

static const char resolutions[] =
    "CREATE TABLE resolutions(key INT, id INT, author TEXT, entity BLOB, path BLOB, kind INT,"
    " revision INT, time INT, current_author TEXT, name BLOB, base BLOB, current BLOB,"
    " incoming BLOB, diff BLOB, UNIQUE(key, id));"
    "ALTER TABLE conflicts ADD COLUMN reopened INT DEFAULT 0;";

// A format that has been released never changes. Add a step, and say in docs/storage.md what for.
static const scn_migration steps[] = {
    {.sql = first_tables},
    {.sql = project_tables},
    {.sql = resolutions, .convert = scn_resolutions_from_log},
    {.sql = "ALTER TABLE schemas ADD COLUMN dialect BLOB;"
            "ALTER TABLE revisions ADD COLUMN released_bytes INT DEFAULT 0",
     .convert = scn_schemas_find_dialects},
    {.sql = "ALTER TABLE scenes ADD COLUMN usage_bytes INT DEFAULT 0;"
            "ALTER TABLE scenes ADD COLUMN usage_revision INT DEFAULT 0"},
};

static const scn_db_format format = {APPLICATION_ID, steps, SCN_COUNT(steps)};

static void explain(scn_error *error, const char *path, scn_db_fault fault, const char *cause) {
    const char *remedy = "check the server's disk, and try again";
    if (fault == SCN_DB_FULL) {
        remedy = "make room on the server's disk, and try again";
    } else if (fault == SCN_DB_CORRUPT || fault == SCN_DB_NOT_A_DATABASE ||
               fault == SCN_DB_DAMAGED) {
        remedy = "restore it from a backup";
    }
    if (fault == SCN_DB_CANNOT_OPEN) {
        scn_fail(error, SCN_STORAGE, "cannot open %s (%s); check its path and permissions", path,
                 cause);
    } else {
        scn_fail(error, SCN_STORAGE, "the server's store %s (%s); %s",
                 fault == SCN_DB_DAMAGED ? "is damaged" : "failed", cause, remedy);
    }
}

static bool check_format(scn_db *db, int64_t *found, scn_error *error) {
    const char *path = scn_db_path(db);
    if (!scn_db_read_format(db, &format, found, error)) {
        if (scn_db_fault_of(db) != SCN_DB_NOT_A_DATABASE) {
            return scn_error_context(error, "%s", path);
        }
        *found = SCN_FORMAT_FOREIGN;
    }
    if (*found == SCN_FORMAT_FOREIGN) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is not a scenesync store or backup", path);
    }
    if (*found > (int64_t)format.count) {
        return scn_fail(error, SCN_VERSION,
                        "%s has store format %lld, and scenesyncd " SCN_VERSION_TEXT
                        " knows only format %zu; run a newer scenesyncd",
                        path, (long long)*found, format.count);
    }
    return true;
}

bool scn_store_migrate(scn_db *db, scn_error *error) {
    // Only the hub may copy the log while it runs: see server/hub/wal.h.
    scn_db_keep_log(db);
    scn_db_script(db, "PRAGMA journal_size_limit = 75000000");
    return (scn_db_make_durable(db, error) && scn_db_migrate(db, &format, error)) ||
           scn_error_context(error, "%s", scn_db_path(db));
}

static bool prepare(scn_db *db, scn_db_mode mode, int64_t *older, scn_error *error) {
    int64_t found = 0;
    if (!check_format(db, &found, error)) {
        return false;
    }
    *older = found < (int64_t)format.count ? found : 0;
    // A container's root may be read-only, so nothing goes to a temporary folder.
    scn_db_script(db, "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF");
    if (mode != SCN_DB_CREATE) {
        scn_db_script(db, "PRAGMA cache_size = -512");
    }
    if (mode != SCN_DB_CREATE && found == SCN_FORMAT_BLANK) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is empty, and not a scenesync store or backup",
                        scn_db_path(db));
    }
    return scn_db_check(db, error);
}

scn_db *scn_store_inspect(const scn_store_options *options, scn_db_mode mode, int64_t *older,
                          scn_error *error) {
    scn_db *db =
        scn_db_open(&(scn_db_options){options->path, options->vfs, mode, BUSY_MS, explain}, error);
    if (db && !prepare(db, mode, older, error)) {
        scn_db_close(db);
        return NULL;
    }
    return db;
}

scn_db *scn_store_connect(const scn_store_options *options, scn_db_mode mode, scn_error *error) {
    int64_t older = 0;
    scn_db *db = scn_store_inspect(options, mode, &older, error);
    if (db && older) {
        scn_fail(error, SCN_VERSION,
                 "%s has store format %lld; restart the server with this scenesyncd, which "
                 "upgrades it",
                 options->path, (long long)older);
    }
    if (db && (older || (mode == SCN_DB_CREATE && !scn_store_migrate(db, error)))) {
        scn_db_close(db);
        return NULL;
    }
    return db;
}

void scn_store_probe(scn_db *db, bool large) {
    scn_db_run(db, "DELETE FROM kept WHERE name = 'probe'", NULL);
    scn_db_run(db, "INSERT INTO kept(name, bytes) VALUES('probe', randomblob(?))",
               SCN_VALUES(SCN_INT(large ? SCN_DB_SHARE_BYTES : 16)));
}
