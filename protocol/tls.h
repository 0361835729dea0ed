// TLS 1.3 as bytes in and bytes out. A scn_tls_identity is a server's certificate and key; a
// scn_tls is one connection's state. Only protocol/connection.c needs the latter.
#ifndef SCN_PROTOCOL_TLS_H
#define SCN_PROTOCOL_TLS_H

#include "common/base/error.h"
#include "common/base/text.h"

// Appends a new self-signed certificate and its key, both as PEM. `host` is a name or an address to
// list beside localhost, or NULL. `now` is in milliseconds since 1970.
bool scn_tls_self_sign(const char *host, int64_t now, scn_buf *certificate, scn_buf *key,
                       scn_error *error);

#define SCN_TLS_RECORD_BYTES ((size_t)16 << 10) // the most that one record holds

typedef struct scn_tls_identity scn_tls_identity;

// Both are PEM; the certificate may be followed by its chain.
scn_tls_identity *scn_tls_identity_new(scn_str certificate, scn_str key, scn_error *error);
// Connections that were made with it carry on, so a certificate can be renewed at any time.
void scn_tls_identity_free(scn_tls_identity *identity);
const char *scn_tls_identity_fingerprint(const scn_tls_identity *identity);

typedef struct scn_tls scn_tls;

scn_tls *scn_tls_server(const scn_tls_identity *identity);
// With an empty `fingerprint`, the system's authorities must vouch for `host`.
scn_tls *scn_tls_client(const char *host, const char *fingerprint);
void scn_tls_free(scn_tls *tls);

// Takes bytes from the peer. Appends what they decrypt to, and any answer that they call for.
bool scn_tls_receive(scn_tls *tls, scn_str bytes, scn_buf *plain, scn_buf *out, scn_error *error);
// Whether the handshake is over and the peer is trusted. Nothing may be sent before.
bool scn_tls_ready(const scn_tls *tls);
// Whether the peer has said that it will send no more.
bool scn_tls_ended(const scn_tls *tls);
void scn_tls_send(scn_tls *tls, scn_str plain, scn_buf *out);
void scn_tls_close(scn_tls *tls, scn_buf *out);

#endif
