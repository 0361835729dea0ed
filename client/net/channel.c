#include "client/net/channel.h"

#include "client/net/connect.h"
#include "client/net/tunnel.h"
#include "common/base/table.h"
#include "protocol/connection.h"
#include "protocol/features.h"

enum {
    DEFAULT_CONNECT_TIMEOUT_MS = 10000,
    DEFAULT_SILENCE_TIMEOUT_MS = 30000,
    // Time is counted in ticks of the timer, so that a loop that was busy or asleep for long does
    // not take its own absence for the server's.
    TICKS_IN_TIMEOUT = 6,
    TICKS_BEFORE_PING = 2,
    BLOCK_BYTES = 64 << 10,
    BLOCKS_IN_TURN = 16,
};

typedef struct awaited {
    int64_t id;
    scn_channel_reply *on_reply;
    void *user;
} awaited;

struct scn_channel {
    uv_timer_t timer;
    scn_channel_options options;
    scn_buf address;
    scn_connector *connector;
    scn_socket_handle *tcp;
    scn_tunnel *tunnel; // until a proxy has let us through; the connection waits meanwhile
    scn_error bad_proxy;
    scn_connection *connection;
    int watched; // the events that the socket is polled for
    scn_buf output;
    size_t output_start;
    scn_table awaited; // by the bytes of the id
    int64_t last_id;
    uint64_t sent;
    uint64_t received;
    scn_channel_traffic *on_traffic;
    void *traffic_user;
    int quiet_ticks;
    bool ready;
    bool lost;
    bool closed;
    char input[BLOCK_BYTES];
};

static scn_str id_key(const int64_t *id) {
    return (scn_str){(const char *)id, sizeof *id};
}

// Sends until the socket is full, which it reports as 0, like having nothing left to send.
static int flush(scn_channel *channel) {
    for (int turn = 0; turn < BLOCKS_IN_TURN; turn++) {
        if (channel->output_start == channel->output.len && !channel->tunnel) {
            channel->output.len = channel->output_start = 0;
            scn_connection_output(channel->connection, &channel->output, BLOCK_BYTES);
        }
        scn_str rest = scn_str_slice(scn_buf_str(&channel->output), channel->output_start,
                                     channel->output.len);
        int sent = rest.len > 0 ? scn_socket_send(channel->tcp->socket, rest) : UV_EAGAIN;
        if (sent < 0) {
            return sent == UV_EAGAIN ? 0 : sent;
        }
        channel->output_start += (size_t)sent;
        channel->sent += (uint64_t)sent;
        // A server that takes a long upload is alive, though it cannot yet see our ping.
        if (channel->ready && sent >= BLOCK_BYTES / 16) {
            channel->quiet_ticks = 0;
        }
    }
    return 0;
}

static void disconnect(scn_channel *channel) {
    channel->lost = true;
    channel->ready = false;
    uv_timer_stop(&channel->timer);
    if (channel->connector) {
        scn_connect_cancel(channel->connector);
        channel->connector = NULL;
    }
    if (channel->tcp) {
        scn_connection_close(channel->connection, NULL);
        flush(channel);
        scn_socket_handle_close(channel->tcp);
        channel->tcp = NULL;
    }
}

static void lose(scn_channel *channel, const scn_error *cause) {
    if (channel->lost) {
        return;
    }
    scn_error error = *cause;
    if (error.status == SCN_DENIED || error.status == SCN_VERSION) {
        scn_error_context(&error, "the server at %s", channel->address.ptr);
    } else {
        error.status = SCN_UNREACHABLE;
        scn_error_context(
            &error, channel->ready ? "lost the server at %s" : "cannot reach the server at %s",
            channel->address.ptr);
    }
    disconnect(channel);
    for (size_t i = 0; i < channel->awaited.count && !channel->closed; i++) {
        const awaited *request = channel->awaited.items[i].value;
        request->on_reply(request->user, NULL, &error);
    }
    if (!channel->closed && channel->options.on_lost) {
        channel->options.on_lost(channel->options.user, &error);
    }
}

static void lose_to(scn_channel *channel, int status) {
    scn_error error;
    scn_fail(&error, SCN_UNREACHABLE, "%s; check the network, and that the server is running",
             status == UV_EOF         ? "it closed the connection"
             : status == UV_ETIMEDOUT ? "it did not answer in time"
                                      : uv_strerror(status));
    lose(channel, &error);
}

static void dispatch(scn_channel *channel, scn_message *message) {
    scn_error error;
    bool ok = scn_message_check(message, &error);
    int64_t re = scn_message_re(message);
    awaited *request = scn_table_remove(&channel->awaited, id_key(&re));
    if (request) {
        request->on_reply(request->user, message, ok ? NULL : &error);
        free(request);
    } else if (!ok && re == SCN_NO_ID) {
        lose(channel, &error);
    } else if (channel->ready && channel->options.on_message) {
        channel->options.on_message(channel->options.user, message);
    }
}

static void take_events(scn_channel *channel) {
    scn_connection_event event;
    while (!channel->lost && scn_connection_next(channel->connection, &event)) {
        if (event.kind == SCN_CONNECTION_MESSAGE) {
            dispatch(channel, &event.message);
            scn_message_free(&event.message);
        } else if (event.kind == SCN_CONNECTION_CLOSED && event.error) {
            lose(channel, event.error);
        } else if (event.kind == SCN_CONNECTION_CLOSED) {
            lose_to(channel, UV_EOF);
        }
    }
}

static void receive(scn_channel *channel, scn_str bytes) {
    bool open = !channel->tunnel;
    scn_error error;
    if (!open && !scn_tunnel_receive(channel->tunnel, &bytes, &open, &error)) {
        lose(channel, &error);
    }
    if (open) {
        scn_tunnel_free(channel->tunnel);
        channel->tunnel = NULL;
        scn_connection_receive(channel->connection, bytes);
        take_events(channel);
    }
}

static void read_input(scn_channel *channel) {
    for (int turn = 0; turn < BLOCKS_IN_TURN && !channel->lost; turn++) {
        int count = scn_socket_receive(channel->tcp->socket, channel->input, sizeof channel->input);
        if (count < 0) {
            if (count != UV_EAGAIN) {
                lose_to(channel, count);
            }
            return;
        }
        if (channel->ready) {
            channel->quiet_ticks = 0;
        }
        channel->received += (uint64_t)count;
        receive(channel, (scn_str){channel->input, (size_t)count});
        if (count < BLOCK_BYTES) {
            return;
        }
    }
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(scn_channel *channel) {
    bool has_output = channel->output_start < channel->output.len ||
                      (!channel->tunnel && scn_connection_has_output(channel->connection));
    int events = UV_READABLE | (has_output ? UV_WRITABLE : 0);
    if (channel->tcp && events != channel->watched) {
        channel->watched = events;
        uv_poll_start(&channel->tcp->poll, events, on_poll);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    scn_channel *channel = poll->data;
    if (events & UV_READABLE) {
        read_input(channel);
    }
    if (!channel->lost && status == 0) {
        status = flush(channel);
    }
    if (status < 0) {
        read_input(channel); // the server may have said why
        lose_to(channel, status);
    }
    if (!channel->lost && channel->on_traffic) {
        channel->on_traffic(channel->traffic_user, channel->sent, channel->received);
    }
    watch(channel);
}

static void on_connected(void *user, scn_socket_handle *tcp, int status) {
    scn_channel *channel = user;
    channel->connector = NULL;
    channel->tcp = tcp;
    if (tcp) {
        tcp->poll.data = channel;
        watch(channel);
    } else {
        lose_to(channel, status);
    }
}

static void on_tick(uv_timer_t *timer) {
    scn_channel *channel = timer->data;
    channel->quiet_ticks++;
    if (channel->quiet_ticks >= TICKS_IN_TIMEOUT) {
        lose_to(channel, UV_ETIMEDOUT);
    } else if (channel->ready && channel->quiet_ticks >= TICKS_BEFORE_PING) {
        scn_connection_ping(channel->connection);
        watch(channel);
    }
}

static void start_timer(scn_channel *channel, int timeout_ms, int fallback_ms) {
    uint64_t tick = (uint64_t)(timeout_ms > 0 ? timeout_ms : fallback_ms) / TICKS_IN_TIMEOUT + 1;
    channel->quiet_ticks = 0;
    uv_timer_start(&channel->timer, on_tick, tick, tick);
}

static void on_hello(void *user, scn_message *reply, const scn_error *error) {
    scn_channel *channel = user;
    scn_error mismatch;
    if (error) {
        lose(channel, error);
    } else if (scn_get_int(reply->header, "protocol", 0) != SCN_PROTOCOL_VERSION) {
        scn_fail(&mismatch, SCN_VERSION,
                 "it does not speak protocol %d; install the same release "
                 "of scenesync as the server has",
                 SCN_PROTOCOL_VERSION);
        lose(channel, &mismatch);
    } else {
        channel->ready = true;
        start_timer(channel, channel->options.silence_timeout_ms, DEFAULT_SILENCE_TIMEOUT_MS);
        if (channel->options.on_ready) {
            channel->options.on_ready(channel->options.user, reply);
        }
    }
}

static void on_bad_proxy(uv_timer_t *timer) {
    scn_channel *channel = timer->data;
    lose(channel, &channel->bad_proxy);
}

static void start_connecting(scn_channel *channel, const scn_invite *invite) {
    if (!scn_tunnel_start(invite, &channel->tunnel, &channel->output, &channel->bad_proxy)) {
        uv_timer_start(&channel->timer, on_bad_proxy, 0, 0);
        return;
    }
    const scn_invite *first = channel->tunnel ? scn_tunnel_proxy(channel->tunnel) : invite;
    if (channel->tunnel) {
        scn_buf_add_text(&channel->address, " through the proxy at ");
        scn_invite_write_address(first, &channel->address);
    }
    channel->connector =
        scn_connect_start(channel->timer.loop, first->host, first->port, on_connected, channel);
}

scn_channel *scn_channel_open(uv_loop_t *loop, const scn_invite *invite,
                              const scn_channel_options *options) {
    scn_channel *channel = scn_alloc(sizeof *channel);
    channel->options = *options;
    scn_invite_write_address(invite, &channel->address);
    channel->connection = scn_connection_client(invite);
    uv_update_time(loop);
    uv_timer_init(loop, &channel->timer);
    channel->timer.data = channel;
    start_timer(channel, options->connect_timeout_ms, DEFAULT_CONNECT_TIMEOUT_MS);
    start_connecting(channel, invite);

    scn_message hello = scn_message_new("hello");
    scn_set_int(hello.header, "protocol", SCN_PROTOCOL_VERSION);
    scn_set_text(hello.header, "token", invite->token);
    scn_set_text(hello.header, "compress", "zstd");
    scn_features_offer(hello.header);
    scn_channel_request(channel, &hello, on_hello, channel);
    return channel;
}

static void free_channel(uv_handle_t *timer) {
    scn_channel *channel = timer->data;
    for (size_t i = 0; i < channel->awaited.count; i++) {
        free(channel->awaited.items[i].value);
    }
    scn_table_free(&channel->awaited);
    scn_tunnel_free(channel->tunnel);
    scn_connection_free(channel->connection);
    scn_buf_free(&channel->address);
    scn_buf_free(&channel->output);
    free(channel);
}

void scn_channel_close(scn_channel *channel) {
    if (channel) {
        channel->closed = true;
        disconnect(channel);
        uv_close((uv_handle_t *)&channel->timer, free_channel);
    }
}

bool scn_channel_ready(const scn_channel *channel) {
    return channel->ready;
}

void scn_channel_watch_traffic(scn_channel *channel, scn_channel_traffic *on_traffic, void *user) {
    channel->on_traffic = on_traffic;
    channel->traffic_user = user;
}

void scn_channel_request(scn_channel *channel, scn_message *request, scn_channel_reply *on_reply,
                         void *user) {
    scn_set_int(request->header, "id", --channel->last_id);
    if (on_reply) {
        awaited *entry = scn_alloc(sizeof *entry);
        *entry = (awaited){channel->last_id, on_reply, user};
        scn_table_put(&channel->awaited, id_key(&entry->id), entry);
    }
    scn_channel_send(channel, request);
}

void scn_channel_send(scn_channel *channel, scn_message *message) {
    scn_connection_send(channel->connection, message);
    watch(channel);
}
