#include "server/store/forks.h"

void scn_forks_add(scn_db *db, int64_t scene, scn_scene_span parent, int64_t place) {
    scn_db_run(
        db, "INSERT INTO forks(scene, parent, revision, place) VALUES(?, ?, ?, ?)",
        SCN_VALUES(SCN_INT(scene), SCN_INT(parent.scene), SCN_INT(parent.last), SCN_INT(place)));
}

scn_scene_span scn_forks_parent(scn_db *db, int64_t scene) {
    scn_rows *rows = scn_db_query(db, "SELECT parent, revision FROM forks WHERE scene = ?",
                                  SCN_VALUES(SCN_INT(scene)));
    if (!scn_db_next(db, rows)) {
        return (scn_scene_span){0};
    }
    scn_scene_span parent = {scn_column_int(rows, 0), scn_column_int(rows, 1)};
    // A parent is older than its fork, so no chain is endless.
    return parent.scene < scene || scn_db_damaged(db, "a scene is forked from a later one")
               ? parent
               : (scn_scene_span){0};
}

scn_scene_span scn_forks_inherited(scn_db *db, scn_scene_span span) {
    scn_scene_span parent = scn_forks_parent(db, span.scene);
    parent.last = parent.last < span.last ? parent.last : span.last;
    return parent;
}

int64_t scn_forks_owner(scn_db *db, int64_t scene, int64_t revision) {
    scn_scene_span parent = scn_forks_parent(db, scene);
    return parent.scene && revision <= parent.last ? scn_forks_owner(db, parent.scene, revision)
                                                   : scene;
}
