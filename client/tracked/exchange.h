// Tracked files and the server, on one loop: what `sync` and `watch` have in common. It runs their
// replicas, carries their questions, and gives each a turn whenever it may have something to do.
#ifndef SCN_TRACKED_EXCHANGE_H
#define SCN_TRACKED_EXCHANGE_H

#include "client/replica/driver.h"
#include "client/tracked/tracked.h"

typedef struct scn_exchange scn_exchange;

// Callbacks come from the loop. They may add and remove files, but not stop the exchange.
typedef struct scn_exchange_options {
    void *user;
    // The file has had a turn, so it may have events or a new status. `explain` is set once for
    // each explanation or problem in that status, when it has lasted long enough to be worth
    // saying.
    void (*on_turn)(void *user, scn_tracked *tracked, bool explain);
    // `error` is NULL when a connection has been made. A lost one is tried again.
    void (*on_connection)(void *user, const scn_error *error);
    void (*on_message)(void *user, scn_message *message); // an event for no replica; may be NULL
    int timeout_ms;                                       // for a silent server; 0 is the default
    int gather_ms;                                        // as for the driver
    scn_channel_traffic *on_traffic;                      // may be NULL
    void *traffic_user;
} scn_exchange_options;

scn_exchange *scn_exchange_start(struct uv_loop_s *loop, const scn_invite *invite,
                                 const scn_exchange_options *options);
// The memory goes once the loop has run again.
void scn_exchange_stop(scn_exchange *exchange);
// Who is signed in, and whether they are more than a viewer, as of the last connection.
const char *scn_exchange_user(const scn_exchange *exchange);
bool scn_exchange_may_edit(const scn_exchange *exchange);
// For requests of the caller's own.
scn_driver *scn_exchange_driver(scn_exchange *exchange);

// Borrows the file until it is removed. Its first turn comes before anything of it is sent.
void scn_exchange_add(scn_exchange *exchange, scn_tracked *tracked);
void scn_exchange_remove(scn_exchange *exchange, scn_tracked *tracked);
// Gives the file a turn after so many milliseconds, as when it has been saved.
void scn_exchange_schedule(scn_exchange *exchange, scn_tracked *tracked, int after_ms);

#endif
