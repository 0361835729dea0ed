// Which branch a project's folder follows, and the members of the branches that it has left. Those
// are parked: out of the roster, with their replicas, unsent work and wishes as they were, and with
// `here` the path at which their file last was. All of this belongs in a transaction.
#ifndef SCN_PROJECT_PARKING_H
#define SCN_PROJECT_PARKING_H

#include "client/project/roster.h"

// To be released with free().
char *scn_parking_current_branch(scn_local *store);
// Parks the roster's members, and makes those of `branch` the roster's.
void scn_parking_switch(scn_local *store, scn_str branch);

typedef struct scn_parked {
    const char *branch;
    scn_project_member member; // its stored fields
} scn_parked;

// Zero is empty. Its texts lie in the arena that it was read into.
typedef SCN_VECTOR(scn_parked) scn_parked_list;

void scn_parking_list(scn_local *store, scn_arena *arena, scn_parked_list *list);
// Adds it, or replaces the one with its key.
void scn_parking_put(scn_local *store, const scn_parked *parked);
// Another branch that had a file at this path when it was left, to be released with free(); or
// NULL.
char *scn_parking_branch_at(scn_local *store, scn_str path);
// For a file that could not be made a member: it is the present branch's, unless it is another's
// already, until it is released.
void scn_parking_claim(scn_local *store, scn_str path);
void scn_parking_release(scn_local *store, scn_str path);

#endif
