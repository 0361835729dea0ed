#include "server/store/marks.h"

void scn_conflicts_put(scn_db *db, int64_t scene, const scn_conflict_record *record) {
    const scn_conflict *c = &record->conflict;
    scn_db_run(db,
               "INSERT OR REPLACE INTO conflicts(key, scene, author, entity, path, kind, revision, "
               "time, current_author, name, base, current, incoming, diff)"
               " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scn_key(scene, record->id)), SCN_INT(scene),
                          SCN_TEXT(record->author), SCN_BLOB(c->entity), SCN_BLOB(c->path),
                          SCN_INT(c->kind), SCN_INT(record->revision), SCN_INT(record->time),
                          SCN_TEXT(record->current_author), SCN_BLOB(c->name), SCN_BLOB(c->base),
                          SCN_BLOB(c->current), SCN_BLOB(c->incoming), SCN_BLOB(c->diff)));
}

void scn_conflicts_remove(scn_db *db, int64_t scene, int64_t id) {
    scn_db_run(db, "DELETE FROM conflicts WHERE key = ?", SCN_VALUES(SCN_INT(scn_key(scene, id))));
}

int64_t scn_conflicts_last_id(scn_db *db, int64_t scene) {
    return scn_db_number(db, "SELECT last_conflict FROM scenes WHERE id = ?",
                         SCN_VALUES(SCN_INT(scene)));
}

void scn_conflicts_set_last_id(scn_db *db, int64_t scene, int64_t id) {
    scn_db_run(db, "UPDATE scenes SET last_conflict = ? WHERE id = ?",
               SCN_VALUES(SCN_INT(id), SCN_INT(scene)));
}

static scn_db_value last_key(scn_db *db, int64_t scene) {
    return SCN_INT(scn_key(scene, scn_conflicts_last_id(db, scene)));
}

#define CONFLICTS                                                                                  \
    "SELECT key, author, entity, path, kind, revision, time, current_author, name, base,"          \
    " current, incoming, diff FROM conflicts WHERE +key <= ?1 AND "

scn_rows *scn_conflicts_between(scn_db *db, int64_t scene, int64_t first, int64_t last) {
    return scn_db_query(db, CONFLICTS "key BETWEEN ? AND ? ORDER BY key",
                        SCN_VALUES(last_key(db, scene), SCN_INT(scn_key(scene, first)),
                                   SCN_INT(scn_key(scene, last))));
}

scn_rows *scn_conflicts_at(scn_db *db, int64_t scene, scn_str author, scn_str entity,
                           scn_str path) {
    return scn_db_query(db, CONFLICTS "scene = ? AND author = ? AND entity = ? AND path = ?",
                        SCN_VALUES(last_key(db, scene), SCN_INT(scene), SCN_TEXT(author),
                                   SCN_BLOB(entity), SCN_BLOB(path)));
}

bool scn_conflicts_next(scn_db *db, scn_rows *rows, scn_conflict_record *record) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *record = (scn_conflict_record){
        .id = scn_column_int(rows, 0) & SCN_LAST_REVISION,
        .author = scn_column_str(rows, 1),
        .conflict.entity = scn_column_str(rows, 2),
        .conflict.path = scn_column_str(rows, 3),
        .conflict.kind = (scn_conflict_kind)scn_column_int(rows, 4),
        .revision = scn_column_int(rows, 5),
        .time = scn_column_int(rows, 6),
        .current_author = scn_column_str(rows, 7),
        .conflict.name = scn_column_str(rows, 8),
        .conflict.base = scn_column_str(rows, 9),
        .conflict.current = scn_column_str(rows, 10),
        .conflict.incoming = scn_column_str(rows, 11),
        .conflict.diff = scn_column_str(rows, 12),
    };
    return true;
}

void scn_checkpoints_add(scn_db *db, int64_t scene, const scn_checkpoint *checkpoint) {
    scn_db_run(db,
               "INSERT OR IGNORE INTO checkpoints(scene, label, revision, author, time)"
               " VALUES(?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scene), SCN_TEXT(checkpoint->label),
                          SCN_INT(checkpoint->revision), SCN_TEXT(checkpoint->author),
                          SCN_INT(checkpoint->time)));
}

int64_t scn_checkpoints_find(scn_db *db, int64_t scene, scn_str label) {
    return scn_db_number(db, "SELECT revision FROM checkpoints WHERE scene = ? AND label = ?",
                         SCN_VALUES(SCN_INT(scene), SCN_TEXT(label)));
}

scn_rows *scn_checkpoints_between(scn_db *db, int64_t scene, int64_t first, int64_t last) {
    return scn_db_query(db,
                        "SELECT label, revision, author, time FROM checkpoints"
                        " WHERE scene = ? AND revision BETWEEN ? AND ? ORDER BY revision, rowid",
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
