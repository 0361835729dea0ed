// sync, watch and status for a project's folder.
#ifndef SCN_CLI_WORKSPACE_H
#define SCN_CLI_WORKSPACE_H

#include "client/cli/call.h"
#include "client/workspace/switching.h"

// The root of the project that the arguments' files and folders are all in or, with none, that this
// folder is in. NULL when there is none, or a file is tracked by itself or is no scene by its
// patterns.
const char *cli_find_workspace(cli_call *call);

// Each is about the arguments, or else the whole project, and makes the result. With no invite, a
// sync does what it can without the server.
bool cli_sync_workspace(cli_call *call, const char *root, const scn_invite *invite,
                        const scn_working_options *options);
// Syncs, switches and syncs again. With no server, `invite` is NULL.
bool cli_switch_workspace(cli_call *call, const char *root, const scn_invite *invite,
                          const scn_switch *to);
// Says so if this folder follows `project`, as in "game:night", and has work that the server lacks.
void cli_warn_of_unsent(const char *project);
bool cli_watch_workspace(cli_call *call, const char *root, const scn_invite *invite);
bool cli_inspect_workspace(cli_call *call, const char *root);
// The first sync of a whole folder, with the invite that the call is connected by.
bool cli_begin_workspace(cli_call *call, const char *root, scn_workspace_purpose purpose);

#endif
