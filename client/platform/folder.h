// Folders: making, walking and removing them.
#ifndef SCN_PLATFORM_FOLDER_H
#define SCN_PLATFORM_FOLDER_H

#include "common/base/error.h"

// Makes the folder and any above it, durably. Succeeds when it is there.
bool scn_folder_make(const char *path, scn_error *error);
// Removes the folder and all that it holds, following no links. Succeeds when it is not there.
bool scn_folder_remove(const char *path, scn_error *error);

// `path` is the folder's path joined with `name`. For a folder, the result says whether to go in.
typedef bool scn_folder_visit(void *user, const char *path, const char *name, bool is_folder);

// Visits the entries in order of name. A link counts as a file, so a walk cannot loop. Folders
// below the first that cannot be read are passed over.
bool scn_folder_walk(const char *path, scn_folder_visit *visit, void *user, scn_error *error);

#endif
