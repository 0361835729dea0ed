#include "client/net/channel.h"

#include "client/net/connect.h"
#include "common/base/table.h"
#include "protocol/connection.h"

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
    scn_connector *dial;
    scn_socket_handle *line;
    scn_connection *connection;
    int watched; // the events that the line is polled for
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
static int flush(scn_channel *link) {
    for (int turn = 0; turn < BLOCKS_IN_TURN; turn++) {
        if (link->output_start == link->output.len) {
            link->output.len = link->output_start = 0;
            scn_connection_output(link->connection, &link->output, BLOCK_BYTES);
        }
        scn_str rest =
            scn_str_slice(scn_buf_str(&link->output), link->output_start, link->output.len);
        int sent = rest.len > 0 ? scn_socket_send(link->line->socket, rest) : UV_EAGAIN;
        if (sent < 0) {
            return sent == UV_EAGAIN ? 0 : sent;
        }
        link->output_start += (size_t)sent;
        link->sent += (uint64_t)sent;
        // A server that takes a long upload is alive, though it cannot yet see our ping.
        if (link->ready && sent >= BLOCK_BYTES / 16) {
            link->quiet_ticks = 0;
        }
    }
    return 0;
}

static void hang_up(scn_channel *link) {
    link->lost = true;
    link->ready = false;
    uv_timer_stop(&link->timer);
    if (link->dial) {
        scn_connect_cancel(link->dial);
        link->dial = NULL;
    }
    if (link->line) {
        scn_connection_close(link->connection, NULL);
        flush(link);
        scn_socket_handle_close(link->line);
        link->line = NULL;
    }
}

static void lose(scn_channel *link, const scn_error *cause) {
    if (link->lost) {
        return;
    }
    scn_error error = *cause;
    if (error.status == SCN_DENIED || error.status == SCN_VERSION) {
        scn_error_context(&error, "the server at %s", link->address.ptr);
    } else {
        error.status = SCN_UNREACHABLE;
        scn_error_context(&error,
                          link->ready ? "lost the server at %s" : "cannot reach the server at %s",
                          link->address.ptr);
    }
    hang_up(link);
    for (size_t i = 0; i < link->awaited.count && !link->closed; i++) {
        const awaited *request = link->awaited.items[i].value;
        request->on_reply(request->user, NULL, &error);
    }
    if (!link->closed && link->options.on_lost) {
        link->options.on_lost(link->options.user, &error);
    }
}

static void lose_to(scn_channel *link, int status) {
    scn_error error;
    scn_fail(&error, SCN_UNREACHABLE, "%s; check the network, and that the server is running",
             status == UV_EOF         ? "it closed the connection"
             : status == UV_ETIMEDOUT ? "it did not answer in time"
                                      : uv_strerror(status));
    lose(link, &error);
}

static void dispatch(scn_channel *link, scn_message *message) {
    scn_error error;
    bool ok = scn_message_check(message, &error);
    int64_t re = scn_message_re(message);
    awaited *request = scn_table_remove(&link->awaited, id_key(&re));
    if (request) {
        request->on_reply(request->user, message, ok ? NULL : &error);
        free(request);
    } else if (!ok && re == SCN_NO_ID) {
        lose(link, &error);
    } else if (link->ready && link->options.on_message) {
        link->options.on_message(link->options.user, message);
    }
}

static void take_events(scn_channel *link) {
    scn_connection_event event;
    while (!link->lost && scn_connection_next(link->connection, &event)) {
        if (event.kind == SCN_CONNECTION_MESSAGE) {
            dispatch(link, &event.message);
            scn_message_free(&event.message);
        } else if (event.kind == SCN_CONNECTION_CLOSED && event.error) {
            lose(link, event.error);
        } else if (event.kind == SCN_CONNECTION_CLOSED) {
            lose_to(link, UV_EOF);
        }
    }
}

static void read_input(scn_channel *link) {
    for (int turn = 0; turn < BLOCKS_IN_TURN && !link->lost; turn++) {
        int count = scn_socket_receive(link->line->socket, link->input, sizeof link->input);
        if (count < 0) {
            if (count != UV_EAGAIN) {
                lose_to(link, count);
            }
            return;
        }
        if (link->ready) {
            link->quiet_ticks = 0;
        }
        link->received += (uint64_t)count;
        scn_connection_receive(link->connection, (scn_str){link->input, (size_t)count});
        take_events(link);
        if (count < BLOCK_BYTES) {
            return;
        }
    }
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(scn_channel *link) {
    bool has_output =
        link->output_start < link->output.len || scn_connection_has_output(link->connection);
    int events = UV_READABLE | (has_output ? UV_WRITABLE : 0);
    if (link->line && events != link->watched) {
        link->watched = events;
        uv_poll_start(&link->line->poll, events, on_poll);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    scn_channel *link = poll->data;
    if (events & UV_READABLE) {
        read_input(link);
    }
    if (!link->lost && status == 0) {
        status = flush(link);
    }
    if (status < 0) {
        read_input(link); // the server may have said why
        lose_to(link, status);
    }
    if (!link->lost && link->on_traffic) {
        link->on_traffic(link->traffic_user, link->sent, link->received);
    }
    watch(link);
}

static void on_dialled(void *user, scn_socket_handle *line, int status) {
    scn_channel *link = user;
    link->dial = NULL;
    link->line = line;
    if (line) {
        line->poll.data = link;
        watch(link);
    } else {
        lose_to(link, status);
    }
}

static void on_tick(uv_timer_t *timer) {
    scn_channel *link = timer->data;
    link->quiet_ticks++;
    if (link->quiet_ticks >= TICKS_IN_TIMEOUT) {
        lose_to(link, UV_ETIMEDOUT);
    } else if (link->ready && link->quiet_ticks >= TICKS_BEFORE_PING) {
        scn_connection_ping(link->connection);
        watch(link);
    }
}

static void start_timer(scn_channel *link, int timeout_ms, int fallback_ms) {
    uint64_t tick = (uint64_t)(timeout_ms > 0 ? timeout_ms : fallback_ms) / TICKS_IN_TIMEOUT + 1;
    link->quiet_ticks = 0;
    uv_timer_start(&link->timer, on_tick, tick, tick);
}

static void on_hello(void *user, scn_message *reply, const scn_error *error) {
    scn_channel *link = user;
    scn_error mismatch;
    if (error) {
        lose(link, error);
    } else if (scn_get_int(reply->header, "protocol", 0) != SCN_PROTOCOL_VERSION) {
        scn_fail(&mismatch, SCN_VERSION,
                 "it does not speak protocol %d; install the same release "
                 "of scenesync as the server has",
                 SCN_PROTOCOL_VERSION);
        lose(link, &mismatch);
    } else {
        link->ready = true;
        start_timer(link, link->options.silence_timeout_ms, DEFAULT_SILENCE_TIMEOUT_MS);
        if (link->options.on_ready) {
            link->options.on_ready(link->options.user, reply);
        }
    }
}

scn_channel *scn_channel_open(uv_loop_t *loop, const scn_invite *invite,
                              const scn_channel_options *options) {
    scn_channel *link = scn_alloc(sizeof *link);
    link->options = *options;
    scn_invite_write_address(invite, &link->address);
    link->connection = scn_connection_client(invite);
    uv_update_time(loop);
    uv_timer_init(loop, &link->timer);
    link->timer.data = link;
    start_timer(link, options->connect_timeout_ms, DEFAULT_CONNECT_TIMEOUT_MS);
    link->dial = scn_connect_start(loop, invite->host, invite->port, on_dialled, link);

    scn_message hello = scn_message_new("hello");
    scn_set_int(hello.header, "protocol", SCN_PROTOCOL_VERSION);
    scn_set_text(hello.header, "token", invite->token);
    scn_set_text(hello.header, "compress", "zstd");
    scn_channel_request(link, &hello, on_hello, link);
    return link;
}

static void free_link(uv_handle_t *timer) {
    scn_channel *link = timer->data;
    for (size_t i = 0; i < link->awaited.count; i++) {
        free(link->awaited.items[i].value);
    }
    scn_table_free(&link->awaited);
    scn_connection_free(link->connection);
    scn_buf_free(&link->address);
    scn_buf_free(&link->output);
    free(link);
}

void scn_channel_close(scn_channel *link) {
    if (link) {
        link->closed = true;
        hang_up(link);
        uv_close((uv_handle_t *)&link->timer, free_link);
    }
}

bool scn_channel_ready(const scn_channel *link) {
    return link->ready;
}

void scn_channel_watch_traffic(scn_channel *link, scn_channel_traffic *on_traffic, void *user) {
    link->on_traffic = on_traffic;
    link->traffic_user = user;
}

void scn_channel_request(scn_channel *link, scn_message *request, scn_channel_reply *on_reply,
                         void *user) {
    scn_set_int(request->header, "id", --link->last_id);
    if (on_reply) {
        awaited *entry = scn_alloc(sizeof *entry);
        *entry = (awaited){link->last_id, on_reply, user};
        scn_table_put(&link->awaited, id_key(&entry->id), entry);
    }
    scn_channel_send(link, request);
}

void scn_channel_send(scn_channel *link, scn_message *message) {
    scn_connection_send(link->connection, message);
    watch(link);
}
