// One connection to a server, on a libuv loop: it resolves, connects, signs in, matches replies to
// requests, and notices a silent server. It never reconnects; its owner opens another. Callbacks
// come only from the loop, never from inside these functions, and may call any of them.
#ifndef SCN_NET_CHANNEL_H
#define SCN_NET_CHANNEL_H

#include "protocol/invite.h"
#include "protocol/message.h"

struct uv_loop_s;

typedef struct scn_channel scn_channel;

// Gets the bytes that have crossed the network so far, whenever they grow.
typedef void scn_channel_traffic(void *user, uint64_t sent, uint64_t received);

// Messages are lent to callbacks, which may keep one with scn_message_take. Any may be NULL.
typedef struct scn_channel_options {
    void *user;
    // Signed in. The reply to `hello` has `user`, `role` and `server`.
    void (*on_ready)(void *user, scn_message *hello);
    // Every message that no scn_channel_reply awaits: events, and replies to scn_channel_send.
    void (*on_message)(void *user, scn_message *message);
    // The channel is dead, with SCN_UNREACHABLE, SCN_DENIED or SCN_VERSION. It must still be
    // closed.
    void (*on_lost)(void *user, const scn_error *error);
    int connect_timeout_ms; // until signed in; 0 is 10 s
    int silence_timeout_ms; // with pings unanswered; 0 is 30 s
} scn_channel_options;

// Called exactly once, unless the channel is closed first. `error` is NULL for an `ok`. A refusal
// has both `reply` and `error`; a lost channel has only `error`.
typedef void scn_channel_reply(void *user, scn_message *reply, const scn_error *error);

scn_channel *scn_channel_open(struct uv_loop_s *loop, const scn_invite *invite,
                              const scn_channel_options *options);
// No callback comes after this. The memory goes once the loop has run again.
void scn_channel_close(scn_channel *channel);
bool scn_channel_ready(const scn_channel *channel);
// For showing progress. Unlike the other callbacks, this one may not use the channel.
void scn_channel_watch_traffic(scn_channel *channel, scn_channel_traffic *on_traffic, void *user);

// Both consume the message, and may be used before the channel is ready, but not once it is lost.
// The first gives the request a negative `id`, so the second may use any positive ones.
void scn_channel_request(scn_channel *channel, scn_message *request, scn_channel_reply *on_reply,
                         void *user);
void scn_channel_send(scn_channel *channel, scn_message *message);

#endif
