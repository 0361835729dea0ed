// What git has done to a project's folder as a whole. Files come and go when git changes branch,
// and that is no change to the project: while the folder is git's, no scene is added, moved, or
// written at a new path. client/git answers the same question for the contents of one file.
#ifndef SCN_WORKSPACE_CHECKOUT_H
#define SCN_WORKSPACE_CHECKOUT_H

#include "client/git/review.h"
#include "client/store/local.h"

typedef struct scn_checkout scn_checkout;

// Never NULL. Outside git, every answer is no. The store is borrowed.
scn_checkout *scn_checkout_open(const char *root, scn_local *store);
void scn_checkout_close(scn_checkout *checkout);

// Whether git may have done something since the last look. It costs a few calls of stat.
bool scn_checkout_is_stale(scn_checkout *checkout);
// Takes a look, given the paths of the scenes and of the files that may become scenes. With
// `resume`, the present branch follows the team from now on. Call it in a transaction.
void scn_checkout_look(scn_checkout *checkout, const scn_strs *paths, bool resume);
// Why the folder is git's, such as "a rebase is under way"; NULL when it is not.
const char *scn_checkout_claim(const scn_checkout *checkout);
// Whether that is only because a command is at work, and will pass in a moment.
bool scn_checkout_is_running(const scn_checkout *checkout);

// The path from the top of the work tree, or NULL outside git. Valid until the next call.
const char *scn_checkout_path(scn_checkout *checkout, scn_str path);
// The id of what HEAD has at a path, or nothing. Valid until the next call.
scn_str scn_checkout_blob(scn_checkout *checkout, scn_str path);
// Whether the file there is what HEAD has.
bool scn_checkout_is_unchanged(scn_checkout *checkout, scn_str path);
// Appends the versions that git has lately put at a path on branches that do not follow the team.
// Their ids are valid until the next call. Call it in a transaction.
void scn_checkout_other_versions(scn_checkout *checkout, scn_str path, scn_git_versions *versions);
// Whether git ignores the folder that holds the path, as it does a build's output.
bool scn_checkout_ignores_folder_of(scn_checkout *checkout, scn_str path);

#endif
