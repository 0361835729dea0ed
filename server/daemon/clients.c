#include "server/daemon/clients.h"

#include "server/daemon/client.h"
#include "server/daemon/log.h"

#include <sys/resource.h>

// Room for health checks and for signing in, however many clients there are.
#define SPARE_SOCKETS 128
// For the store, its readers, backups and libuv.
#define OTHER_DESCRIPTORS 64
// A broadcast is written this many sockets at a time. In between, the loop reads requests and
// starts commits, and whatever those add rides along in the writes that are still to come.
#define BROADCASTS_PER_TURN 32
// A write costs much the same for one revision as for twenty. So once a burst is spent, followers
// are written to at a steady rate, and a busy scene's revisions gather instead of filling a core.
#define BROADCASTS_PER_MILLISECOND 40
#define BROADCAST_BURST 4096

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t raise_descriptor_limit(size_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted) {
        return wanted;
    }
    struct rlimit raised = {least(wanted, limit.rlim_max), limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void scn_clients_open(scn_daemon *daemon) {
    scn_clients *clients = &daemon->clients;
    size_t authenticated = (size_t)daemon->settings->max_connections;
    size_t wanted = authenticated + SPARE_SOCKETS + OTHER_DESCRIPTORS;
    size_t granted = raise_descriptor_limit(wanted);
    // Out of descriptors, libuv drops new sockets without a word and the store cannot be read, so
    // the limit that we explain must come first.
    size_t sockets = granted / 2 > OTHER_DESCRIPTORS ? granted - OTHER_DESCRIPTORS : granted / 2;
    size_t spare = least(sockets / 4, SPARE_SOCKETS);
    clients->max_sockets = sockets;
    clients->max_authenticated = least(authenticated, sockets - spare);
    daemon->metrics.max_connections = clients->max_authenticated;
    if (clients->max_authenticated < authenticated) {
        scn_log(SCN_LOG_WARNING,
                "the limit of %zu open files allows only %zu clients; raise it (ulimit -n) to %zu",
                granted, clients->max_authenticated, wanted);
    }
}

void scn_clients_accept(scn_daemon *daemon) {
    scn_clients *clients = &daemon->clients;
    // In a flood the oldest unauthenticated one makes room, so one who signs in promptly still gets
    // through.
    if (clients->unauthenticated.first &&
        clients->unauthenticated.count + clients->authenticated.count >= clients->max_sockets) {
        daemon->metrics.refused++;
        scn_client_close(clients->unauthenticated.first->owner);
    }
    daemon->metrics.accepted++;
    scn_client_accept(daemon);
}

static void collect_ready(scn_daemon *daemon) {
    for (scn_peer *peer; (peer = scn_hub_next_ready(daemon->hub));) {
        scn_client_wake(scn_peer_context(peer));
    }
}

static void serve_first(scn_list *queue, size_t count) {
    for (; count > 0 && queue->first; count--) {
        scn_client_serve(queue->first->owner);
    }
}

static void serve_broadcasts(scn_clients *clients, int64_t now) {
    size_t earned = (size_t)(now - clients->credited_at) * BROADCASTS_PER_MILLISECOND;
    clients->credit = least(clients->credit + earned, BROADCAST_BURST);
    clients->credited_at = now;
    size_t count =
        least(least(clients->broadcast_queue.count, clients->credit), BROADCASTS_PER_TURN);
    clients->credit -= count;
    serve_first(&clients->broadcast_queue, count);
}

void scn_clients_serve(scn_daemon *daemon) {
    scn_clients *clients = &daemon->clients;
    clients->turn++;
    collect_ready(daemon);
    serve_first(&clients->reply_queue, clients->reply_queue.count);
    serve_broadcasts(clients, scn_daemon_now(daemon));
    collect_ready(daemon);
}

int64_t scn_clients_patience(const scn_clients *clients) {
    if (clients->reply_queue.first || (clients->broadcast_queue.first && clients->credit > 0)) {
        return 0;
    }
    return clients->broadcast_queue.first ? 1 : INT64_MAX;
}

// `visit` may close the client that it is given.
static void for_each(scn_clients *clients, void (*visit)(scn_client *client)) {
    const scn_list *lists[] = {&clients->unauthenticated, &clients->authenticated};
    for (size_t i = 0; i < SCN_COUNT(lists); i++) {
        for (scn_list_link *link = lists[i]->first, *next; link; link = next) {
            next = link->next;
            visit(link->owner);
        }
    }
}

void scn_clients_sweep(scn_daemon *daemon) {
    for_each(&daemon->clients, scn_client_check_time);
    scn_throttle_expire(&daemon->clients.throttle, scn_daemon_now(daemon));
}

void scn_clients_dismiss(scn_daemon *daemon) {
    for_each(&daemon->clients, scn_client_dismiss);
}

void scn_clients_close(scn_daemon *daemon) {
    for_each(&daemon->clients, scn_client_close);
    scn_throttle_free(&daemon->clients.throttle);
    scn_buf_free(&daemon->clients.frames);
    scn_buf_free(&daemon->clients.output);
}
