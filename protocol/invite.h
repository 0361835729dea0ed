// An invite: the one URL that holds a server's address, a token and the certificate's fingerprint.
// The token is a secret, so no error made here quotes the URL.
#ifndef SCN_PROTOCOL_INVITE_H
#define SCN_PROTOCOL_INVITE_H

#include "common/base/error.h"
#include "common/base/text.h"

#define SCN_FINGERPRINT_DIGITS 64

// Plain data, with nothing to free.
typedef struct scn_invite {
    char host[256];   // a name or an address; IPv6 has no brackets here
    char prefix[256]; // "" or such as "/scenes", with no slash at the end
    char token[256];
    char fingerprint[SCN_FINGERPRINT_DIGITS + 1]; // lower-case hex, or "" for the system's trust
    int port;
    bool plain; // no TLS
} scn_invite;

// Space and a byte order mark around the URL are ignored. Fails with SCN_BAD_INPUT.
bool scn_invite_parse(scn_str url, scn_invite *invite, scn_error *error);
void scn_invite_write(const scn_invite *invite, scn_buf *out);

// The same URL without its token, which names a server and is no secret. Parsing refuses a token.
bool scn_invite_parse_server(scn_str url, scn_invite *server, scn_error *error);
void scn_invite_write_server(const scn_invite *server, scn_buf *out);
// Whether they have one address, or one certificate: a server may be reached in several ways.
bool scn_invite_same_server(const scn_invite *a, const scn_invite *b);

// Reads "HOST", "HOST:PORT" or "[IPV6]:PORT", perhaps with a "/prefix", into those three fields.
// The port may be 0, and defaults to SCN_DEFAULT_PORT.
bool scn_invite_set_address(scn_invite *invite, scn_str address, scn_error *error);
// Appends "HOST:PORT", which is safe to show.
void scn_invite_write_address(const scn_invite *invite, scn_buf *out);

#endif
