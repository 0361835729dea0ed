// A running server: one libuv loop that moves bytes between sockets and the hub. Callbacks only
// take input and note who needs attention; all writing is done at the end of the loop's turn.
#ifndef SCN_DAEMON_DAEMON_H
#define SCN_DAEMON_DAEMON_H

#include "protocol/invite.h"
#include "server/daemon/backups.h"
#include "server/daemon/certificate.h"
#include "server/daemon/clients.h"
#include "server/daemon/workers.h"

typedef struct scn_daemon {
    const scn_settings *settings;
    scn_folder *folder;
    scn_certificate certificate;
    scn_invite address; // as invites give it, with no token
    scn_endpoint bound;
    scn_hub *hub;
    scn_workers workers;
    scn_backups backups;
    scn_clients clients;
    scn_metrics metrics;
    bool has_freed_memory;

    uv_loop_t loop;
    uv_tcp_t listener;
    uv_prepare_t turn;
    uv_idle_t unfinished; // keeps the loop from sleeping while clients await their turn
    uv_timer_t alarm;     // ends its sleep when the hub or a broadcast is due
    uv_timer_t sweep;
    uv_signal_t signals[3];

    // On the loop's clock.
    int64_t next_renewal;
    int64_t next_trim;
    int64_t stop_by; // 0 until it is told to stop
} scn_daemon;

// Serves until SIGTERM or SIGINT. False when it cannot start, or its hub halts.
bool scn_serve(const scn_settings *settings, scn_folder *folder, scn_error *error);

static inline int64_t scn_daemon_now(const scn_daemon *daemon) {
    return (int64_t)uv_now(&daemon->loop);
}

#endif
