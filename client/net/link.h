// One connection to a server, on a libuv loop: it resolves, connects, signs in, matches replies to
// requests, and notices a silent server. It never reconnects; its owner opens another. Callbacks
// come only from the loop, never from inside these functions, and may call any of them.
#ifndef SCN_NET_LINK_H
#define SCN_NET_LINK_H

#include "protocol/invite.h"
#include "protocol/message.h"

struct uv_loop_s;

typedef struct scn_link scn_link;

// Told of the bytes that have crossed the network so far, whenever they grow.
typedef void scn_link_traffic(void *user, uint64_t sent, uint64_t received);

// Messages are lent to callbacks, which may keep one with scn_message_take. Any may be NULL.
typedef struct scn_link_options {
    void *user;
    // Signed in. The reply to `hello` has `user`, `role` and `server`.
    void (*on_ready)(void *user, scn_message *hello);
    // Every message that no scn_link_reply awaits: events, and replies to scn_link_send.
    void (*on_message)(void *user, scn_message *message);
    // The link is dead, with SCN_UNREACHABLE, SCN_DENIED or SCN_VERSION. It must still be closed.
    void (*on_lost)(void *user, const scn_error *error);
    int connect_timeout_ms; // until signed in; 0 is 10 s
    int silence_timeout_ms; // with pings unanswered; 0 is 30 s
} scn_link_options;

// Called exactly once, unless the link is closed first. `error` is NULL for an `ok`. A refusal has
// both `reply` and `error`; a lost link has only `error`.
typedef void scn_link_reply(void *user, scn_message *reply, const scn_error *error);

scn_link *scn_link_open(struct uv_loop_s *loop, const scn_invite *invite,
                        const scn_link_options *options);
// No callback comes after this. The memory goes once the loop has run again.
void scn_link_close(scn_link *link);
bool scn_link_ready(const scn_link *link);
// For showing progress. Unlike the other callbacks, this one may not use the link.
void scn_link_watch_traffic(scn_link *link, scn_link_traffic *on_traffic, void *user);

// Both consume the message, and may be used before the link is ready, but not once it is lost.
// The first gives the request a negative `id`, so the second may use any positive ones.
void scn_link_request(scn_link *link, scn_message *request, scn_link_reply *on_reply, void *user);
void scn_link_send(scn_link *link, scn_message *message);

#endif
