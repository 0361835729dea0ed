// Finds a host and connects to it. When it has several addresses, each gets a short start on the
// next and the first to answer wins, so that a dead IPv6 route costs almost nothing.
#ifndef SCN_NET_CONNECT_H
#define SCN_NET_CONNECT_H

#include "client/net/socket.h"

typedef struct scn_connector scn_connector;

// A connected socket, and the handle that watches it.
typedef struct scn_socket_handle {
    uv_poll_t poll;
    uv_os_sock_t socket;
} scn_socket_handle;

// Gets a socket, which it then owns, or NULL and one of libuv's errors. The connector is then gone.
typedef void scn_connect_done(void *user, scn_socket_handle *tcp, int status);

scn_connector *scn_connect_start(uv_loop_t *loop, const char *host, int port,
                                 scn_connect_done *done, void *user);
// For one that has not called `done`, which it then never does.
void scn_connect_cancel(scn_connector *connector);
void scn_socket_handle_close(scn_socket_handle *tcp);

#endif
