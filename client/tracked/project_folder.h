// A project's folder, and where its state lives. Like a single file's, that holds no absolute path,
// so the folder can be moved or copied.
//
//     STATE/project-NAME/project.db      the roster, and every scene's working copy
//     STATE/project-NAME/lock
//     STATE/project-NAME/kept/KEY/     copies of what we replaced
//     STATE/project-NAME/aside/KEY.yaml   the file of a scene that is archived
#ifndef SCN_TRACKED_PROJECT_FOLDER_H
#define SCN_TRACKED_PROJECT_FOLDER_H

#include "client/project/config.h"
#include "client/tracked/tracked.h"

// Owns its parts, and nothing changes them while it is open.
typedef struct scn_project_folder {
    char *root; // resolved
    scn_project_config config;
    char *state;
    scn_local *store; // NULL when the folder has not joined, and was not to be made to
    char *branch;     // that it followed when it was opened
    char *project;    // as requests have it on that branch, such as "game:night"
} scn_project_folder;

// Close it either way.
bool scn_project_folder_open(scn_project_folder *folder, const char *root, bool make,
                             scn_error *error);
void scn_project_folder_close(scn_project_folder *folder);
// Renames any state that an earlier project of this name has left, so that a new one starts afresh.
bool scn_project_folder_retire(const char *root, scn_str project, scn_error *error);
// Whether it has come to follow another branch since it was opened.
bool scn_project_folder_has_switched(const scn_project_folder *folder);

// For the working copy under `key`, with its texts in `arena`.
scn_tracked_place scn_project_place(const scn_project_folder *folder, int64_t key, const char *file,
                                    scn_arena *arena);
// To be released with free().
char *scn_project_aside_file(const scn_project_folder *folder, int64_t key);

// Opens the folder of the project that `file` lies in, if any, and finds the key of the file's
// working copy there: 0 when it has none. Close the folder either way.
bool scn_project_locate(const char *file, scn_project_folder *folder, int64_t *key,
                        scn_error *error);

#endif
