#include "client/net/socket.h"

static int last_error(void) {
    return uv_translate_sys_error(WSAGetLastError());
}

int scn_socket_send(uv_os_sock_t socket, scn_str bytes) {
    int sent = send(socket, bytes.ptr, (int)bytes.len, 0);
    return sent < 0 ? last_error() : sent;
}

int scn_socket_receive(uv_os_sock_t socket, char *bytes, int room) {
    int count = recv(socket, bytes, room, 0);
    return count < 0 ? last_error() : count == 0 ? UV_EOF : count;
}

int scn_socket_connect(const struct addrinfo *address, uv_os_sock_t *made) {
    *made = WSASocketW(address->ai_family, SOCK_STREAM, IPPROTO_TCP, NULL, 0,
                       WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (*made == INVALID_SOCKET) {
        return last_error();
    }
    u_long on = 1;
    ioctlsocket(*made, (long)FIONBIO, &on);
    setsockopt(*made, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    if (connect(*made, address->ai_addr, (int)address->ai_addrlen) == 0 ||
        WSAGetLastError() == WSAEWOULDBLOCK) {
        return 0;
    }
    int error = last_error();
    closesocket(*made);
    return error;
}

int scn_socket_error(uv_os_sock_t socket) {
    int error = 0;
    int size = sizeof error;
    return getsockopt(socket, SOL_SOCKET, SO_ERROR, (char *)&error, &size) == 0
               ? uv_translate_sys_error(error)
               : last_error();
}

void scn_socket_close(uv_os_sock_t socket) {
    closesocket(socket);
}
