// The git work trees that this process has met, each opened once however many of its files are
// tracked. Only the thread that runs the working copies may use them.
#ifndef SCN_TRACKED_REPOSITORIES_H
#define SCN_TRACKED_REPOSITORIES_H

#include "client/git/repository.h"

// The work tree that holds `path`, a file or folder that need not exist. NULL when there is none,
// which takes no process to find out, or when git is not installed.
scn_git *scn_repository_of(const char *path);
// It stays open for the next who needs it. NULL is allowed.
void scn_repository_release(scn_git *git);
// As scn_git_generation, but up to a tenth of a second old, for those who poll many files.
uint64_t scn_repository_generation(scn_git *git);

#endif
