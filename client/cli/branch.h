// The branch that a command is about: that of --branch, or else the one that this folder follows.
#ifndef SCN_CLI_BRANCH_H
#define SCN_CLI_BRANCH_H

#include "client/cli/server.h"

// A project's name as requests have it, such as "game:night". One that has a branch in it,
// even "game:main", keeps that. NULL on failure.
const char *cli_project_on_branch(cli_call *call, scn_str project);
// Makes it the same scene on that branch. A tracked file's scene changes only with --branch.
bool cli_scene_on_branch(cli_call *call, cli_scene *scene);
// The same for a name alone, such as one that a scene is to be given.
const char *cli_name_on_branch(cli_call *call, const char *name);

// Whether this folder is a project's, and follows another branch than main.
bool cli_is_on_branch(void);

// A request about the branch of a project that is named as above.
scn_message cli_branch_request(const char *type, const char *project);

#endif
