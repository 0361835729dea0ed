// The steps of a drag, relayed at once and never stored. Each follower shows at most one preview,
// which its next replaces. Previews wait beside a reader's queue and not in it, one for each
// author, and join it when it is empty: so a slow reader gets only the latest, and never ahead of a
// revision.
#ifndef SCN_HUB_PREVIEWS_H
#define SCN_HUB_PREVIEWS_H

#include "server/hub/state.h"

// One follower's: what it shows, and what it has yet to be sent. The follower owns it.
typedef struct scn_previews scn_previews;

scn_previews *scn_previews_new(void);
// Withdraws what a follower that is leaving shows, and frees its scn_previews.
void scn_previews_leave(scn_follower *follower);

// `body` is a diff of Sets, or is empty to withdraw. Entities that another has locked are left out.
bool scn_previews_show(scn_follower *author, scn_str body, scn_error *error);
// Queues the previews that wait for a reader, whose queue is empty.
void scn_previews_flush(scn_follower *reader);
// Withdraws those that have not been renewed, or that a lock has overtaken.
void scn_previews_sweep(scn_room *room);

#endif
