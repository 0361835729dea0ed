#include "server/store/checkpoints.h"

#include "server/store/forks.h"

void scn_checkpoints_add(scn_db *db, int64_t scene, const scn_checkpoint *checkpoint) {
    scn_db_run(db,
               "INSERT OR IGNORE INTO checkpoints(scene, label, revision, author, time)"
               " VALUES(?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scene), SCN_TEXT(checkpoint->label),
                          SCN_INT(checkpoint->revision), SCN_TEXT(checkpoint->author),
                          SCN_INT(checkpoint->time)));
}

#define OF_SPANS " FROM spans CROSS JOIN checkpoints USING(scene) WHERE revision <= last"

int64_t scn_checkpoints_find(scn_db *db, int64_t scene, scn_str label) {
    return scn_db_number(db,
                         SCN_WITH_SPANS "SELECT revision" OF_SPANS " AND label = ?2 ORDER BY depth",
                         SCN_VALUES(SCN_INT(scene), SCN_TEXT(label)));
}

scn_rows *scn_checkpoints_between(scn_db *db, int64_t scene, int64_t first, int64_t last) {
    return scn_db_query(db,
                        SCN_WITH_SPANS "SELECT label, revision, author, time, min(depth)" OF_SPANS
                                       " AND revision BETWEEN ?2 AND ?3 GROUP BY label"
                                       " ORDER BY revision, checkpoints.rowid",
                        SCN_VALUES(SCN_INT(scene), SCN_INT(first), SCN_INT(last)));
}

bool scn_checkpoints_next(scn_db *db, scn_rows *rows, scn_checkpoint *checkpoint) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *checkpoint = (scn_checkpoint){scn_column_str(rows, 0), scn_column_int(rows, 1),
                                   scn_column_str(rows, 2), scn_column_int(rows, 3)};
    return true;
}
