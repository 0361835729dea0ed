// The operator's limits on what a project stores and on how fast a token asks. Both refuse with
// SCN_STORAGE, which tells a client to keep its work and send it again later.
#ifndef SCN_HUB_QUOTA_H
#define SCN_HUB_QUOTA_H

#include "server/hub/request.h"

// Counts what a scene has come to store, or has ceased to.
void scn_quota_add_bytes(scn_room *room, int64_t bytes);
// Whether the project may store `bytes` more. A scene that is in none, where `project` is NULL, has
// the quota to itself. `error` may be NULL.
bool scn_quota_has_room(const scn_room *room, const scn_project *project, size_t bytes,
                        scn_error *error);

// What a token may still ask. The hub owns it, and every connection with that token shares it.
scn_allowance *scn_quota_allowance(scn_hub *hub, scn_str token);
// Counts one request, unless the token has none left. `error` may be NULL.
bool scn_quota_spend(const scn_peer *peer, scn_error *error);
void scn_quota_refund(const scn_peer *peer);
void scn_quota_free(scn_hub *hub);

#endif
