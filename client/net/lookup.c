#include "client/net/lookup.h"

#include "common/base/text.h"

#include <stdio.h>

struct scn_lookup {
    uv_async_t finished;
    scn_lookup_done *done;
    void *user;
    char *host;
    char service[16];
    scn_refs owners; // the handle and the thread

    uv_mutex_t lock; // guards the rest
    bool abandoned;
    struct addrinfo *addresses;
    int status;
};

static void release(scn_lookup *lookup) {
    if (scn_refs_drop(&lookup->owners)) {
        uv_freeaddrinfo(lookup->addresses);
        uv_mutex_destroy(&lookup->lock);
        free(lookup->host);
        free(lookup);
    }
}

static void on_closed(uv_handle_t *handle) {
    release(handle->data);
}

void scn_lookup_abandon(scn_lookup *lookup) {
    uv_mutex_lock(&lookup->lock);
    lookup->abandoned = true;
    uv_mutex_unlock(&lookup->lock);
    uv_close((uv_handle_t *)&lookup->finished, on_closed);
}

static void on_finished(uv_async_t *finished) {
    scn_lookup *lookup = finished->data;
    uv_mutex_lock(&lookup->lock);
    struct addrinfo *addresses = lookup->addresses;
    int status = lookup->status;
    lookup->addresses = NULL;
    uv_mutex_unlock(&lookup->lock);
    scn_lookup_abandon(lookup);
    lookup->done(lookup->user, addresses, status);
}

static void finish(scn_lookup *lookup, struct addrinfo *addresses, int status) {
    uv_mutex_lock(&lookup->lock);
    lookup->addresses = addresses;
    lookup->status = status;
    if (!lookup->abandoned) {
        uv_async_send(&lookup->finished);
    }
    uv_mutex_unlock(&lookup->lock);
}

static void resolve(scn_lookup *lookup, uv_loop_t *loop) {
    uv_getaddrinfo_t request;
    int status = uv_getaddrinfo(loop, &request, NULL, lookup->host, lookup->service,
                                &(struct addrinfo){.ai_socktype = SOCK_STREAM});
    finish(lookup, status == 0 ? request.addrinfo : NULL, status);
}

// libuv wants a loop even for a call that blocks, and the caller's may be gone before it returns.
static void resolve_on_thread(void *lookup) {
    uv_loop_t loop;
    int status = uv_loop_init(&loop);
    if (status == 0) {
        resolve(lookup, &loop);
        uv_loop_close(&loop);
    } else {
        finish(lookup, NULL, status);
    }
    release(lookup);
}

static bool is_numeric(const char *host) {
    struct in6_addr unused;
    return !uv_inet_pton(AF_INET, host, &unused) || !uv_inet_pton(AF_INET6, host, &unused);
}

scn_lookup *scn_lookup_start(uv_loop_t *loop, const char *host, int port, scn_lookup_done *done,
                             void *user, int *status) {
    scn_lookup *lookup = scn_alloc(sizeof *lookup);
    *status = uv_async_init(loop, &lookup->finished, on_finished);
    if (*status != 0) {
        free(lookup);
        return NULL;
    }
    if (uv_mutex_init(&lookup->lock) != 0) {
        abort(); // only for want of memory
    }
    lookup->finished.data = lookup;
    lookup->done = done;
    lookup->user = user;
    lookup->host = scn_strdup(host);
    snprintf(lookup->service, sizeof lookup->service, "%d", port);
    if (is_numeric(host)) {
        lookup->owners = 1;
        resolve(lookup, loop);
        return lookup;
    }
    lookup->owners = 2;
    uv_thread_t thread;
    *status = uv_thread_create(&thread, resolve_on_thread, lookup);
    if (*status != 0) {
        lookup->owners = 1;
        scn_lookup_abandon(lookup);
        return NULL;
    }
    scn_thread_detach(thread);
    return lookup;
}
