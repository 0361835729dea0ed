#include "client/net/connect.h"

#include <stdio.h>

enum {
    HEAD_START_MS = 250
};

struct scn_connector {
    uv_timer_t timer;
    uv_getaddrinfo_t lookup;
    int users; // the timer, and the lookup while it runs
    bool over;
    struct addrinfo *addresses;
    const struct addrinfo *next;
    SCN_VECTOR(scn_socket_handle *) attempts;
    int status;
    scn_connect_done *done;
    void *user;
};

static void free_line(uv_handle_t *poll) {
    free(poll);
}

void scn_socket_handle_close(scn_socket_handle *line) {
    uv_close((uv_handle_t *)&line->poll, free_line);
    scn_socket_close(line->socket);
}

static void release(scn_connector *dial) {
    if (--dial->users == 0) {
        uv_freeaddrinfo(dial->addresses);
        free(dial->attempts.items);
        free(dial);
    }
}

static void on_timer_closed(uv_handle_t *timer) {
    release(timer->data);
}

void scn_connect_cancel(scn_connector *dial) {
    dial->over = true;
    for (size_t i = 0; i < dial->attempts.count; i++) {
        scn_socket_handle_close(dial->attempts.items[i]);
    }
    if (dial->users > 1) {
        uv_cancel((uv_req_t *)&dial->lookup);
    }
    uv_close((uv_handle_t *)&dial->timer, on_timer_closed);
}

static void finish(scn_connector *dial, scn_socket_handle *line) {
    scn_connect_cancel(dial);
    dial->done(dial->user, line, dial->status);
}

static void try_next(uv_timer_t *timer);

static void on_answer(uv_poll_t *poll, int status, int events) {
    (void)events;
    scn_connector *dial = poll->data;
    scn_socket_handle *line = (scn_socket_handle *)poll;
    for (size_t i = 0; i < dial->attempts.count; i++) {
        if (dial->attempts.items[i] == line) {
            dial->attempts.items[i] = dial->attempts.items[--dial->attempts.count];
        }
    }
    int error = scn_socket_error(line->socket);
    dial->status = error ? error : status;
    if (dial->status == 0) {
        uv_poll_stop(poll);
        finish(dial, line);
    } else {
        scn_socket_handle_close(line);
        try_next(&dial->timer);
    }
}

static int start_attempt(scn_connector *dial, const struct addrinfo *address) {
    uv_os_sock_t socket;
    int status = scn_socket_connect(address, &socket);
    if (status != 0) {
        return status;
    }
    scn_socket_handle *line = scn_alloc(sizeof *line);
    line->socket = socket;
    status = uv_poll_init_socket(dial->timer.loop, &line->poll, socket);
    if (status != 0) {
        scn_socket_close(socket);
        free(line);
        return status;
    }
    line->poll.data = dial;
    uv_poll_start(&line->poll, UV_WRITABLE, on_answer);
    SCN_PUSH(dial->attempts, line);
    return 0;
}

static void try_next(uv_timer_t *timer) {
    scn_connector *dial = timer->data;
    while (dial->next) {
        int status = start_attempt(dial, dial->next);
        dial->next = dial->next->ai_next;
        if (status == 0) {
            uv_timer_start(timer, try_next, HEAD_START_MS, 0);
            return;
        }
        dial->status = dial->status ? dial->status : status;
    }
    if (dial->attempts.count == 0) {
        finish(dial, NULL);
    }
}

static void on_found(uv_getaddrinfo_t *lookup, int status, struct addrinfo *addresses) {
    scn_connector *dial = lookup->data;
    dial->next = dial->addresses = addresses;
    dial->status = status;
    if (!dial->over) {
        uv_timer_start(&dial->timer, try_next, 0, 0);
    }
    release(dial);
}

scn_connector *scn_connect_start(uv_loop_t *loop, const char *host, int port,
                                 scn_connect_done *done, void *user) {
    scn_connector *dial = scn_alloc(sizeof *dial);
    *dial = (scn_connector){.users = 2, .done = done, .user = user};
    uv_timer_init(loop, &dial->timer);
    dial->timer.data = dial->lookup.data = dial;
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    // An address needs no lookup, and so none of libuv's threads.
    struct in6_addr unused;
    bool numeric = !uv_inet_pton(AF_INET, host, &unused) || !uv_inet_pton(AF_INET6, host, &unused);
    int status =
        uv_getaddrinfo(loop, &dial->lookup, numeric ? NULL : on_found, host, service, &hints);
    if (numeric || status != 0) {
        dial->users--;
        dial->next = dial->addresses = status == 0 ? dial->lookup.addrinfo : NULL;
        dial->status = status;
        uv_timer_start(&dial->timer, try_next, 0, 0);
    }
    return dial;
}
