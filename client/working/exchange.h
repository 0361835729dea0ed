// Working copies and the server, on one loop: what `sync` and `watch` have in common. It runs the
// replicas, and asks whether a save that is in doubt is a past revision.
#ifndef SCN_WORKING_EXCHANGE_H
#define SCN_WORKING_EXCHANGE_H

#include "client/net/channel.h"
#include "client/working/working.h"

typedef struct scn_exchange scn_exchange;

typedef struct scn_exchange_options {
    void *user;
    // Something has come from the server for this copy. It may call scn_exchange_advance.
    void (*on_progress)(void *user, scn_working *working);
    // `error` is NULL when a connection has been made. A lost one is tried again.
    void (*on_connection)(void *user, const scn_error *error);
    int timeout_ms;                  // for a silent server; 0 is the default
    scn_channel_traffic *on_traffic; // may be NULL
    void *traffic_user;
} scn_exchange_options;

// Borrows the copies. Neither callback may stop it.
scn_exchange *scn_exchange_start(struct uv_loop_s *loop, const scn_invite *invite,
                                 scn_working *const *copies, size_t count,
                                 const scn_exchange_options *options);
// The memory goes once the loop has run again.
void scn_exchange_stop(scn_exchange *exchange);
// After a capture: asks about a save that is in doubt, or lets the outbox go.
void scn_exchange_advance(scn_exchange *exchange, scn_working *working);

#endif
