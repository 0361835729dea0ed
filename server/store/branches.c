#include "server/store/branches.h"

#include "server/store/scenes.h"

#include <assert.h>

bool scn_branches_fork(scn_db *db, const scn_project_record *branch, scn_error *error) {
    scn_project_checkpoint at = {.checkpoint.revision = SCN_LAST_CHANGE};
    if (branch->label.len > 0 &&
        !scn_project_checkpoints_find(db, branch->main, branch->label, &at)) {
        return scn_fail(error, SCN_NOT_FOUND,
                        "main has no checkpoint called %.*s; `scenesync checkpoints` lists those "
                        "it has",
                        SCN_FMT(branch->label));
    }
    int64_t scene = branch->first_scene;
    scn_rows *rows = scn_path_changes_latest(db, branch->main, at.checkpoint.revision, INT64_MAX);
    for (scn_path_change change; scn_path_changes_next(db, rows, &change);) {
        if (!change.archived) {
            int64_t revision = branch->label.len > 0
                                   ? scn_checkpoints_find(db, change.scene, branch->label)
                                   : scn_revisions_last(db, change.scene);
            assert(scene <= branch->last_scene);
            scn_forks_add(db, scene++, (scn_scene_span){change.scene, revision}, change.number);
        }
    }
    return true;
}

scn_rows *scn_branches_untouched(scn_db *db, int64_t branch, int64_t scene) {
    return scn_db_query(
        db,
        "SELECT forks.scene, revision, uid, projects.name, path, paths.author, paths.time"
        " FROM projects CROSS JOIN forks CROSS JOIN scenes CROSS JOIN paths"
        " WHERE projects.id = ?1 AND forks.scene BETWEEN max(first_scene, ?2)"
        " AND min(last_scene, ?3) AND scenes.id = parent AND key = (main << ?4) + place"
        " AND NOT EXISTS (SELECT 1 FROM scenes WHERE id = forks.scene)",
        SCN_VALUES(SCN_INT(branch), SCN_INT(scene), SCN_INT(scene ? scene : INT64_MAX),
                   SCN_INT(SCN_REVISION_BITS)));
}

bool scn_branches_next_untouched(scn_db *db, scn_rows *rows, scn_untouched *found) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *found = (scn_untouched){scn_twin_uid(scn_column_str(rows, 2),
                                          scn_split_branch_name(scn_column_str(rows, 3)).branch),
                             {SCN_STR("fork"), scn_column_int(rows, 0), scn_column_str(rows, 4),
                              .author = scn_column_str(rows, 5), .time = scn_column_int(rows, 6)},
                             scn_column_int(rows, 1)};
    return true;
}

void scn_branches_touch(scn_db *db, int64_t branch, int64_t scene) {
    scn_buf name = {0};
    scn_rows *rows = scn_branches_untouched(db, branch, scene);
    for (scn_untouched found; scn_branches_next_untouched(db, rows, &found);) {
        scn_str uid = scn_str_of(found.uid.text);
        // Another scene may have been given its uid while the branch was deleted.
        if (scn_scenes_with_uid(db, uid)) {
            continue;
        }
        scn_buf_consume(&name, name.len);
        scn_buf_format(&name, "%.*s/%.*s", SCN_FMT(scn_column_str(rows, 3)),
                       SCN_FMT(found.place.path));
        scn_scenes_add(db, &(scn_listing){found.place.scene, uid, scn_buf_str(&name),
                                          scn_buf_str(&name), .fork = found.revision});
        scn_path_changes_add(db, branch, &found.place);
    }
    scn_buf_free(&name);
}

scn_str scn_branches_first_path(scn_db *db, int64_t main, int64_t scene) {
    scn_rows *rows = scn_db_query(db,
                                  "SELECT path FROM forks CROSS JOIN paths"
                                  " WHERE forks.scene = ? AND place AND key = ? + place",
                                  SCN_VALUES(SCN_INT(scene), SCN_INT(scn_key(main, 0))));
    return scn_db_next(db, rows) ? scn_column_str(rows, 0) : (scn_str){0};
}
