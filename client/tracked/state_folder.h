// The folder that holds our state for the files below a root. Outside git it is ROOT/.scenesync.
// In a work tree that is within reach of `git clean`, so the state lies in .git, and
// ROOT/.scenesync only says where, in case ROOT is moved or copied by itself:
//
//     game/.scenesync/.gitignore
//     game/.scenesync/elsewhere
//     .git/scenesync/game/.scenesync/
#ifndef SCN_TRACKED_STATE_FOLDER_H
#define SCN_TRACKED_STATE_FOLDER_H

#include "common/base/error.h"
#include "common/base/text.h"

#define SCN_STATE_FOLDER ".scenesync"

// Both first bring the state along if the root has been moved or copied, or has come into git.
// Release the absolute path with free(). The second gives NULL where the first would make a folder.
char *scn_state_folder(const char *root, scn_error *error);
char *scn_state_folder_find(const char *root);
// Removes the folders that hold nothing any more.
void scn_state_folder_prune(const char *root);

// Appends the roots at or below `folder`, which is absolute, that have state inside .git.
void scn_state_folder_list_hidden(const char *folder, scn_arena *arena, scn_strs *roots);

#endif
