// Projects, and the history of each one's list of scenes. The list itself is the scenes whose names
// begin with the project's; this history says how it came to be so. A record that was read borrows
// its text until the next row.
#ifndef SCN_STORE_PROJECTS_H
#define SCN_STORE_PROJECTS_H

#include "server/store/checkpoints.h"
#include "server/store/revisions.h"

typedef struct scn_project_record {
    int64_t id;
    scn_str name;
    scn_str settings; // a JSON object, which only clients read
    scn_str author;
    int64_t time;
    bool is_protected;
    // Only of a branch.
    int64_t main;
    scn_str label;       // the checkpoint that it began at, if any
    int64_t first_scene; // the ids that were set aside for the scenes that it began with
    int64_t last_scene;
    bool deleted;
} scn_project_record;

// Adds the project, or replaces the settings of the one with its id.
void scn_projects_put(scn_db *db, const scn_project_record *project);
void scn_projects_set_flags(scn_db *db, int64_t project, bool is_protected, bool deleted);
scn_rows *scn_projects_list(scn_db *db);
bool scn_projects_next(scn_db *db, scn_rows *rows, scn_project_record *project);

// A scene was added, moved, archived or brought back. Each change holds the whole result.
typedef struct scn_path_change {
    scn_str kind; // "add", "move", "archive", "unarchive", or "fork" (branches.h)
    int64_t scene;
    scn_str path;
    scn_str from; // the name or path that it had, if that was another
    bool archived;
    scn_str author;
    int64_t time;
    scn_str recovered_by;
    // Only when it was read.
    int64_t number;
    scn_str uid;
} scn_path_change;

#define SCN_LAST_CHANGE SCN_LAST_REVISION

void scn_path_changes_add(scn_db *db, int64_t project, const scn_path_change *change);
// Rows for scn_path_changes_next: those up to a number, newest first.
scn_rows *scn_path_changes_back_from(scn_db *db, int64_t project, int64_t last);
// The same: each scene's latest change, of those up to both a number and a time, by path.
scn_rows *scn_path_changes_latest(scn_db *db, int64_t project, int64_t last, int64_t time);
bool scn_path_changes_next(scn_db *db, scn_rows *rows, scn_path_change *change);

// A project's checkpoint is one of the same label on every scene, and a place in the history of
// the list, which `revision` holds.
typedef struct scn_project_checkpoint {
    scn_checkpoint checkpoint;
    int64_t scenes;
} scn_project_checkpoint;

// Names the latest revision of every scene that is not archived, as this transaction sees them, and
// counts them. Fails with SCN_EXISTS, writing nothing, when the label names anything else.
bool scn_project_checkpoints_add(scn_db *db, int64_t project, scn_project_checkpoint *checkpoint,
                                 scn_error *error);
bool scn_project_checkpoints_find(scn_db *db, int64_t project, scn_str label,
                                  scn_project_checkpoint *checkpoint);
scn_rows *scn_project_checkpoints_list(scn_db *db, int64_t project);
bool scn_project_checkpoints_next(scn_db *db, scn_rows *rows, scn_project_checkpoint *checkpoint);

#endif
