// One connection: who it is, what it has asked, and what it has yet to be sent. A peer outlives its
// connection for as long as one of its requests does.
#ifndef SCN_HUB_PEER_H
#define SCN_HUB_PEER_H

#include "protocol/features.h"
#include "protocol/receiver.h"
#include "protocol/requests.h"
#include "server/hub/state.h"

struct scn_peer {
    scn_hub *hub;
    void *context;
    int64_t connection;
    scn_peer_state state;
    bool connected;
    bool ready;
    bool resumed;
    bool revoked;

    // Fixed once it has signed in, so that jobs may read them.
    char *user;
    scn_role role;
    json_t *scenes; // those that it may use, as its grant lists them; NULL for all
    int64_t expires;
    bool zstd;
    unsigned features; // of protocol/features.h

    SCN_VECTOR(scn_buf) inbox; // messages that came while it had too much unanswered
    size_t inbox_first;
    size_t requests;
    size_t bulky_requests; // those whose answers may be large
    size_t request_bytes;
    uint64_t waiting_in_pass; // the last look along a room's queue that left one of them waiting
    scn_allowance *allowance; // NULL until it has signed in
    bool signing_in;
    bool paused;
    scn_receiver receiver;

    SCN_VECTOR(scn_outgoing *) outbox;
    size_t outbox_first;
    size_t sent_of_first;
    size_t queued_bytes;
    size_t event_bytes;
    size_t replies;

    SCN_VECTOR(scn_follower *) followers;
};

// Queues the message and retains it. A reader that is too far behind is dropped instead.
void scn_peer_send(scn_peer *peer, scn_outgoing *outgoing);
// The same, handing over the caller's share.
void scn_peer_give(scn_peer *peer, scn_outgoing *outgoing);
// Drops what it has not been sent, and closes with this reason. It stays in its rooms until it is
// disconnected, so this is safe in the middle of a broadcast.
void scn_peer_cut(scn_peer *peer, scn_status status, const char *reason);
bool scn_peer_listens(const scn_peer *peer);
void scn_peer_wake(scn_peer *peer);
// One of its requests has ended. This may free the peer.
void scn_peer_release(scn_peer *peer);
void scn_peer_resume(scn_peer *peer);
void scn_peer_free(scn_peer *peer);
// Whether its token covers a room or, where that is NULL, a name.
bool scn_peer_may_use(const scn_peer *peer, const scn_room *room, scn_str name, scn_error *error);
// A token for a project covers its branches.
bool scn_peer_may_use_project(const scn_peer *peer, scn_str project);

#endif
