#include "server/store/store.h"

#include "server/store/backup.h"
#include "server/store/format.h"
#include "server/store/names.h"
#include "server/store/scenes.h"
#include "server/store/tokens.h"

#include <sodium.h>

static scn_db *begin(const scn_store_options *options, scn_db_mode mode,
                     void (*begin_transaction)(scn_db *db), scn_error *error) {
    if (sodium_init() < 0) {
        scn_fail(error, SCN_IO, "the system gives no random numbers");
        return NULL;
    }
    scn_db *db = scn_store_connect(options, mode, error);
    if (db) {
        begin_transaction(db);
    }
    return db;
}

static bool end(scn_db *db, scn_error *error) {
    bool done = db && scn_db_end(db, error);
    scn_db_close(db);
    return done;
}

bool scn_store_has_accounts(const scn_store_options *options, bool *has, scn_error *error) {
    scn_db *db = begin(options, SCN_DB_CREATE, scn_db_begin_read, error);
    *has = db && scn_db_number(db, "SELECT count(*) FROM tokens", NULL) > 0;
    return end(db, error);
}

bool scn_store_add_admin(const scn_store_options *options, const char *user, int64_t now,
                         char token[SCN_TOKEN_SIZE], scn_error *error) {
    scn_grant grant = {.user = scn_str_of(user), .role = SCN_ROLE_ADMIN, .created = now};
    scn_db *db = scn_check_user_name(grant.user, error)
                     ? begin(options, SCN_DB_CREATE, scn_db_begin_write, error)
                     : NULL;
    if (db) {
        scn_token_new(token);
        scn_tokens_add(db, token, &grant);
    }
    return end(db, error);
}

bool scn_store_keep(const scn_store_options *options, const char *name, scn_str bytes,
                    scn_error *error) {
    scn_db *db = begin(options, SCN_DB_CREATE, scn_db_begin_write, error);
    if (db) {
        scn_db_run(db, "INSERT OR REPLACE INTO kept(name, bytes) VALUES(?, ?)",
                   SCN_VALUES(SCN_TEXT(scn_str_of(name)), SCN_BLOB(bytes)));
    }
    return end(db, error);
}

bool scn_store_kept(const scn_store_options *options, const char *name, scn_buf *bytes,
                    scn_error *error) {
    scn_db *db = begin(options, SCN_DB_CREATE, scn_db_begin_read, error);
    if (!db) {
        return false;
    }
    scn_rows *rows = scn_db_query(db, "SELECT bytes FROM kept WHERE name = ?",
                                  SCN_VALUES(SCN_TEXT(scn_str_of(name))));
    bool found = scn_db_next(db, rows);
    if (found) {
        scn_buf_add(bytes, scn_column_str(rows, 0));
    }
    return end(db, error) && (found || scn_fail(error, SCN_NOT_FOUND, "no %s is stored", name));
}

static void verify_chain(scn_db *db, const scn_listing *scene, scn_store_report *report) {
    int64_t floor = scn_revisions_floor(db, scene->id);
    scn_revision previous = {0};
    scn_buf room = {0};
    scn_rows *rows = scn_revisions_forward(db, scene->id, 1, SCN_LAST_REVISION);
    for (scn_revision revision; scn_revisions_next(db, rows, &revision); previous = revision) {
        scn_hash hash =
            scn_revision_hash(&revision, previous.hash, scn_revisions_body(db, &revision, &room));
        scn_buf_free(&room);
        bool follows = revision.number == previous.number + 1;
        if (!follows && revision.number > floor) {
            scn_db_damaged(db, "%.*s lacks revision %lld", SCN_FMT(scene->name),
                           (long long)revision.number - 1);
        } else if (follows && memcmp(&hash, &revision.hash, sizeof hash) != 0) {
            scn_db_damaged(db, "revision %lld of %.*s does not match its hash",
                           (long long)revision.number, SCN_FMT(scene->name));
        }
        report->revisions++;
    }
    scn_snapshots_near(db, scene->id, floor);
    scn_scene_free(scn_scenes_rebuild(db, scene->id, scene->revision, NULL));
}

bool scn_verify_as(const scn_store_options *options, scn_db_mode mode, scn_store_report *report,
                   scn_error *error) {
    *report = (scn_store_report){0};
    scn_db *db = begin(options, mode, scn_db_begin_read, error);
    if (!db) {
        return false;
    }
    scn_rows *rows = scn_db_query(db, "PRAGMA integrity_check(1)", NULL);
    if (scn_db_next(db, rows) && !scn_str_is(scn_column_str(rows, 0), "ok")) {
        scn_db_damaged(db, "%.*s", SCN_FMT(scn_column_str(rows, 0)));
    }
    rows = scn_db_query(db, "SELECT blob FROM snapshots", NULL);
    for (; scn_db_next(db, rows); report->snapshots++) {
        scn_blob_release(scn_blob_load(db, scn_column_int(rows, 0)));
    }
    rows = scn_scenes_list(db);
    for (scn_listing scene; scn_scenes_next(db, rows, &scene); report->scenes++) {
        verify_chain(db, &scene, report);
    }
    return end(db, error) || scn_error_context(error, "%s", options->path);
}

bool scn_store_verify(const scn_store_options *options, scn_store_report *report,
                      scn_error *error) {
    return scn_verify_as(options, SCN_DB_EXISTING, report, error);
}
