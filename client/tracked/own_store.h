// Where a tracked file's own store lies: in the state folder of its root, under the file's path
// from there. The root is the file's own folder, unless an editor would show that among its assets;
// then it is the project's folder.
//
//     STATE/Assets/Scenes/Level.hazel/store.db    the replica, and what we remember of the file
//     STATE/Assets/Scenes/Level.hazel/lock
//     STATE/Assets/Scenes/Level.hazel/kept/       copies of what we replaced or set aside
#ifndef SCN_TRACKED_OWN_STORE_H
#define SCN_TRACKED_OWN_STORE_H

#include "client/tracked/state_folder.h"

// Zero is none. Owns its strings.
typedef struct scn_own_store {
    char *file; // as it was given, or what that links to
    char *root;
    char *store;
    char *lock;
    char *kept;
} scn_own_store;

// False when neither `file` nor what it links to has a store. One that lies where it should not,
// as those of earlier releases may, is moved first.
bool scn_own_store_find(const char *file, scn_own_store *location);
// Makes the folder for a store.
bool scn_own_store_make(const char *file, scn_own_store *location, scn_error *error);
// Removes all but the kept copies. The store must be closed.
bool scn_own_store_remove(const scn_own_store *location, scn_error *error);
void scn_own_store_free(scn_own_store *location);

#define SCN_NOTHING_TRACKED                                                                        \
    "no file below this folder is tracked; `scenesync publish FILE` shares one, and `scenesync "   \
    "clone NAME FILE` gets one"

// Appends the files below `folder` that have a store, in order of name, whether or not they still
// exist. It follows links to folders.
bool scn_own_store_list_files(const char *folder, scn_arena *arena, scn_strs *files,
                              scn_error *error);

#endif
