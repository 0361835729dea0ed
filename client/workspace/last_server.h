// Which server the folder's scenes came from. This module owns that note in the folder's store.
// A server may change its address and certificate. But a project of the same name on a server that
// has none of our scenes is another project, and its list must not move our files.
#ifndef SCN_WORKSPACE_LAST_SERVER_H
#define SCN_WORKSPACE_LAST_SERVER_H

#include "client/workspace/context.h"

// Both belong in a transaction. `*is_known` says whether any server has been noted.
bool scn_last_server_is(const scn_workspace_context *context, const scn_invite *invite,
                        bool *is_known);
// Notes the server that has listed `scenes`, or fails if its project is another one.
bool scn_last_server_accept(const scn_workspace_context *context, const scn_invite *invite,
                            const json_t *scenes, scn_error *error);

#endif
