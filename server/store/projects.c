#include "server/store/projects.h"

void scn_projects_put(scn_db *db, const scn_project_record *project) {
    scn_db_run(db,
               "INSERT INTO projects(id, name, settings, author, time, image_bytes, main, label,"
               " first_scene, last_scene) VALUES(?1, ?2, ?3, ?4, ?5, 0, ?6, ?7, ?8, ?9)"
               " ON CONFLICT(id) DO UPDATE SET settings = ?3",
               SCN_VALUES(SCN_INT(project->id), SCN_TEXT(project->name),
                          SCN_TEXT(project->settings), SCN_TEXT(project->author),
                          SCN_INT(project->time), SCN_INT(project->main), SCN_TEXT(project->label),
                          SCN_INT(project->first_scene), SCN_INT(project->last_scene)));
}

void scn_projects_set_flags(scn_db *db, int64_t project, bool is_protected, bool deleted) {
    scn_db_run(db, "UPDATE projects SET protected = ?, deleted = ? WHERE id = ?",
               SCN_VALUES(SCN_INT(is_protected), SCN_INT(deleted), SCN_INT(project)));
}

scn_rows *scn_projects_list(scn_db *db) {
    return scn_db_query(db,
                        "SELECT id, name, settings, author, time, protected, main, label,"
                        " first_scene, last_scene, deleted FROM projects ORDER BY id",
                        NULL);
}

bool scn_projects_next(scn_db *db, scn_rows *rows, scn_project_record *project) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *project = (scn_project_record){
        .id = scn_column_int(rows, 0),
        .name = scn_column_str(rows, 1),
        .settings = scn_column_str(rows, 2),
        .author = scn_column_str(rows, 3),
        .time = scn_column_int(rows, 4),
        .is_protected = scn_column_int(rows, 5) != 0,
        .main = scn_column_int(rows, 6),
        .label = scn_column_str(rows, 7),
        .first_scene = scn_column_int(rows, 8),
        .last_scene = scn_column_int(rows, 9),
        .deleted = scn_column_int(rows, 10) != 0,
    };
    return true;
}

static int64_t last_change(scn_db *db, int64_t project) {
    return scn_db_number(db, "SELECT max(key) FROM paths WHERE key BETWEEN ? AND ?",
                         SCN_VALUES(SCN_INT(scn_key(project, 0)),
                                    SCN_INT(scn_key(project, SCN_LAST_CHANGE)))) &
           SCN_LAST_CHANGE;
}

void scn_path_changes_add(scn_db *db, int64_t project, const scn_path_change *change) {
    int64_t number = last_change(db, project) + 1;
    scn_db_run(db,
               "INSERT INTO paths(key, kind, scene, path, former, archived, author, time,"
               " recovered_by) VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scn_key(project, number)), SCN_TEXT(change->kind),
                          SCN_INT(change->scene), SCN_TEXT(change->path), SCN_TEXT(change->from),
                          SCN_INT(change->archived), SCN_TEXT(change->author),
                          SCN_INT(change->time), SCN_TEXT(change->recovered_by)));
}

#define CHANGES                                                                                    \
    "SELECT kind, scene, path, former, paths.archived, author, time, recovered_by, key, uid"       \
    " FROM paths JOIN scenes ON scenes.id = scene "

scn_rows *scn_path_changes_back_from(scn_db *db, int64_t project, int64_t last) {
    return scn_db_query(db,
                        CHANGES "WHERE key BETWEEN ? AND ? AND kind != 'fork' ORDER BY key DESC",
                        SCN_VALUES(SCN_INT(scn_key(project, 0)), SCN_INT(scn_key(project, last))));
}

scn_rows *scn_path_changes_latest(scn_db *db, int64_t project, int64_t last, int64_t time) {
    return scn_db_query(
        db,
        CHANGES "WHERE key IN (SELECT max(key) FROM paths"
                " WHERE key BETWEEN ? AND ? AND time <= ? GROUP BY scene) ORDER BY path",
        SCN_VALUES(SCN_INT(scn_key(project, 0)), SCN_INT(scn_key(project, last)), SCN_INT(time)));
}

bool scn_path_changes_next(scn_db *db, scn_rows *rows, scn_path_change *change) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *change = (scn_path_change){
        .kind = scn_column_str(rows, 0),
        .scene = scn_column_int(rows, 1),
        .path = scn_column_str(rows, 2),
        .from = scn_column_str(rows, 3),
        .archived = scn_column_int(rows, 4) != 0,
        .author = scn_column_str(rows, 5),
        .time = scn_column_int(rows, 6),
        .recovered_by = scn_column_str(rows, 7),
        .number = scn_column_int(rows, 8) & SCN_LAST_CHANGE,
        .uid = scn_column_str(rows, 9),
    };
    return true;
}

typedef struct scene_head {
    int64_t scene;
    int64_t revision;
} scene_head;

typedef SCN_VECTOR(scene_head) scene_heads;

// With `is_repeat`, every scene must have the label already.
static bool find_heads(scn_db *db, int64_t project, scn_str label, bool is_repeat,
                       scene_heads *heads, scn_error *error) {
    scn_rows *rows = scn_path_changes_latest(db, project, SCN_LAST_CHANGE, INT64_MAX);
    for (scn_path_change change; scn_path_changes_next(db, rows, &change);) {
        if (change.archived) {
            continue;
        }
        int64_t revision = scn_revisions_last(db, change.scene);
        int64_t named = scn_checkpoints_find(db, change.scene, label);
        if (named != revision && (named != 0 || is_repeat)) {
            return scn_fail(error, SCN_EXISTS,
                            "the checkpoint %.*s already names an earlier state of %.*s; choose "
                            "another name",
                            SCN_FMT(label), SCN_FMT(change.path));
        }
        SCN_PUSH(*heads, (scene_head){change.scene, revision});
    }
    return true;
}

bool scn_project_checkpoints_add(scn_db *db, int64_t project, scn_project_checkpoint *checkpoint,
                                 scn_error *error) {
    scn_checkpoint *made = &checkpoint->checkpoint;
    scn_project_checkpoint earlier;
    made->revision = last_change(db, project);
    bool is_repeat = scn_project_checkpoints_find(db, project, made->label, &earlier);
    if (is_repeat && earlier.checkpoint.revision != made->revision) {
        return scn_fail(error, SCN_EXISTS,
                        "the checkpoint %.*s already names an earlier state of the project; "
                        "choose another name",
                        SCN_FMT(made->label));
    }
    scene_heads heads = {0};
    bool ok = find_heads(db, project, made->label, is_repeat, &heads, error);
    checkpoint->scenes = (int64_t)heads.count;
    for (size_t i = 0; ok && i < heads.count; i++) {
        scn_checkpoint of_scene = *made;
        of_scene.revision = heads.items[i].revision;
        scn_checkpoints_add(db, heads.items[i].scene, &of_scene);
    }
    if (ok && !is_repeat) {
        scn_db_run(db,
                   "INSERT INTO project_checkpoints(project, label, number, author, time, scenes)"
                   " VALUES(?, ?, ?, ?, ?, ?)",
                   SCN_VALUES(SCN_INT(project), SCN_TEXT(made->label), SCN_INT(made->revision),
                              SCN_TEXT(made->author), SCN_INT(made->time),
                              SCN_INT(checkpoint->scenes)));
    }
    free(heads.items);
    return ok;
}

#define CHECKPOINTS "SELECT label, number, author, time, scenes FROM project_checkpoints "

bool scn_project_checkpoints_find(scn_db *db, int64_t project, scn_str label,
                                  scn_project_checkpoint *checkpoint) {
    scn_rows *rows = scn_db_query(db, CHECKPOINTS "WHERE project = ? AND label = ?",
                                  SCN_VALUES(SCN_INT(project), SCN_TEXT(label)));
    return scn_project_checkpoints_next(db, rows, checkpoint);
}

scn_rows *scn_project_checkpoints_list(scn_db *db, int64_t project) {
    return scn_db_query(db, CHECKPOINTS "WHERE project = ? ORDER BY rowid",
                        SCN_VALUES(SCN_INT(project)));
}

bool scn_project_checkpoints_next(scn_db *db, scn_rows *rows, scn_project_checkpoint *checkpoint) {
    if (!scn_checkpoints_next(db, rows, &checkpoint->checkpoint)) {
        return false;
    }
    checkpoint->scenes = scn_column_int(rows, 4);
    return true;
}
