#include "client/net/connect.h"

#include "client/net/lookup.h"

enum {
    HEAD_START_MS = 250
};

struct scn_connector {
    uv_timer_t timer;
    scn_lookup *lookup; // NULL once it is done
    struct addrinfo *addresses;
    const struct addrinfo *next;
    SCN_VECTOR(scn_socket_handle *) attempts;
    int status;
    scn_connect_done *done;
    void *user;
};

static void free_handle(uv_handle_t *poll) {
    free(poll);
}

void scn_socket_handle_close(scn_socket_handle *tcp) {
    uv_close((uv_handle_t *)&tcp->poll, free_handle);
    scn_socket_close(tcp->socket);
}

static void free_connector(uv_handle_t *timer) {
    scn_connector *connector = timer->data;
    uv_freeaddrinfo(connector->addresses);
    free(connector->attempts.items);
    free(connector);
}

void scn_connect_cancel(scn_connector *connector) {
    for (size_t i = 0; i < connector->attempts.count; i++) {
        scn_socket_handle_close(connector->attempts.items[i]);
    }
    if (connector->lookup) {
        scn_lookup_abandon(connector->lookup);
    }
    uv_close((uv_handle_t *)&connector->timer, free_connector);
}

static void finish(scn_connector *connector, scn_socket_handle *tcp) {
    scn_connect_cancel(connector);
    connector->done(connector->user, tcp, connector->status);
}

static void try_next(uv_timer_t *timer);

static void on_answer(uv_poll_t *poll, int status, int events) {
    (void)events;
    scn_connector *connector = poll->data;
    scn_socket_handle *tcp = (scn_socket_handle *)poll;
    for (size_t i = 0; i < connector->attempts.count; i++) {
        if (connector->attempts.items[i] == tcp) {
            connector->attempts.items[i] = connector->attempts.items[--connector->attempts.count];
        }
    }
    int error = scn_socket_error(tcp->socket);
    connector->status = error ? error : status;
    if (connector->status == 0) {
        uv_poll_stop(poll);
        finish(connector, tcp);
    } else {
        scn_socket_handle_close(tcp);
        try_next(&connector->timer);
    }
}

static int start_attempt(scn_connector *connector, const struct addrinfo *address) {
    uv_os_sock_t socket;
    int status = scn_socket_connect(address, &socket);
    if (status != 0) {
        return status;
    }
    scn_socket_handle *tcp = scn_alloc(sizeof *tcp);
    tcp->socket = socket;
    status = uv_poll_init_socket(connector->timer.loop, &tcp->poll, socket);
    if (status != 0) {
        scn_socket_close(socket);
        free(tcp);
        return status;
    }
    tcp->poll.data = connector;
    uv_poll_start(&tcp->poll, UV_WRITABLE, on_answer);
    SCN_PUSH(connector->attempts, tcp);
    return 0;
}

static void try_next(uv_timer_t *timer) {
    scn_connector *connector = timer->data;
    while (connector->next) {
        int status = start_attempt(connector, connector->next);
        connector->next = connector->next->ai_next;
        if (status == 0) {
            uv_timer_start(timer, try_next, HEAD_START_MS, 0);
            return;
        }
        connector->status = connector->status ? connector->status : status;
    }
    if (connector->attempts.count == 0) {
        finish(connector, NULL);
    }
}

static void on_found(void *user, struct addrinfo *addresses, int status) {
    scn_connector *connector = user;
    connector->lookup = NULL;
    connector->next = connector->addresses = addresses;
    connector->status = status;
    try_next(&connector->timer);
}

scn_connector *scn_connect_start(uv_loop_t *loop, const char *host, int port,
                                 scn_connect_done *done, void *user) {
    scn_connector *connector = scn_alloc(sizeof *connector);
    *connector = (scn_connector){.done = done, .user = user};
    uv_timer_init(loop, &connector->timer);
    connector->timer.data = connector;
    connector->lookup = scn_lookup_start(loop, host, port, on_found, connector, &connector->status);
    if (!connector->lookup) {
        uv_timer_start(&connector->timer, try_next, 0, 0);
    }
    return connector;
}
