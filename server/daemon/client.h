// One socket, its protocol stack and, once it is a WebSocket, its peer in the hub. It frees itself
// when the socket has closed. At most one write is in flight, and while it is, nothing more is
// taken from the hub: that is how a slow reader is held to its limit there.
#ifndef SCN_DAEMON_CLIENT_H
#define SCN_DAEMON_CLIENT_H

#include "protocol/connection.h"
#include "server/daemon/daemon.h"

typedef enum scn_client_state {
    SCN_CLIENT_ARRIVING,  // HTTP, or a WebSocket that has said nothing
    SCN_CLIENT_GREETED,   // the hub has its first message; the rest wait for the verdict
    SCN_CLIENT_THROTTLED, // its refusal is held back until `deadline`
    SCN_CLIENT_SIGNED_IN, // pinged when it falls silent
    SCN_CLIENT_LEAVING,   // its last bytes are being written
    SCN_CLIENT_LINGERING, // all is sent; closing on unread input would destroy it on the way
    SCN_CLIENT_CLOSED,
} scn_client_state;

typedef struct scn_client {
    uv_tcp_t socket;
    scn_daemon *daemon;
    scn_connection *connection;
    scn_peer *peer;
    scn_endpoint from;
    char *host; // the Host that it asked for, or NULL
    scn_list_link roll;
    scn_list_link queue;
    scn_client_state state;
    uint64_t turn; // the loop's, when it last took a message
    int64_t turn_began;
    bool overran; // its further messages wait for the next turn
    bool reading;
    bool writing;
    bool dismissed;

    // On the loop's clock.
    int64_t deadline; // of its state; a client that is signed in has none
    int64_t heard;
    int64_t pinged; // 0 unless a ping awaits its answer
} scn_client;

void scn_client_accept(scn_daemon *daemon);
// Queues it for a turn.
void scn_client_wake(scn_client *client);
// Its turn: takes input that had to wait, and makes one write.
void scn_client_serve(scn_client *client);
void scn_client_check_time(scn_client *client);
void scn_client_dismiss(scn_client *client);
void scn_client_close(scn_client *client);

// Answers the present HTTP request by opening the WebSocket.
void scn_client_upgrade(scn_client *client, const scn_http_head *request);

#endif
