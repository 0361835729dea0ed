// Sends and receives once, for any number of tracked files over one connection.
#ifndef SCN_TRACKED_SYNC_H
#define SCN_TRACKED_SYNC_H

#include "client/net/channel.h"
#include "client/tracked/tracked.h"

// Zero is an ordinary sync.
typedef struct scn_sync_options {
    int timeout_ms;                  // for a silent server
    scn_channel_traffic *on_traffic; // for showing progress; may be NULL
    void *user;
    bool *reached; // set once a connection has been made, even if it is then lost; may be NULL
} scn_sync_options;

// Fails when the server cannot be reached or turns us away; saves are taken all the same. How it
// went for each file is in its working copy's status and events.
bool scn_tracked_sync(const scn_invite *invite, scn_tracked *const *files, size_t count,
                      const scn_sync_options *options, scn_error *error);

#endif
