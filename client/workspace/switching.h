// Makes a project's folder follow another branch. One transaction does it, and writes no scene: a
// file that both branches have stays where it is, and its ledger goes to the other's working copy
// (client/working/switches.h), whose next turn brings the file in line as it does after anyone's
// edit. A file that only the branch that is left has is set aside, and comes back with it.
#ifndef SCN_WORKSPACE_SWITCHING_H
#define SCN_WORKSPACE_SWITCHING_H

#include "client/workspace/workspace.h"

// `listed` is the entries of that branch's scenes. It may be NULL for a branch that the folder has
// followed before. The folder must be opened again afterwards, and synced.
bool scn_workspace_switch(const scn_project_folder *folder, const char *branch,
                          const json_t *listed, scn_error *error);

// Sends the work that waits on branches which the folder has left, if there is an invite, and tells
// of what still waits.
void scn_workspace_send_parked(const scn_project_folder *folder, const scn_invite *invite,
                               const scn_workspace_options *options);

#endif
