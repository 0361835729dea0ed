#include "server/store/merges.h"

#include "server/store/batches.h"

void scn_merges_put(scn_db *db, const scn_merge_record *record) {
    const scn_merge_record *r = record;
    scn_db_run(db,
               "INSERT OR IGNORE INTO merges(branch, scene, batch, time, is_update, source,"
               " revision, source_batch, checksum, follows, path, archived, moved_from, flipped,"
               " void_until) VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
               SCN_VALUES(SCN_TEXT(r->branch), SCN_TEXT(r->scene), SCN_TEXT(r->batch),
                          SCN_INT(r->time), SCN_INT(r->is_update), SCN_INT(r->source.scene),
                          SCN_INT(r->source.last), SCN_TEXT(r->source_batch), SCN_TEXT(r->checksum),
                          SCN_TEXT(r->follows), SCN_TEXT(r->path), SCN_INT(r->archived),
                          SCN_TEXT(r->moved_from), SCN_INT(r->flipped)));
}

void scn_merges_set_undone(scn_db *db, const scn_merge_record *record, bool undone) {
    scn_db_run(db,
               "UPDATE merges SET void_until = ? * max(time, ?)"
               " WHERE branch = ? AND scene = ? AND batch = ?",
               SCN_VALUES(SCN_INT(undone), SCN_INT(record->time), SCN_TEXT(record->branch),
                          SCN_TEXT(record->scene), SCN_TEXT(record->batch)));
}

scn_rows *scn_merges_of(scn_db *db, scn_str branch, scn_str scene) {
    return scn_db_query(db,
                        "SELECT branch, scene, batch, time, is_update, source, revision,"
                        " source_batch, checksum, follows, path, archived, moved_from, flipped,"
                        " time <= max(void_until) OVER (ORDER BY time)"
                        " FROM merges WHERE branch = ? AND scene = ? ORDER BY time DESC",
                        SCN_VALUES(SCN_TEXT(branch), SCN_TEXT(scene)));
}

bool scn_merges_next(scn_db *db, scn_rows *rows, scn_merge_record *record) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *record = (scn_merge_record){
        .branch = scn_column_str(rows, 0),
        .scene = scn_column_str(rows, 1),
        .batch = scn_column_str(rows, 2),
        .time = scn_column_int(rows, 3),
        .is_update = scn_column_int(rows, 4) != 0,
        .source = {scn_column_int(rows, 5), scn_column_int(rows, 6)},
        .source_batch = scn_column_str(rows, 7),
        .checksum = scn_column_str(rows, 8),
        .follows = scn_column_str(rows, 9),
        .path = scn_column_str(rows, 10),
        .archived = scn_column_int(rows, 11) != 0,
        .moved_from = scn_column_str(rows, 12),
        .flipped = scn_column_int(rows, 13) != 0,
        .is_void = scn_column_int(rows, 14) != 0,
    };
    return true;
}

int64_t scn_merges_last_time(scn_db *db, scn_str branch) {
    return scn_db_number(db, "SELECT max(max(time, void_until)) FROM merges WHERE branch = ?",
                         SCN_VALUES(SCN_TEXT(branch)));
}

scn_str scn_merges_last_batch(scn_db *db, scn_str branch, bool is_update) {
    scn_rows *rows = scn_db_query(db,
                                  "SELECT batch FROM merges WHERE branch = ? AND is_update = ?"
                                  " AND NOT void_until ORDER BY time DESC LIMIT 1",
                                  SCN_VALUES(SCN_TEXT(branch), SCN_INT(is_update)));
    return scn_db_next(db, rows) ? scn_column_str(rows, 0) : (scn_str){0};
}

bool scn_merges_is_followed_back(scn_db *db, const scn_merge_record *record) {
    return scn_db_number(
        db,
        "SELECT 1 FROM merges AS own JOIN merges AS later USING(branch, scene)"
        " WHERE branch = ? AND scene = ? AND own.batch = ?"
        " AND later.time > own.time AND later.is_update != own.is_update",
        SCN_VALUES(SCN_TEXT(record->branch), SCN_TEXT(record->scene), SCN_TEXT(record->batch)));
}

bool scn_merges_is_taken_back(scn_db *db, scn_str branch) {
    return scn_db_number(
        db, "SELECT max(void_until) >= max(time) FROM merges WHERE branch = ? AND NOT is_update",
        SCN_VALUES(SCN_TEXT(branch)));
}

// The source of one that came back after a restore is known only by its batch.
static void pin_recovered(scn_db *db, int64_t scene, scn_revision_numbers *pinned) {
    scn_rows *rows = scn_db_query(db, "SELECT source_batch FROM merges WHERE source = 0", NULL);
    for (scn_receipt receipt; scn_db_next(db, rows);) {
        if (scn_batches_find(db, scene, scn_batch_of(scn_column_str(rows, 0)), &receipt)) {
            SCN_PUSH(*pinned, receipt.revision);
        }
    }
}

// One is needed until a later one of that scene is too old to be undone, and is not void.
void scn_merges_pin_bases(scn_db *db, int64_t scene, int64_t time, scn_revision_numbers *pinned) {
    scn_rows *rows = scn_db_query(
        db,
        "SELECT revision FROM merges AS own WHERE source = ?1 AND time >="
        " (SELECT coalesce(max(CASE WHEN source AND time < ?2 AND time > until THEN time END), 0)"
        " FROM (SELECT source, time, max(void_until) OVER (ORDER BY time) AS until FROM merges"
        " WHERE branch = own.branch AND scene = own.scene))",
        SCN_VALUES(SCN_INT(scene), SCN_INT(time)));
    while (scn_db_next(db, rows)) {
        SCN_PUSH(*pinned, scn_column_int(rows, 0));
    }
    pin_recovered(db, scene, pinned);
}
