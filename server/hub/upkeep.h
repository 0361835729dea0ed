// What the hub does unasked: snapshots, trimming, freeing idle scenes, and watching the disk.
#ifndef SCN_HUB_UPKEEP_H
#define SCN_HUB_UPKEEP_H

#include "server/hub/request.h"

void scn_upkeep_sweep(scn_hub *hub);
// Takes a snapshot once the log since the last one has grown enough to pay for it.
void scn_upkeep_snapshot(scn_room *room);
// Takes the scene out of memory, to be read from the store when it is next needed.
void scn_upkeep_unload(scn_room *room);

#endif
