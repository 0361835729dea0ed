// What the hub does unasked: snapshots, trimming, freeing idle scenes, and watching the disk.
#ifndef SCN_HUB_MAINTENANCE_H
#define SCN_HUB_MAINTENANCE_H

#include "server/hub/request.h"

void scn_maintenance_sweep(scn_hub *hub);
// For a revision that has just been decided: if a small scene is due a snapshot, copies it now, so
// that later edits need not stop for that. Otherwise NULL. Free it if the revision is not stored.
scn_request *scn_maintenance_prepare_snapshot(scn_room *room);
// For a revision that has just been stored: takes the prepared snapshot, or one that is due.
void scn_maintenance_snapshot(scn_room *room, scn_request *prepared);
// Takes the scene out of memory, to be read from the store when it is next needed.
void scn_maintenance_unload(scn_room *room);

#endif
