// Folders: making, walking, copying and removing them.
#ifndef SCN_PLATFORM_FOLDER_H
#define SCN_PLATFORM_FOLDER_H

#include "common/base/error.h"

// Makes the folder and any above it, durably. Succeeds when it is there.
bool scn_folder_make(const char *path, scn_error *error);
// Removes the folder and all that it holds, following no links. Succeeds when it is not there.
bool scn_folder_remove(const char *path, scn_error *error);
// Removes the empty folders at and below `path`.
void scn_folder_prune(const char *path);
// `to` must not exist, and appears whole or not at all. Moving copies where it must, between disks.
bool scn_folder_copy(const char *from, const char *to, scn_error *error);
bool scn_folder_move(const char *from, const char *to, scn_error *error);

// `path` is the folder's path joined with `name`. For a folder, the result says whether to go in.
typedef bool scn_folder_visit(void *user, const char *path, const char *name, bool is_folder);

// Visits the entries in order of name. A link counts as a file, so a walk cannot loop. Folders
// below the first that cannot be read are passed over.
bool scn_folder_walk(const char *path, scn_folder_visit *visit, void *user, scn_error *error);
// The same, and tells `visit_link` of each link to a folder, in place of `visit`. Its result is
// unused.
bool scn_folder_walk_with_links(const char *path, scn_folder_visit *visit,
                                scn_folder_visit *visit_link, void *user, scn_error *error);

#endif
