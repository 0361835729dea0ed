#include "client/net/socket.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

static int last_error(void) {
    return errno == EINTR ? UV_EAGAIN : uv_translate_sys_error(errno);
}

int scn_socket_send(uv_os_sock_t socket, scn_str bytes) {
    ssize_t sent = send(socket, bytes.ptr, bytes.len, MSG_NOSIGNAL);
    return sent < 0 ? last_error() : (int)sent;
}

int scn_socket_receive(uv_os_sock_t socket, char *bytes, int room) {
    ssize_t count = recv(socket, bytes, (size_t)room, 0);
    return count < 0 ? last_error() : count == 0 ? UV_EOF : (int)count;
}

int scn_socket_connect(const struct addrinfo *address, uv_os_sock_t *made) {
    *made = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (*made < 0) {
        return last_error();
    }
    int on = 1;
    setsockopt(*made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(*made, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS) {
        return 0;
    }
    int error = last_error();
    close(*made);
    return error;
}

int scn_socket_error(uv_os_sock_t socket) {
    int error = 0;
    socklen_t size = sizeof error;
    return getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0
               ? uv_translate_sys_error(error)
               : last_error();
}

void scn_socket_close(uv_os_sock_t socket) {
    close(socket);
}
