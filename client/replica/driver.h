// Runs replicas over the network: it gives each the messages that are for it and the time, and
// sends its requests. They share one connection, except that two replicas of one scene each need
// their own. A replica with no messages and no new work costs nothing. All of it belongs to the
// loop's thread.
#ifndef SCN_REPLICA_DRIVER_H
#define SCN_REPLICA_DRIVER_H

#include "client/net/channel.h"
#include "client/replica/replica.h"

typedef struct scn_driver scn_driver;

// Callbacks come from the loop, outside any transaction, and may call the replicas and the driver,
// but not scn_driver_stop. Any may be NULL.
typedef struct scn_driver_options {
    void *user;
    // The reply to `hello` has `user` and `role`.
    void (*on_connected)(void *user, const scn_message *hello);
    // The connection failed or was lost. It is tried again, after a pause that grows to 5 s.
    void (*on_lost)(void *user, const scn_error *error);
    // The replica has stored messages, so its view or status may have changed. What this adds to
    // its outbox is sent without a wake.
    void (*on_progress)(void *user, scn_replica *replica);
    // An event that is for none of the replicas.
    void (*on_message)(void *user, scn_message *message);
    int timeout_ms; // for signing in, and for a silent server; 0 is the channel's default
    // Events wait this long after the last were stored, so that a stream of them costs few writes
    // to the disk. Replies never wait.
    int gather_ms;
} scn_driver_options;

// Connects, and keeps the replicas in step until it is stopped. It copies the invite.
scn_driver *scn_driver_start(struct uv_loop_s *loop, const scn_invite *invite,
                             const scn_driver_options *options);
// No callback comes after this. The memory goes once the loop has run again.
void scn_driver_stop(scn_driver *driver);
// It borrows a replica from the first of these to the second, which closes its scene on the server.
void scn_driver_add(scn_driver *driver, scn_replica *replica);
void scn_driver_remove(scn_driver *driver, scn_replica *replica);
// Sends what was added to an outbox, by this process or another, on the loop's next turn. The first
// looks at every replica.
void scn_driver_wake(scn_driver *driver);
void scn_driver_wake_replica(scn_driver *driver, scn_replica *replica);
// Stores what has arrived now, and not at the end of the loop's turn. For a scn_channel_reply, so
// that the revisions which came before its reply are in the replica. It may call `on_progress`.
void scn_driver_flush(scn_driver *driver);
// The replica's signed-in connection, or for NULL the first one, for scn_channel_request. NULL
// while there is none.
scn_channel *scn_driver_channel(scn_driver *driver, const scn_replica *replica);

#endif
