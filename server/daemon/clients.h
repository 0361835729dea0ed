// All of the sockets: who is let in, whose turn it is to be written to, and who has been silent
// for too long. client.h is one of them.
#ifndef SCN_DAEMON_CLIENTS_H
#define SCN_DAEMON_CLIENTS_H

#include "server/daemon/address.h"
#include "server/daemon/list.h"
#include "server/daemon/throttle.h"

struct scn_daemon;

typedef struct scn_clients {
    // Each is in one of these two, oldest first.
    scn_list unauthenticated;
    scn_list authenticated; // signed in
    // Those that need attention are also in one of these.
    scn_list reply_queue;     // they wait for an answer, so they go first
    scn_list broadcast_queue; // they only have others' events coming
    size_t credit;            // how many of the broadcast queue may be written to now
    int64_t credited_at;
    uint64_t turn; // counts the loop's
    size_t max_authenticated;
    size_t max_sockets;
    scn_throttle throttle;
    // Shared, so that a quiet client holds no buffer.
    char input[64 << 10];
    scn_buf frames;
    scn_buf output;
} scn_clients;

// Raises the limit on descriptors, or lowers the limit on clients to fit it.
void scn_clients_open(struct scn_daemon *daemon);
void scn_clients_accept(struct scn_daemon *daemon);
// Gives clients their turn. Some may be left in the queues for the next.
void scn_clients_serve(struct scn_daemon *daemon);
// How many milliseconds the loop may sleep before the next turn.
int64_t scn_clients_patience(const scn_clients *clients);
// Pings, time-outs and the throttle.
void scn_clients_sweep(struct scn_daemon *daemon);
// Tells everyone that the server is stopping, after what the hub has for them.
void scn_clients_dismiss(struct scn_daemon *daemon);
// Closes every socket now.
void scn_clients_close(struct scn_daemon *daemon);

#endif
