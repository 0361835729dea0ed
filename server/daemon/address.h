// Network addresses: where the server listens, where its invites point, and who has connected.
#ifndef SCN_DAEMON_ADDRESS_H
#define SCN_DAEMON_ADDRESS_H

#include "protocol/invite.h"
#include "server/daemon/settings.h"

#include <sys/socket.h>

// Looks up the host of --listen. With `to_connect`, "all interfaces" gives the loopback address.
bool scn_address_listen(const scn_settings *settings, bool to_connect,
                        struct sockaddr_storage *address, scn_error *error);
// All of an invite but its token, for a server that listens on `port`. `fingerprint` is that of a
// certificate for clients to pin, or NULL.
bool scn_address_public(const scn_settings *settings, int port, const char *fingerprint,
                        scn_invite *invite, scn_error *error);

typedef struct scn_endpoint {
    char host[48]; // numeric
    int port;
    bool loopback;
} scn_endpoint;

scn_endpoint scn_endpoint_of(const struct sockaddr_storage *address);

#endif
