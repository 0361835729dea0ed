// A connection that blocks, for commands that make a request and wait for the reply.
#ifndef SCN_NET_REMOTE_H
#define SCN_NET_REMOTE_H

#include "client/net/channel.h"

typedef struct scn_remote scn_remote;

// `timeout_ms` bounds signing in, and any later silence. 0 gives the channel's defaults.
scn_remote *scn_remote_connect(const scn_invite *invite, int timeout_ms, scn_error *error);
void scn_remote_close(scn_remote *remote); // NULL is allowed
// The header of the reply to `hello`: `user`, `role` and `server`.
const json_t *scn_remote_hello(const scn_remote *remote);
void scn_remote_watch_traffic(scn_remote *remote, scn_channel_traffic *on_traffic, void *user);

// Consumes the request, and waits for as long as the server answers pings. Free `reply` whatever
// the result: after a refusal it holds the `error` message, and after a lost connection zero.
bool scn_remote_call(scn_remote *remote, scn_message *request, scn_message *reply,
                     scn_error *error);
// Makes `count` requests, many at a time, so that they cost few round trips. `take` gets each
// reply, in order. It stops at the first refusal, or when `take` fails.
typedef scn_message scn_remote_make(void *user, size_t index);
typedef bool scn_remote_take(void *user, size_t index, scn_message *reply, scn_error *error);
bool scn_remote_call_each(scn_remote *remote, size_t count, scn_remote_make *make,
                          scn_remote_take *take, void *user, scn_error *error);
// The next event, counting those that came during calls. When none comes within `timeout_ms`, it
// returns true with a NULL header.
bool scn_remote_next(scn_remote *remote, int timeout_ms, scn_message *event, scn_error *error);

#endif
