// The project that a command is about, as commands ask the server about it.
#ifndef SCN_CLI_PROJECT_H
#define SCN_CLI_PROJECT_H

#include "client/cli/server.h"

// That of --project, or else the one whose scenesync.yaml is in or above this folder, on the branch
// that the command is about (branch.h). Otherwise it fails as a command does that lacks `what` it
// needs, such as "a SCENE".
const char *cli_find_project(cli_call *call, const char *what);
// A request about that project.
scn_message cli_project_request(const char *type, const char *project);
// The entries of its scenes, archived ones too, which the caller owns; or NULL.
json_t *cli_list_project(cli_call *call, const char *project);
// Appends every change to its list, newest first.
bool cli_read_project_log(cli_call *call, const char *project, json_t *changes);
// Says in `object` which scene it belongs to, since a result may hold several scenes'.
void cli_mark_scene(json_t *object, const json_t *entry);

// What these commands do when they are given no scene.
bool cli_project_log(cli_call *call);
bool cli_project_conflicts(cli_call *call);
bool cli_project_check(cli_call *call);
// `root` is its folder, or NULL.
bool cli_branch_check(cli_call *call, const char *project, const char *root);
bool cli_project_who(cli_call *call);
bool cli_project_checkpoint(cli_call *call);
bool cli_project_checkpoints(cli_call *call);
bool cli_project_export(cli_call *call);

#endif
