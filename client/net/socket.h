// TCP sockets that never block, watched with uv_poll. libuv's own streams would raise SIGPIPE.
#ifndef SCN_NET_SOCKET_H
#define SCN_NET_SOCKET_H

#include "common/base/text.h"

#include <uv.h>

// Sends what the socket will take now, and never raises SIGPIPE, which would end a host that has
// not set it aside. Returns how many bytes went, UV_EAGAIN or another of libuv's errors.
int scn_socket_send(uv_os_sock_t socket, scn_str bytes);
// How many bytes came, UV_EOF, UV_EAGAIN or another of libuv's errors.
int scn_socket_receive(uv_os_sock_t socket, char *bytes, int room);

// Starts to connect without blocking. Returns 0, having set `made`, or one of libuv's errors.
int scn_socket_connect(const struct addrinfo *address, uv_os_sock_t *made);
// Once the socket can be written: 0 if it has connected, or one of libuv's errors.
int scn_socket_error(uv_os_sock_t socket);
void scn_socket_close(uv_os_sock_t socket);

#endif
