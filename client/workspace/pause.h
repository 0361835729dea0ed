// Whether the user has paused the whole project, so that no level is added, moved or archived. This
// module owns that note in the folder's store. Each working copy has a pause of its own besides.
#ifndef SCN_WORKSPACE_PAUSE_H
#define SCN_WORKSPACE_PAUSE_H

#include "client/workspace/context.h"

// In a transaction.
bool scn_workspace_is_paused(const scn_project_folder *folder);
// Stores the run's decision to pause or resume, if it has one for the whole project. Outside any
// transaction.
bool scn_workspace_note_pause(const scn_workspace_context *context, scn_error *error);

#endif
