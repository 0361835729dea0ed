// What the hub does unasked: snapshots, trimming, freeing idle scenes, and watching the disk.
#ifndef SCN_HUB_MAINTENANCE_H
#define SCN_HUB_MAINTENANCE_H

#include "server/hub/request.h"

void scn_maintenance_sweep(scn_hub *hub);
// Takes a snapshot once the log since the last one has grown enough to pay for it.
void scn_maintenance_snapshot(scn_room *room);
// Takes the scene out of memory, to be read from the store when it is next needed.
void scn_maintenance_unload(scn_room *room);

#endif
