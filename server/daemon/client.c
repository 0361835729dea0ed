#include "server/daemon/client.h"

#include "protocol/websocket.h"
#include "server/daemon/log.h"
#include "server/daemon/routes.h"

// About as much as one client gets in one turn.
#define WRITE_BYTES ((size_t)256 << 10)
// Encrypting about one record at a time keeps the frames in the cache.
#define ENCRYPT_BYTES (SCN_TLS_RECORD_BYTES - 1024)
// The loop spends about this long on one client's messages before others have a turn.
#define TURN_MS 4
#define LINGER 1000

typedef struct pending_write {
    uv_write_t request;
    scn_buf bytes;
} pending_write;

static uv_stream_t *stream_of(scn_client *client) {
    return (uv_stream_t *)&client->socket;
}

static const char *user_of(const scn_client *client) {
    const char *user = client->peer ? scn_peer_user(client->peer) : NULL;
    return user ? user : "a stranger";
}

static void enter(scn_client *client, scn_client_state state, int64_t duration) {
    client->state = state;
    client->deadline = scn_daemon_now(client->daemon) + duration;
}

static void record_activity(scn_client *client) {
    client->heard = scn_daemon_now(client->daemon);
    client->pinged = 0;
}

void scn_client_wake(scn_client *client) {
    scn_clients *clients = &client->daemon->clients;
    bool listens = client->state == SCN_CLIENT_SIGNED_IN && !scn_peer_has_reply(client->peer);
    if (client->state != SCN_CLIENT_CLOSED) {
        scn_list_join(listens ? &clients->broadcast_queue : &clients->reply_queue, &client->queue);
    }
}

// Leaving.

static void leave_hub(scn_client *client) {
    if (!client->peer) {
        return;
    }
    scn_log(SCN_LOG_DEBUG, "%s at %s has left", user_of(client), client->from.host);
    scn_hub_disconnect(client->daemon->hub, client->peer);
    client->peer = NULL;
}

// `reason` is NULL when it has been told already.
static void say_goodbye(scn_client *client, const scn_error *reason) {
    leave_hub(client);
    scn_connection_close(client->connection, reason);
    enter(client, SCN_CLIENT_LEAVING, client->daemon->settings->peer_timeout);
    scn_client_wake(client);
}

static void on_closed(uv_handle_t *handle) {
    scn_client *client = handle->data;
    scn_connection_free(client->connection);
    free(client->host);
    free(client);
}

void scn_client_close(scn_client *client) {
    if (client->state == SCN_CLIENT_CLOSED) {
        return;
    }
    client->state = SCN_CLIENT_CLOSED;
    leave_hub(client);
    scn_list_leave(&client->roll);
    scn_list_leave(&client->queue);
    uv_close((uv_handle_t *)&client->socket, on_closed);
}

static void linger(scn_client *client) {
    leave_hub(client);
    uv_os_fd_t descriptor = -1;
    uv_fileno((uv_handle_t *)&client->socket, &descriptor);
    shutdown(descriptor, SHUT_WR);
    enter(client, SCN_CLIENT_LINGERING, LINGER);
    scn_list_join(&client->daemon->clients.unauthenticated, &client->roll);
}

void scn_client_dismiss(scn_client *client) {
    if (!client->dismissed) {
        scn_client_wake(client);
    }
    client->dismissed = true;
}

// Signing in.

void scn_client_upgrade(scn_client *client, const scn_http_head *request) {
    free(client->host);
    client->host = scn_strdup(scn_http_get(request, "Host").ptr);
    if (scn_connection_upgrade(client->connection)) {
        client->peer = scn_hub_connect(client->daemon->hub, client, scn_wall_clock());
    }
}

static void admit(scn_client *client) {
    scn_clients *clients = &client->daemon->clients;
    if (clients->authenticated.count >= clients->max_authenticated) {
        scn_error reason;
        scn_fail(&reason, SCN_UNREACHABLE,
                 "the server is at its limit of %zu connections; try again later, or have its "
                 "--max-connections raised",
                 clients->max_authenticated);
        scn_log(SCN_LOG_WARNING, "turned %s away: %s", user_of(client), reason.message);
        client->daemon->metrics.refused++;
        say_goodbye(client, &reason);
        return;
    }
    client->state = SCN_CLIENT_SIGNED_IN;
    scn_list_join(&clients->authenticated, &client->roll);
    scn_connection_admit(client->connection, false);
    scn_log(SCN_LOG_DEBUG, "%s signed in from %s", user_of(client), client->from.host);
}

static void throttle(scn_client *client) {
    scn_daemon *daemon = client->daemon;
    int64_t delay =
        scn_throttle_fail(&daemon->clients.throttle, client->from.host, scn_daemon_now(daemon));
    // Only the failures before the throttle bites are worth a warning, or a flood would fill the
    // log.
    scn_log(delay ? SCN_LOG_DEBUG : SCN_LOG_WARNING, "refused a sign-in from %s",
            client->from.host);
    enter(client, SCN_CLIENT_THROTTLED, delay);
}

static void heed_verdict(scn_client *client) {
    if (client->state != SCN_CLIENT_GREETED) {
        return;
    }
    scn_peer_state verdict = scn_peer_state_of(client->peer);
    if (verdict == SCN_PEER_SIGNED_IN) {
        admit(client);
    } else if (verdict == SCN_PEER_REFUSED) {
        throttle(client);
    }
}

// Reading.

static bool takes_input(const scn_client *client) {
    return (client->state == SCN_CLIENT_ARRIVING || client->state == SCN_CLIENT_SIGNED_IN) &&
           !client->overran && scn_connection_pending(client->connection) < 2 * WRITE_BYTES &&
           (!client->peer || scn_peer_wants_input(client->peer));
}

static void take_message(scn_client *client, scn_str message) {
    if (client->state == SCN_CLIENT_ARRIVING) {
        client->state = SCN_CLIENT_GREETED;
    }
    int64_t now = scn_wall_clock();
    if (client->turn != client->daemon->clients.turn) {
        client->turn = client->daemon->clients.turn;
        client->turn_began = now;
    }
    client->overran = now - client->turn_began >= TURN_MS;
    scn_hub_receive(client->daemon->hub, client->peer, message, now);
    heed_verdict(client);
}

static void take_input(scn_client *client) {
    scn_connection_event event;
    while (takes_input(client) && scn_connection_next(client->connection, &event)) {
        if (event.kind == SCN_CONNECTION_HTTP) {
            scn_route(client, event.request);
        } else if (event.kind == SCN_CONNECTION_MESSAGE) {
            take_message(client, event.raw);
        } else {
            if (event.error) {
                scn_log(client->state == SCN_CLIENT_SIGNED_IN ? SCN_LOG_WARNING : SCN_LOG_DEBUG,
                        "dropped %s at %s: %s", user_of(client), client->from.host,
                        event.error->message);
            }
            say_goodbye(client, NULL);
        }
    }
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    scn_clients *clients = &((scn_client *)handle->data)->daemon->clients;
    *buffer = uv_buf_init(clients->input, sizeof clients->input);
}

static void update_reading(scn_client *client);

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    scn_client *client = stream->data;
    if (count < 0) {
        scn_client_close(client);
    }
    if (count <= 0 || client->state >= SCN_CLIENT_LEAVING) {
        return;
    }
    client->daemon->metrics.bytes_received += (uint64_t)count;
    record_activity(client);
    scn_connection_receive(client->connection, (scn_str){buffer->base, (size_t)count});
    take_input(client);
    update_reading(client);
    scn_client_wake(client);
}

// One that is leaving is read from, and ignored, in case it will not read until it has written.
static void update_reading(scn_client *client) {
    bool wanted = client->state >= SCN_CLIENT_LEAVING || takes_input(client);
    if (wanted && !client->reading) {
        uv_read_start(stream_of(client), lend_buffer, on_read);
    } else if (!wanted && client->reading) {
        uv_read_stop(stream_of(client));
    }
    client->reading = wanted;
}

// Writing.

static void on_written(uv_write_t *request, int status) {
    scn_client *client = request->handle->data;
    pending_write *write = (pending_write *)request;
    scn_buf_free(&write->bytes);
    free(write);
    client->writing = false;
    if (status < 0) {
        scn_client_close(client);
    }
    // Its pong may be stuck behind a long download, but it is there: it has made room.
    record_activity(client);
    scn_client_wake(client);
}

// Takes the buffer if the socket does not accept all of it at once.
static bool write_out(scn_client *client, scn_buf *bytes) {
    client->daemon->metrics.bytes_sent += bytes->len;
    uv_buf_t rest = uv_buf_init(bytes->ptr, (unsigned)bytes->len);
    int count = uv_try_write(stream_of(client), &rest, 1);
    if (count < 0 && count != UV_EAGAIN) {
        return false;
    }
    if (count > 0) {
        rest = uv_buf_init(rest.base + count, (unsigned)(rest.len - (size_t)count));
    }
    if (rest.len == 0) {
        return true;
    }
    pending_write *write = scn_alloc(sizeof *write);
    if (uv_write(&write->request, stream_of(client), &rest, 1, on_written) != 0) {
        free(write);
        return false;
    }
    write->bytes = *bytes;
    *bytes = (scn_buf){0};
    client->writing = true;
    return true;
}

// True when the hub has no more for it.
static bool take_messages(scn_client *client, scn_buf *output) {
    scn_buf *frames = &client->daemon->clients.frames;
    bool more = true;
    for (size_t taken = 0; more && taken < WRITE_BYTES; taken += frames->len) {
        scn_str message;
        scn_buf_set_len(frames, 0);
        while (frames->len < ENCRYPT_BYTES &&
               (more = scn_peer_next_message(client->peer, &message))) {
            scn_ws_write(SCN_WS_BINARY, &message, 1, false, frames);
        }
        scn_connection_output_frames(client->connection, scn_buf_str(frames), output);
    }
    return !more;
}

static void gather_output(scn_client *client, scn_buf *output) {
    bool held = client->state == SCN_CLIENT_THROTTLED && !client->dismissed &&
                scn_daemon_now(client->daemon) < client->deadline;
    if (held || client->state >= SCN_CLIENT_LEAVING) {
        return;
    }
    if (client->peer && !take_messages(client, output)) {
        scn_client_wake(client);
    } else if (client->peer && scn_peer_state_of(client->peer) >= SCN_PEER_CLOSING) {
        say_goodbye(client, NULL);
    } else if (client->dismissed) {
        scn_error reason;
        scn_fail(&reason, SCN_UNREACHABLE, "the server is stopping; try again later");
        say_goodbye(client, &reason);
    }
}

// False when the socket has failed.
static bool flush(scn_client *client) {
    if (client->writing || client->state == SCN_CLIENT_LINGERING) {
        return true;
    }
    scn_buf *output = &client->daemon->clients.output;
    scn_buf_set_len(output, 0);
    gather_output(client, output);
    scn_connection_output(client->connection, output, SIZE_MAX);
    if (output->len > 0 && !write_out(client, output)) {
        return false;
    }
    if (!client->writing && scn_connection_finished(client->connection)) {
        linger(client);
    }
    return true;
}

void scn_client_serve(scn_client *client) {
    scn_list_leave(&client->queue);
    heed_verdict(client);
    bool was_waiting = !client->reading;
    client->overran = false;
    if (was_waiting) {
        take_input(client);
    }
    if (!flush(client)) {
        scn_client_close(client);
        return;
    }
    // Room may just have been made for input that was received earlier.
    if (was_waiting && takes_input(client)) {
        take_input(client);
        if (scn_connection_has_output(client->connection)) {
            scn_client_wake(client);
        }
    }
    if (client->overran) {
        scn_client_wake(client);
    }
    update_reading(client);
}

// Time.

static void check_silence(scn_client *client, int64_t now) {
    int64_t timeout = client->daemon->settings->peer_timeout;
    if (!client->reading && !client->writing) {
        record_activity(client); // it is we who are not listening
    } else if (!client->pinged && now - client->heard >= timeout / 3) {
        client->pinged = now;
        scn_connection_ping(client->connection);
        scn_client_wake(client);
    } else if (client->pinged && now - client->pinged >= timeout - timeout / 3) {
        scn_log(SCN_LOG_INFO, "dropped %s at %s: silent for %.3g s", user_of(client),
                client->from.host, (double)timeout / 1000);
        client->daemon->metrics.timed_out++;
        scn_client_close(client);
    }
}

void scn_client_check_time(scn_client *client) {
    int64_t now = scn_daemon_now(client->daemon);
    if (client->state == SCN_CLIENT_SIGNED_IN) {
        check_silence(client, now);
    } else if (now < client->deadline) {
        return;
    } else if (client->state == SCN_CLIENT_THROTTLED && !client->writing) {
        scn_client_wake(client);
    } else if (client->state >= SCN_CLIENT_THROTTLED || !client->peer) {
        scn_client_close(client);
    } else {
        scn_error reason;
        scn_fail(&reason, SCN_UNREACHABLE, "signing in took longer than the limit of %.3g s",
                 (double)client->daemon->settings->sign_in_timeout / 1000);
        client->daemon->metrics.timed_out++;
        say_goodbye(client, &reason);
        client->deadline = now + LINGER;
    }
}

void scn_client_accept(scn_daemon *daemon) {
    scn_client *client = scn_alloc(sizeof *client);
    client->daemon = daemon;
    client->socket.data = client->roll.owner = client->queue.owner = client;
    client->connection = scn_connection_server(daemon->certificate.identity);
    scn_connection_use_raw(client->connection);
    enter(client, SCN_CLIENT_ARRIVING, daemon->settings->sign_in_timeout);
    scn_list_join(&daemon->clients.unauthenticated, &client->roll);

    struct sockaddr_storage from = {0};
    uv_tcp_init(&daemon->loop, &client->socket);
    if (uv_accept((uv_stream_t *)&daemon->listener, stream_of(client)) != 0 ||
        uv_tcp_getpeername(&client->socket, (struct sockaddr *)&from, &(int){sizeof from}) != 0) {
        scn_client_close(client);
        return;
    }
    client->from = scn_endpoint_of(&from);
    uv_tcp_nodelay(&client->socket, 1);
    update_reading(client);
}
