#include "server/daemon/daemon.h"

#include "server/daemon/admin.h"
#include "server/daemon/client.h"
#include "server/daemon/log.h"

#include <signal.h>
#include <stdio.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define SWEEP_EVERY 250
#define RENEW_EVERY 1000
#define TRIM_EVERY 3600000
// Less than the ten seconds that container engines allow before SIGKILL.
#define STOP_WITHIN 5000

static bool listens_everywhere(const scn_daemon *daemon) {
    return strcmp(daemon->bound.host, "0.0.0.0") == 0 || strcmp(daemon->bound.host, "::") == 0;
}

// What the hub asks of its host.

static void log_event(void *context, const scn_hub_event *event) {
    scn_daemon *daemon = context;
    daemon->has_freed_memory |= strcmp(event->name, "unloaded") == 0;
    scn_buf text = {0};
    scn_buf_add_text(&text, event->name);
    if (event->scene) {
        scn_buf_format(&text, " scene=%s", event->scene);
    }
    if (event->user) {
        scn_buf_format(&text, " user=%s", event->user);
    }
    if (event->detail) {
        scn_buf_format(&text, ": %s", event->detail);
    }
    scn_log(event->warning ? SCN_LOG_WARNING : SCN_LOG_INFO, "%s", text.ptr);
    scn_buf_free(&text);
}

static void write_invite(void *context, void *peer_context, const char *token, scn_buf *url) {
    const scn_daemon *daemon = context;
    const scn_client *requester = peer_context;
    scn_invite invite = daemon->address;
    // With no name of its own, the server's best guess is the one by which the admin reached it.
    scn_invite reached = invite;
    scn_error ignored;
    if (!daemon->settings->public_address && listens_everywhere(daemon) && requester &&
        requester->host &&
        scn_invite_set_address(&reached, scn_str_of(requester->host), &ignored)) {
        invite = reached;
    }
    snprintf(invite.token, sizeof invite.token, "%s", token);
    scn_invite_write(&invite, url);
}

// The loop's callbacks.

static bool update_address(scn_daemon *daemon, scn_error *error) {
    if (!scn_address_public(daemon->settings, daemon->bound.port,
                            scn_certificate_pin(&daemon->certificate), &daemon->address, error)) {
        return false;
    }
    scn_admin_refresh(daemon->folder, &daemon->address);
    return true;
}

static void renew_certificate(scn_daemon *daemon) {
    daemon->next_renewal = scn_daemon_now(daemon) + RENEW_EVERY;
    scn_error error;
    if (scn_certificate_renew(&daemon->certificate, daemon->settings) &&
        !update_address(daemon, &error)) {
        scn_log(SCN_LOG_ERROR, "%s", error.message);
    }
}

static void trim_history(scn_daemon *daemon) {
    int64_t age = daemon->settings->keep_history;
    int64_t now = scn_wall_clock();
    daemon->next_trim = scn_daemon_now(daemon) + (age < TRIM_EVERY ? age : TRIM_EVERY);
    scn_hub_trim(daemon->hub, now - age, now);
}

// glibc keeps a scene's many small blocks for itself unless it is asked to give them back.
static void return_memory(scn_daemon *daemon) {
    daemon->has_freed_memory = false;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static void on_sweep(uv_timer_t *timer) {
    scn_daemon *daemon = timer->loop->data;
    scn_clients_sweep(daemon);
    scn_log_flush(0);
    if (daemon->stop_by) {
        return;
    }
    if (daemon->has_freed_memory) {
        return_memory(daemon);
    }
    scn_backups_tick(&daemon->backups, &daemon->loop, scn_wall_clock());
    if (scn_daemon_now(daemon) >= daemon->next_renewal) {
        renew_certificate(daemon);
    }
    if (daemon->settings->keep_history && scn_daemon_now(daemon) >= daemon->next_trim) {
        trim_history(daemon);
    }
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status == 0) {
        scn_clients_accept(listener->loop->data);
    } else {
        scn_log(SCN_LOG_WARNING, "cannot accept a connection: %s", uv_strerror(status));
    }
}

static void start_stopping(scn_daemon *daemon, int64_t within) {
    if (!daemon->stop_by) {
        scn_log(SCN_LOG_INFO, "stopping");
        daemon->stop_by = scn_daemon_now(daemon) + within;
        uv_close((uv_handle_t *)&daemon->listener, NULL);
        scn_hub_drain(daemon->hub);
    }
}

static void on_signal(uv_signal_t *handle, int number) {
    scn_daemon *daemon = handle->loop->data;
    if (number == SIGHUP) {
        renew_certificate(daemon);
    } else {
        start_stopping(daemon, STOP_WITHIN);
    }
}

// Requests that have started are answered first. Whatever is late has not been acknowledged, so its
// sender still has it. A job that is running is always waited for.
static void continue_stopping(scn_daemon *daemon) {
    bool late = scn_daemon_now(daemon) >= daemon->stop_by;
    if (late ? daemon->workers.running > 0 : !scn_hub_is_idle(daemon->hub)) {
        return;
    }
    scn_clients_dismiss(daemon);
    scn_clients_serve(daemon);
    bool all_gone = !daemon->clients.authenticated.first && !daemon->clients.unauthenticated.first;
    if ((late || all_gone) && daemon->workers.running == 0) {
        uv_stop(&daemon->loop);
    }
}

// These two exist only to end the loop's sleep.
static void on_alarm(uv_timer_t *timer) {
    (void)timer;
}

static void on_idle(uv_idle_t *idle) {
    (void)idle;
}

static void limit_sleep(scn_daemon *daemon, int64_t milliseconds) {
    if (milliseconds <= 0) {
        uv_idle_start(&daemon->unfinished, on_idle);
        return;
    }
    uv_idle_stop(&daemon->unfinished);
    if (milliseconds < SWEEP_EVERY) {
        uv_timer_start(&daemon->alarm, on_alarm, (uint64_t)milliseconds, 0);
    }
}

static void on_turn(uv_prepare_t *handle) {
    scn_daemon *daemon = handle->loop->data;
    int64_t now = scn_wall_clock();
    int64_t hub_patience = scn_hub_tick(daemon->hub, now) - now;
    if (scn_hub_has_halted(daemon->hub, NULL)) {
        start_stopping(daemon, 0);
    }
    // Before the sockets, so that the disk is busy meanwhile; and after, for what they have asked.
    bool may_work = !daemon->stop_by || scn_daemon_now(daemon) < daemon->stop_by;
    if (may_work) {
        scn_workers_dispatch(&daemon->workers);
    }
    scn_clients_serve(daemon);
    if (may_work) {
        scn_workers_dispatch(&daemon->workers);
    }
    if (daemon->stop_by) {
        continue_stopping(daemon);
    }
    int64_t patience = scn_clients_patience(&daemon->clients);
    limit_sleep(daemon, patience < hub_patience ? patience : hub_patience);
}

// Starting and ending.

static bool start_listening(scn_daemon *daemon, scn_error *error) {
    struct sockaddr_storage address;
    if (!scn_address_listen(daemon->settings, false, &address, error)) {
        return false;
    }
    uv_tcp_init(&daemon->loop, &daemon->listener);
    int code = uv_tcp_bind(&daemon->listener, (struct sockaddr *)&address, 0);
    if (code == 0) {
        code = uv_listen((uv_stream_t *)&daemon->listener, SOMAXCONN, on_connection);
    }
    if (code != 0) {
        return scn_fail(error, SCN_IO, "cannot listen on %s: %s; choose another with --listen",
                        daemon->settings->listen, uv_strerror(code));
    }
    uv_tcp_getsockname(&daemon->listener, (struct sockaddr *)&address, &(int){sizeof address});
    daemon->bound = scn_endpoint_of(&address);
    return true;
}

static bool open_hub(scn_daemon *daemon, scn_error *error) {
    daemon->hub = scn_hub_open(
        &(scn_hub_options){.store = daemon->folder->store,
                           .context = daemon,
                           .on_event = log_event,
                           .write_invite = write_invite,
                           .clock_ns = uv_hrtime,
                           .idle_ms = daemon->settings->unload_after,
                           .rate = daemon->settings->max_rate,
                           .project_bytes = daemon->settings->project_megabytes << 20,
                           .image_bytes = (size_t)daemon->settings->image_megabytes << 20},
        error);
    return daemon->hub != NULL;
}

static bool welcome_admin(scn_daemon *daemon, scn_error *error) {
    bool issued = false;
    bool matches = false;
    if (!scn_admin_find(daemon->folder, &issued, &matches, error)) {
        return false;
    }
    if (issued) {
        return true;
    }
    scn_invite invite = daemon->address;
    if (!scn_admin_issue(daemon->folder, &invite, error)) {
        return false;
    }
    scn_log(SCN_LOG_INFO,
            "first start: give the admin's invite to `scenesync login`; it is kept in %s",
            daemon->folder->invite_file);
    scn_admin_print(&invite);
    return true;
}

static void announce(const scn_daemon *daemon) {
    bool six = strchr(daemon->bound.host, ':') != NULL;
    scn_log(SCN_LOG_INFO,
            "scenesyncd " SCN_VERSION_TEXT " is listening on %s%s%s:%d%s, with data in %s",
            six ? "[" : "", daemon->bound.host, six ? "]" : "", daemon->bound.port,
            daemon->settings->no_tls ? " without TLS" : "", daemon->folder->path);
    if (listens_everywhere(daemon) && !daemon->settings->public_address) {
        scn_log(SCN_LOG_INFO,
                "the admin's invite names %s; set --public-address to the address "
                "by which others reach this machine",
                daemon->address.host);
    }
}

static bool start(scn_daemon *daemon, scn_error *error) {
    // First of all, since a process with the id 1 never sees a signal that it has no handler for.
    const int numbers[SCN_COUNT(daemon->signals)] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < SCN_COUNT(numbers); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        uv_signal_start(&daemon->signals[i], on_signal, numbers[i]);
    }
    const scn_settings *settings = daemon->settings;
    if (!scn_folder_lock(daemon->folder, error) || !start_listening(daemon, error) ||
        !open_hub(daemon, error) ||
        !scn_certificate_load(&daemon->certificate, settings, &daemon->folder->store, error) ||
        !scn_backups_open(&daemon->backups, settings, daemon->folder, &daemon->metrics, error) ||
        !update_address(daemon, error) || !welcome_admin(daemon, error) ||
        !scn_workers_start(&daemon->workers, &daemon->loop, daemon->hub, &daemon->metrics, error)) {
        return false;
    }
    scn_clients_open(daemon);
    uv_idle_init(&daemon->loop, &daemon->unfinished);
    uv_timer_init(&daemon->loop, &daemon->alarm);
    uv_timer_init(&daemon->loop, &daemon->sweep);
    uv_timer_start(&daemon->sweep, on_sweep, 0, SWEEP_EVERY);
    uv_prepare_init(&daemon->loop, &daemon->turn);
    uv_prepare_start(&daemon->turn, on_turn);
    announce(daemon);
    return true;
}

static void close_handle(uv_handle_t *handle, void *argument) {
    (void)argument;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

bool scn_serve(const scn_settings *settings, scn_folder *folder, scn_error *error) {
    scn_daemon *daemon = scn_alloc(sizeof *daemon);
    daemon->settings = settings;
    daemon->folder = folder;
    int code = uv_loop_init(&daemon->loop);
    if (code != 0) {
        free(daemon);
        return scn_fail(error, SCN_IO, "cannot start the event loop: %s", uv_strerror(code));
    }
    daemon->loop.data = daemon;

    bool served = start(daemon, error);
    if (served) {
        uv_run(&daemon->loop, UV_RUN_DEFAULT);
        scn_clients_close(daemon);
        scn_workers_stop(&daemon->workers);
        served = !scn_hub_has_halted(daemon->hub, error);
    }
    uv_walk(&daemon->loop, close_handle, NULL);
    // Closing the handles brought back the default action, which a second signal must not meet.
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    uv_run(&daemon->loop, UV_RUN_DEFAULT); // this also waits for a backup
    uv_loop_close(&daemon->loop);
    if (daemon->hub) {
        scn_hub_close(daemon->hub);
    }
    scn_certificate_free(&daemon->certificate);
    free(daemon);
    return served;
}
