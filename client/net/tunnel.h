// The way through the proxy that the environment names, from its CONNECT to its answer. It does no
// I/O: the channel moves its bytes.
#ifndef SCN_NET_TUNNEL_H
#define SCN_NET_TUNNEL_H

#include "protocol/proxy.h"

typedef struct scn_tunnel scn_tunnel;

// Reads HTTPS_PROXY and NO_PROXY, and appends what to send first. `*tunnel` is NULL when the server
// is reached directly, as one without TLS always is.
bool scn_tunnel_start(const scn_invite *server, scn_tunnel **tunnel, scn_buf *request,
                      scn_error *error);
void scn_tunnel_free(scn_tunnel *tunnel); // NULL is allowed
const scn_invite *scn_tunnel_proxy(const scn_tunnel *tunnel);
// Takes the proxy's answer off the front of `input`. Once `*open`, the rest is the server's.
bool scn_tunnel_receive(scn_tunnel *tunnel, scn_str *input, bool *open, scn_error *error);

#endif
