#include "server/store/conflicts.h"

void scn_conflicts_put(scn_db *db, int64_t scene, const scn_conflict_record *record) {
    const scn_conflict *c = &record->conflict;
    scn_db_run(db,
               "INSERT OR REPLACE INTO conflicts(key, scene, author, entity, path, kind, revision, "
               "time, current_author, name, base, current, incoming, diff, reopened)"
               " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scn_key(scene, record->id)), SCN_INT(scene),
                          SCN_TEXT(record->author), SCN_BLOB(c->entity), SCN_BLOB(c->path),
                          SCN_INT(c->kind), SCN_INT(record->revision), SCN_INT(record->time),
                          SCN_TEXT(record->current_author), SCN_BLOB(c->name), SCN_BLOB(c->base),
                          SCN_BLOB(c->current), SCN_BLOB(c->incoming), SCN_BLOB(c->diff),
                          SCN_INT(record->reopened)));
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
    " current, incoming, diff, reopened FROM conflicts WHERE +key <= ?1 AND "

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

scn_rows *scn_conflicts_opened_by(scn_db *db, int64_t scene, int64_t revision) {
    return scn_db_query(
        db, CONFLICTS "key BETWEEN ? AND ?1 AND ? IN (revision, reopened) ORDER BY key",
        SCN_VALUES(last_key(db, scene), SCN_INT(scn_key(scene, 0)), SCN_INT(revision)));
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
        .reopened = scn_column_int(rows, 13),
    };
    return true;
}
