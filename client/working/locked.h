// Edits that met a colleague's lock. The editor still shows them, so its next edit there starts
// from a value that the server never had:
//
//     Door 0 -> 1    meets the lock, and the door stays at 0
//     Door 1 -> 2    would conflict, though nobody else has moved it; it is sent as 0 -> 2
#ifndef SCN_WORKING_LOCKED_H
#define SCN_WORKING_LOCKED_H

#include "client/replica/replica.h"

// Both belong in a transaction. `conflicts` are those that the diff `work` has opened, or NULL.
void scn_locked_add(scn_replica *replica, scn_str work, const json_t *conflicts);
// Appends the edits as they are to be sent. False, with nothing appended, when that is as they are.
bool scn_locked_rebase(scn_replica *replica, const scn_diff *edits, scn_diff *rebased);

#endif
