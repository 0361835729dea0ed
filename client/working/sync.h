// Sends and receives once, for any number of working copies over one connection.
#ifndef SCN_WORKING_SYNC_H
#define SCN_WORKING_SYNC_H

#include "client/net/channel.h"
#include "client/working/working.h"

typedef enum scn_decision {
    SCN_DECIDE_NOTHING,
    SCN_DECIDE_CONFIRM, // send a held save
    SCN_DECIDE_DISCARD, // set a held or refused save aside, or write a missing file again
    SCN_DECIDE_REVERT,  // take back what the last save lacked
} scn_decision;

// Zero is an ordinary sync.
typedef struct scn_sync_options {
    scn_decision decision;
    int timeout_ms;                  // for a silent server
    scn_channel_traffic *on_traffic; // for showing progress; may be NULL
    void *user;
} scn_sync_options;

// Fails when the server cannot be reached or turns us away; saves are captured all the same. How it
// went for each copy is in its status and its notes.
bool scn_working_sync(const scn_invite *invite, scn_working *const *copies, size_t count,
                      const scn_sync_options *options, scn_error *error);

#endif
