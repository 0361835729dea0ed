#include "server/store/verify.h"

#include "server/store/scenes.h"

static void verify_chain(scn_db *db, const scn_listing *scene, scn_store_report *report) {
    int64_t floor = scn_revisions_floor(db, scene->id);
    scn_revision previous = {0};
    if (scene->fork && !scn_revisions_find(db, scene->id, scene->fork, &previous)) {
        scn_db_damaged(db, "%.*s lacks the revision that it was forked at", SCN_FMT(scene->name));
    }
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

bool scn_verify(scn_db *db, scn_store_report *report, scn_error *error) {
    *report = (scn_store_report){0};
    scn_db_begin_read(db);
    scn_rows *rows = scn_db_query(db, "PRAGMA integrity_check(1)", NULL);
    if (scn_db_next(db, rows) && !scn_str_is(scn_column_str(rows, 0), "ok")) {
        scn_db_damaged(db, "%.*s", SCN_FMT(scn_column_str(rows, 0)));
    }
    rows = scn_db_query(db, "SELECT blob FROM snapshots", NULL);
    for (; scn_db_next(db, rows); report->snapshots++) {
        scn_blob_release(scn_blob_load(db, scn_column_int(rows, 0)));
    }
    for (rows = scn_db_query(db, "SELECT blob FROM images", NULL); scn_db_next(db, rows);) {
        scn_blob_release(scn_blob_load(db, scn_column_int(rows, 0)));
    }
    for (rows = scn_db_query(db, "SELECT parent, revision FROM forks", NULL);
         scn_db_next(db, rows);) {
        if (!scn_scenes_can_rebuild(db, scn_column_int(rows, 0), scn_column_int(rows, 1))) {
            scn_db_damaged(db, "a branch lacks the revision that it began at");
        }
    }
    rows = scn_scenes_list(db);
    for (scn_listing scene; scn_scenes_next(db, rows, &scene); report->scenes++) {
        verify_chain(db, &scene, report);
    }
    return scn_db_end(db, error);
}
