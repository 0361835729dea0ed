// Reaching a server through an HTTP proxy: which servers go through it, and the CONNECT that opens
// the tunnel. TLS runs inside the tunnel, so the proxy sees neither token nor scene.
#ifndef SCN_PROTOCOL_PROXY_H
#define SCN_PROTOCOL_PROXY_H

#include "protocol/http.h"
#include "protocol/invite.h"

// Plain data, with nothing to free.
typedef struct scn_proxy {
    scn_invite address;    // its host and port alone
    char credentials[512]; // "USER:PASSWORD" in Base64, or ""
} scn_proxy;

// Reads "[http://][USER:PASSWORD@]HOST[:PORT]". No error quotes it, since it may hold a password.
bool scn_proxy_parse(scn_str url, scn_proxy *proxy, scn_error *error);
// Whether a list such as NO_PROXY holds names the server: "*", or names, addresses and networks
// between commas. "example.com" covers "scenes.example.com", and "10.0.0.0/8" covers "10.1.2.3".
bool scn_proxy_is_excluded(scn_str list, const scn_invite *server);
// A proxy elsewhere would take "localhost" to mean itself.
bool scn_proxy_can_reach(const scn_proxy *proxy, const scn_invite *server);

void scn_proxy_write_connect(const scn_proxy *proxy, const scn_invite *server, scn_buf *out);
// Whether the response opened the tunnel.
bool scn_proxy_check(const scn_http_head *response, scn_error *error);

#endif
