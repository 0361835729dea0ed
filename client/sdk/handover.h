// Works out what the level must be given to have the replica's view: all of it at first, and then
// entity by entity. It owns a copy of what it has given, on the worker's thread.
#ifndef SCN_SDK_HANDOVER_H
#define SCN_SDK_HANDOVER_H

#include "client/sdk/arrivals.h"

// Zero has given nothing.
typedef struct scn_handover {
    scn_scene *given;
} scn_handover;

// Fills the empty `arrivals`. Only the entities in `touched` may differ, unless that is NULL.
void scn_handover_collect(scn_handover *handover, const scn_scene *view, const scn_strs *touched,
                          scn_arrivals *arrivals);
void scn_handover_free(scn_handover *handover);

#endif
