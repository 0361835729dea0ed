// From a message to its handler: the checks that every request meets, and the order within a room.
#ifndef SCN_HUB_DISPATCH_H
#define SCN_HUB_DISPATCH_H

#include "server/hub/request.h"

typedef struct scn_handler {
    scn_step_fn *start;
    // Picks the room of a request that names no scene. NULL leaves the cause in the request.
    scn_room *(*route)(scn_request *request);
    // Tried first, while earlier changes may be on their way to the disk. True if it took over.
    bool (*fast_path)(scn_request *request);
    // Whether it will read all of the scene. A room has one such request under way at a time.
    bool (*scans)(const scn_request *request);
    bool instant;  // it ends at once, and neither waits for the disk nor holds the room
    bool unqueued; // nor does it wait behind the room's other requests
    bool loads;    // it needs the scene in memory
    bool changes;  // it is refused in an archived scene, a deleted branch or a protected main
    bool bulky;    // its answer may be large
} scn_handler;

// The one thing that requests/ gives the hub, which otherwise knows no request by name.
const scn_handler *scn_handler_for(scn_request_type type);

// Consumes the message.
void scn_dispatch(scn_peer *peer, scn_message *message);
// Queues a task of the hub's own in a room.
scn_request *scn_dispatch_task(scn_room *room, const scn_handler *handler);
// Starts the requests that the room has become ready for.
void scn_dispatch_room(scn_room *room);

#endif
