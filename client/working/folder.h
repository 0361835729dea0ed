// Where a tracked file's working copy lives. No path is stored, so a project can be moved or
// copied.
//
//     Level.hazel
//     .scenesync/.gitignore
//     .scenesync/Level.hazel/store.db    the replica, and what we remember of the file
//     .scenesync/Level.hazel/lock
//     .scenesync/Level.hazel/kept/       copies of what we replaced or set aside
#ifndef SCN_WORKING_FOLDER_H
#define SCN_WORKING_FOLDER_H

#include "common/base/error.h"
#include "common/base/text.h"

// Owns its strings.
typedef struct scn_working_paths {
    char *file;
    char *shared; // .scenesync
    char *own;
    char *store;
    char *lock;
    char *kept;
} scn_working_paths;

// Looks beside `file`, and then beside what it links to.
scn_working_paths scn_working_paths_of(const char *file);
void scn_working_paths_free(scn_working_paths *paths);
bool scn_working_folder_make(const scn_working_paths *paths, scn_error *error);
// Removes all but the kept copies. The store must be closed.
bool scn_working_folder_remove(const scn_working_paths *paths, scn_error *error);

#define SCN_NOTHING_TRACKED                                                                        \
    "no file below this folder is tracked; `scenesync publish FILE` shares one, and `scenesync "   \
    "clone NAME FILE` gets one"

// Appends the tracked files below `folder`, in order of name, whether or not they still exist.
bool scn_working_find_files(const char *folder, scn_arena *arena, scn_strs *files,
                            scn_error *error);

// Why a copy is kept. Saves come often, and are kept for less long than the rest.
typedef enum scn_kept_kind {
    SCN_KEPT_SAVE,
    SCN_KEPT_DISCARDED,
    SCN_KEPT_DISPLACED,
    SCN_KEPT_LOST_SCENE,
    SCN_KEPT_DIFF,
} scn_kept_kind;

// Keeps a copy and lets old ones go. Returns its path, to be released with free(), or NULL.
char *scn_keep_copy(const scn_working_paths *paths, scn_kept_kind kind, scn_str content,
                    scn_error *error);
// Appends the copies' paths, oldest first.
void scn_kept_copies(const scn_working_paths *paths, scn_arena *arena, scn_strs *copies);

#endif
