#include "server/store/resolutions.h"

#include "server/store/conflicts.h"

#include <stdio.h>

#define FIELDS                                                                                     \
    "author, entity, path, kind, revision, time, current_author, name, base, current, incoming, "  \
    "diff"

void scn_resolutions_add(scn_db *db, int64_t scene, int64_t revision, int64_t id) {
    scn_db_run(
        db,
        "INSERT INTO resolutions(key, id, " FIELDS ") SELECT ?, ?, " FIELDS
        " FROM conflicts WHERE key = ?",
        SCN_VALUES(SCN_INT(scn_key(scene, revision)), SCN_INT(id), SCN_INT(scn_key(scene, id))));
}

scn_rows *scn_resolutions_of(scn_db *db, int64_t scene, int64_t revision) {
    return scn_db_query(db, "SELECT id, " FIELDS ", 0 FROM resolutions WHERE key = ? ORDER BY id",
                        SCN_VALUES(SCN_INT(scn_key(scene, revision))));
}

bool scn_resolutions_concern(scn_db *db, int64_t scene, int64_t revision, scn_str entity) {
    return scn_db_number(db, "SELECT 1 FROM resolutions WHERE key = ? AND entity = ?",
                         SCN_VALUES(SCN_INT(scn_key(scene, revision)), SCN_BLOB(entity)));
}

// One that its event had to cut short cannot be had again.
static void add_announced(scn_db *db, int64_t key, const json_t *announced) {
    scn_conflict_record record;
    const scn_conflict *c = &record.conflict;
    if (!scn_conflict_from_json(announced, &record, NULL) || scn_has(announced, "cut")) {
        return;
    }
    scn_db_run(db,
               "INSERT OR IGNORE INTO resolutions(key, id, " FIELDS ")"
               " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(key), SCN_INT(record.id), SCN_TEXT(record.author),
                          SCN_BLOB(c->entity), SCN_BLOB(c->path), SCN_INT(c->kind),
                          SCN_INT(record.revision), SCN_INT(record.time),
                          SCN_TEXT(record.current_author), SCN_BLOB(c->name), SCN_BLOB(c->base),
                          SCN_BLOB(c->current), SCN_BLOB(c->incoming), SCN_BLOB(c->diff)));
}

// `open` holds each open conflict as its latest event gave it, by scene and id.
static void follow_event(scn_db *db, int64_t key, const json_t *event, json_t *open) {
    char name[48];
    long long scene = key >> SCN_REVISION_BITS;
    const json_t *resolved = json_object_get(event, "resolved");
    for (size_t i = 0; i < json_array_size(resolved); i++) {
        snprintf(name, sizeof name, "%lld:%lld", scene,
                 (long long)json_integer_value(json_array_get(resolved, i)));
        add_announced(db, key, json_object_get(open, name));
        json_object_del(open, name);
    }
    const json_t *opened = json_object_get(event, "conflicts");
    for (size_t i = 0; i < json_array_size(opened); i++) {
        json_t *conflict = json_array_get(opened, i);
        snprintf(name, sizeof name, "%lld:%lld", scene, (long long)scn_get_int(conflict, "id", 0));
        json_object_set(open, name, conflict);
    }
}

void scn_resolutions_from_log(scn_db *db) {
    json_t *open = json_object();
    scn_rows *rows =
        scn_db_query(db, "SELECT key, notes FROM revisions WHERE notes != '' ORDER BY key", NULL);
    while (scn_db_next(db, rows)) {
        scn_str notes = scn_column_str(rows, 1);
        json_t *event = json_loadb(notes.ptr, notes.len, JSON_ALLOW_NUL, NULL);
        follow_event(db, scn_column_int(rows, 0), event, open);
        json_decref(event);
    }
    json_decref(open);
}
