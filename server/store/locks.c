#include "server/store/locks.h"

void scn_locks_put(scn_db *db, int64_t scene, const scn_lock *lock) {
    scn_db_run(db,
               "INSERT OR REPLACE INTO locks(scene, entity, name, user, expires)"
               " VALUES(?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scene), SCN_BLOB(lock->entity), SCN_BLOB(lock->name),
                          SCN_TEXT(lock->user), SCN_INT(lock->expires)));
}

void scn_locks_remove_expired(scn_db *db, int64_t scene, int64_t now) {
    scn_db_run(db, "DELETE FROM locks WHERE scene = ? AND expires <= ?",
               SCN_VALUES(SCN_INT(scene), SCN_INT(now)));
}

void scn_locks_remove_user(scn_db *db, scn_str user) {
    scn_db_run(db, "DELETE FROM locks WHERE user = ?", SCN_VALUES(SCN_TEXT(user)));
}

scn_rows *scn_locks_list(scn_db *db, int64_t scene) {
    return scn_db_query(db, "SELECT entity, name, user, expires FROM locks WHERE scene = ?",
                        SCN_VALUES(SCN_INT(scene)));
}

bool scn_locks_next(scn_db *db, scn_rows *rows, scn_lock *lock) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *lock = (scn_lock){scn_column_str(rows, 0), scn_column_str(rows, 1), scn_column_str(rows, 2),
                       scn_column_int(rows, 3)};
    return true;
}
