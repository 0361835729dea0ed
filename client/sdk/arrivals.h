// How the replica's view has changed since the level last took it. Entities are immutable, so the
// two threads share them; the rest belongs to whichever thread has the struct.
#ifndef SCN_SDK_ARRIVALS_H
#define SCN_SDK_ARRIVALS_H

#include "common/base/table.h"
#include "common/scene/scene.h"

// One entity as the view now has it, or last had it.
typedef struct scn_arrival {
    scn_entity *entity;
    bool removed;
} scn_arrival;

// The step is empty when there was nothing to remove.
scn_step scn_arrival_put(const scn_arrival *arrival, scn_scene *scene);

// Zero is no change.
typedef struct scn_arrivals {
    scn_scene *scene; // the first time, all of it
    scn_table roster; // and then its entities, as scn_roster_fill gives them
    scn_table by_id;  // of scn_arrival
    // After a change of schema or dialect: the scene as it is once all of `by_id` is in, with its
    // links built, since building them on the level's thread would cost it many frames.
    scn_scene *successor;
    uint64_t included; // how many of the level's edits the view includes
} scn_arrivals;

// Moves `later` into `earlier`, leaving in it what that overwrites. So a level that stops updating
// costs no more than a scene.
void scn_arrivals_merge(scn_arrivals *earlier, scn_arrivals *later);
void scn_arrivals_free(scn_arrivals *arrivals);

// Every entity by its id, retained, and last first, so that they can be taken from the end.
void scn_roster_fill(scn_table *roster, const scn_scene *scene);
void scn_roster_free(scn_table *roster);

#endif
