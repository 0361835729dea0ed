// Sends and receives once, for any number of working copies over one connection.
#ifndef SCN_WORKING_SYNC_H
#define SCN_WORKING_SYNC_H

#include "client/working/working.h"
#include "protocol/invite.h"

typedef enum scn_decision {
    SCN_DECIDE_NOTHING,
    SCN_DECIDE_CONFIRM, // send a held save
    SCN_DECIDE_DISCARD, // set a held or refused save aside, or write a missing file again
    SCN_DECIDE_REVERT,  // take back what the last save lacked
} scn_decision;

// Fails when the server cannot be reached or turns us away; saves are captured all the same. How it
// went for each copy is in its status and its notes. `timeout_ms` is for a silent server, or 0.
bool scn_working_sync(const scn_invite *invite, int timeout_ms, scn_working *const *copies,
                      size_t count, scn_decision decision, scn_error *error);

#endif
