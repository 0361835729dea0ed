// Makes a project's folder follow another branch. One transaction does it, and writes no scene: a
// file that both branches have stays where it is, and its ledger goes to the other's working copy
// (client/working/switches.h), whose next turn brings the file in line as it does after anyone's
// edit. A file that only the branch that is left has is set aside, and comes back with it.
#ifndef SCN_WORKSPACE_SWITCHING_H
#define SCN_WORKSPACE_SWITCHING_H

#include "client/workspace/workspace.h"

typedef struct scn_switch {
    const char *branch;
    const json_t *listed; // its entries; may be NULL if the folder has followed it before
    bool carry;           // unsent edits go along, as when main is protected and has denied them
} scn_switch;

// The folder must be opened again afterwards, and synced.
bool scn_workspace_switch(const scn_project_folder *folder, const scn_switch *to, scn_error *error);

// Sends the work that waits on branches which the folder has left, if there is an invite, and tells
// of what still waits.
void scn_workspace_send_parked(const scn_project_folder *folder, const scn_invite *invite,
                               const scn_workspace_options *options);

#endif
