// Finds a git work tree without running git, which may not be installed, and which the library must
// not start inside its host.
#ifndef SCN_TRACKED_WORK_TREE_H
#define SCN_TRACKED_WORK_TREE_H

#include "client/platform/file.h"

// The nearest folder from `path` up that has a .git, to be released with free(), or NULL. `info` is
// of that .git.
char *scn_work_tree_top(const char *path, scn_file_info *info);
// Where that work tree has its part of .git, and where `folder`, which is absolute, lies within the
// work tree. False when there is none. Release both with free().
bool scn_work_tree_locate(const char *folder, char **git_folder, char **within);

#endif
