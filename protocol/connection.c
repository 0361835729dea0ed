#include "protocol/connection.h"

#include "protocol/receiver.h"
#include "protocol/sender.h"
#include "protocol/websocket.h"

#define TLS_HANDSHAKE_BYTE 0x16
// A buffer that grew past this for one large message is not kept for the next.
#define KEPT_BUFFER_BYTES ((size_t)64 << 10)

typedef enum stage {
    STAGE_NEW, // a server, before the first byte
    STAGE_HTTP,
    STAGE_WEBSOCKET,
} stage;

struct scn_connection {
    bool is_client;
    stage stage;
    scn_tls *tls;
    size_t handshake_bytes;
    scn_http_parser *http;
    const scn_http_head *request; // the one that awaits its answer
    scn_ws_key key;

    scn_buf input; // decrypted
    size_t input_start;
    bool input_ended; // once `input` is read, the connection closes, with `error` if that is set
    bool admitted;
    bool raw;
    size_t greeting_bytes;
    scn_ws_reader frames;
    scn_receiver receiver;

    scn_sender sender;
    scn_buf plain;     // to be encrypted, ahead of the sender's messages
    scn_buf encrypted; // what TLS itself has to say
    scn_buf pong;      // the frame that answers the latest ping

    bool closing; // nothing more is read or queued
    bool finished;
    bool close_reported;
    scn_status close_status;
    scn_error error;
};

static scn_connection *new_connection(bool is_client) {
    scn_connection *connection = scn_alloc(sizeof *connection);
    connection->is_client = is_client;
    connection->http = scn_http_parser_new(is_client);
    connection->frames =
        (scn_ws_reader){.masked = !is_client,
                        .limit = is_client ? SCN_MAX_SERVER_MESSAGE_BYTES : SCN_MAX_MESSAGE_BYTES};
    connection->sender.masked = is_client;
    return connection;
}

scn_connection *scn_connection_server(const scn_tls_identity *identity) {
    scn_connection *connection = new_connection(false);
    connection->tls = identity ? scn_tls_server(identity) : NULL;
    return connection;
}

scn_connection *scn_connection_client(const scn_invite *invite) {
    scn_connection *connection = new_connection(true);
    connection->stage = STAGE_HTTP;
    scn_connection_admit(connection, true);
    scn_ws_write_request(invite, &connection->key, &connection->plain);
    if (!invite->plain) {
        connection->tls = scn_tls_client(invite->host, invite->fingerprint);
        connection->input_ended =
            !scn_tls_receive(connection->tls, (scn_str){0}, &connection->input,
                             &connection->encrypted, &connection->error);
    }
    return connection;
}

void scn_connection_free(scn_connection *connection) {
    if (!connection) {
        return;
    }
    scn_tls_free(connection->tls);
    scn_http_parser_free(connection->http);
    scn_ws_reader_free(&connection->frames);
    scn_receiver_free(&connection->receiver);
    scn_sender_clear(&connection->sender);
    scn_buf_free(&connection->input);
    scn_buf_free(&connection->plain);
    scn_buf_free(&connection->encrypted);
    scn_buf_free(&connection->pong);
    free(connection);
}

void scn_connection_admit(scn_connection *connection, bool zstd) {
    connection->admitted = true;
    connection->receiver.body_limit = SCN_MAX_BODY_BYTES;
    connection->sender.zstd = zstd;
}

void scn_connection_use_raw(scn_connection *connection) {
    connection->raw = true;
}

bool scn_connection_is_tls(const scn_connection *connection) {
    return connection->tls && connection->stage != STAGE_NEW;
}

static void empty_buffer(scn_buf *buf) {
    if (buf->capacity > KEPT_BUFFER_BYTES) {
        scn_buf_free(buf);
    }
    scn_buf_set_len(buf, 0);
}

static void choose_transport(scn_connection *connection, char first_byte) {
    connection->stage = STAGE_HTTP;
    if (first_byte != TLS_HANDSHAKE_BYTE) {
        scn_tls_free(connection->tls);
        connection->tls = NULL;
    }
}

static bool decrypt(scn_connection *connection, scn_str bytes) {
    scn_tls *tls = connection->tls;
    if (!scn_tls_receive(tls, bytes, &connection->input, &connection->encrypted,
                         &connection->error)) {
        return false;
    }
    if (!connection->admitted && !scn_tls_ready(tls) &&
        (connection->handshake_bytes += bytes.len) > SCN_MAX_GREETING_BYTES) {
        return scn_fail(&connection->error, SCN_LIMIT, "the TLS handshake is larger than %zu KiB",
                        SCN_MAX_GREETING_BYTES >> 10);
    }
    return !scn_tls_ended(tls);
}

void scn_connection_receive(scn_connection *connection, scn_str bytes) {
    if (bytes.len == 0 || connection->closing || connection->input_ended) {
        return;
    }
    if (connection->stage == STAGE_NEW) {
        choose_transport(connection, bytes.ptr[0]);
    }
    scn_buf_consume(&connection->input, connection->input_start);
    connection->input_start = 0;
    if (connection->tls) {
        connection->input_ended = !decrypt(connection, bytes);
    } else {
        scn_buf_add(&connection->input, bytes);
    }
}

static scn_str unread(const scn_connection *connection) {
    return scn_str_slice(scn_buf_str(&connection->input), connection->input_start,
                         connection->input.len);
}

static void refuse_request(scn_connection *connection, int status, const char *fields,
                           const char *reason) {
    scn_http_response response = {status, "text/plain", fields, scn_str_of(reason), .close = true};
    scn_http_write(&response, false, &connection->plain);
    connection->request = NULL;
    connection->closing = true;
}

static void open_websocket(scn_connection *connection) {
    scn_http_parser_free(connection->http);
    connection->http = NULL;
    connection->request = NULL;
    connection->stage = STAGE_WEBSOCKET;
}

static bool check_response(scn_connection *connection, const scn_http_head *response) {
    int status = response->status;
    if (scn_ws_is_acceptance(response, &connection->key)) {
        return true;
    }
    if (status == 401 || status == 403) {
        return scn_fail(&connection->error, SCN_DENIED,
                        "it refused the connection with HTTP status %d; it may need TLS, so ask "
                        "the admin for a new invite",
                        status);
    }
    return scn_fail(&connection->error, SCN_UNREACHABLE,
                    "it answered with HTTP status %d and opened no WebSocket; %s", status,
                    status == 429 || status >= 500
                        ? "try again later"
                        : "check the invite's address, and that any proxy passes WebSockets on");
}

static bool next_http(scn_connection *connection, scn_connection_event *event) {
    scn_str input = unread(connection);
    const scn_http_head *head = NULL;
    scn_error *error = &connection->error;
    if (!scn_http_parse(connection->http, &input, &head, error)) {
        if (!connection->is_client) {
            refuse_request(connection, error->status == SCN_LIMIT ? 431 : 400, NULL,
                           error->message);
        }
        connection->closing = true;
        return false;
    }
    connection->input_start = connection->input.len - input.len;
    if (!head) {
        return false;
    }
    if (!connection->is_client) {
        connection->request = head;
        *event = (scn_connection_event){.kind = SCN_CONNECTION_HTTP, .request = head};
        return true;
    }
    if (!check_response(connection, head)) {
        connection->closing = true;
        return false;
    }
    open_websocket(connection);
    event->kind = SCN_CONNECTION_OPENED;
    return true;
}

static bool read_frame(scn_connection *connection, scn_ws_message *frame) {
    size_t size = unread(connection).len;
    size_t room = connection->admitted ? size : SCN_MAX_GREETING_BYTES - connection->greeting_bytes;
    if (!scn_ws_read(&connection->frames, connection->input.ptr + connection->input_start,
                     size < room ? size : room, frame, &connection->error)) {
        return false;
    }
    connection->input_start += frame->consumed;
    connection->greeting_bytes += frame->consumed;
    return frame->consumed > 0 || size <= room ||
           scn_fail(&connection->error, SCN_LIMIT,
                    "more than the limit of %zu KiB came before signing in; send hello first",
                    SCN_MAX_GREETING_BYTES >> 10);
}

// Once the peer has left, nobody would read what is queued.
static void follow_peer_out(scn_connection *connection) {
    if (!connection->closing) {
        scn_sender_clear(&connection->sender);
        scn_connection_close(connection, NULL);
    }
}

static bool take_frame(scn_connection *connection, const scn_ws_message *frame,
                       scn_connection_event *event) {
    switch (frame->opcode) {
    case SCN_WS_TEXT:
    case SCN_WS_BINARY:
        if (connection->raw) {
            event->raw = frame->payload;
            break;
        }
        return scn_receiver_read(&connection->receiver, frame->payload, &event->message,
                                 &connection->error);
    case SCN_WS_PING:
        // Only the latest needs an answer, so a peer that never reads cannot pile them up.
        connection->pong.len = 0;
        scn_ws_write(SCN_WS_PONG, &frame->payload, 1, connection->is_client, &connection->pong);
        break;
    case SCN_WS_CLOSE:
        follow_peer_out(connection);
        break;
    default:
        break;
    }
    return true;
}

static bool next_message(scn_connection *connection, scn_connection_event *event) {
    while (!connection->closing && unread(connection).len > 0) {
        scn_ws_message frame;
        if (!read_frame(connection, &frame) || !take_frame(connection, &frame, event)) {
            scn_connection_close(connection, &connection->error);
        } else if (event->message.header || event->raw.ptr) {
            event->kind = SCN_CONNECTION_MESSAGE;
            return true;
        } else if (frame.consumed == 0) {
            break;
        }
    }
    return false;
}

bool scn_connection_next(scn_connection *connection, scn_connection_event *event) {
    *event = (scn_connection_event){0};
    if (!connection->closing) {
        if (connection->request) {
            return false;
        }
        if (connection->stage == STAGE_WEBSOCKET ? next_message(connection, event)
                                                 : next_http(connection, event)) {
            return true;
        }
    }
    if (connection->input_ended) {
        follow_peer_out(connection);
    }
    if (connection->closing || unread(connection).len == 0) {
        empty_buffer(&connection->input);
        connection->input_start = 0;
    }
    if (!connection->closing || connection->close_reported) {
        return false;
    }
    connection->close_reported = true;
    event->kind = SCN_CONNECTION_CLOSED;
    event->error = connection->error.status == SCN_OK ? NULL : &connection->error;
    return true;
}

void scn_connection_respond(scn_connection *connection, const scn_http_response *response) {
    if (!connection->request || connection->closing) {
        return;
    }
    scn_http_response answer = *response;
    answer.close = answer.close || !connection->request->keep_alive;
    scn_http_write(&answer, strcmp(connection->request->method, "HEAD") == 0, &connection->plain);
    connection->request = NULL;
    connection->closing = answer.close;
}

bool scn_connection_upgrade(scn_connection *connection) {
    if (!connection->request || connection->closing) {
        return false;
    }
    if (!scn_ws_write_acceptance(connection->request, &connection->plain)) {
        refuse_request(connection, 426, "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n",
                       "Open a WebSocket to this address.\n");
        return false;
    }
    open_websocket(connection);
    return true;
}

void scn_connection_send(scn_connection *connection, scn_message *message) {
    if (connection->closing) {
        scn_message_free(message);
    } else {
        scn_sender_add(&connection->sender, message);
    }
}

void scn_connection_ping(scn_connection *connection) {
    if (connection->stage == STAGE_WEBSOCKET && !connection->closing) {
        scn_ws_write(SCN_WS_PING, NULL, 0, connection->is_client, &connection->plain);
    }
}

void scn_connection_close(scn_connection *connection, const scn_error *reason) {
    if (connection->closing) {
        return;
    }
    if (reason && !connection->is_client) {
        scn_message message = scn_message_error(SCN_NO_ID, reason);
        scn_connection_send(connection, &message);
    }
    connection->close_status = reason ? reason->status : SCN_OK;
    connection->closing = true;
    scn_receiver_free(&connection->receiver);
}

static bool can_send(const scn_connection *connection) {
    return !connection->tls || scn_tls_ready(connection->tls);
}

static bool has_frames(const scn_connection *connection) {
    return connection->stage == STAGE_WEBSOCKET && !scn_sender_is_empty(&connection->sender);
}

static void move_bytes(scn_buf *from, scn_buf *to) {
    if (from->len > 0) {
        scn_buf_add(to, scn_buf_str(from));
        empty_buffer(from);
    }
}

// Appends frames until `text` has `enough` bytes, and the close frame after the last of them.
static void write_frames(scn_connection *connection, scn_buf *text, size_t enough) {
    move_bytes(&connection->pong, text);
    while (has_frames(connection)) {
        scn_sender_write(&connection->sender, text);
        if (text->len >= enough) {
            break;
        }
    }
    connection->finished = connection->closing && !has_frames(connection);
    if (connection->finished && connection->stage == STAGE_WEBSOCKET) {
        scn_ws_write_close(connection->close_status, connection->is_client, text);
    }
}

void scn_connection_output(scn_connection *connection, scn_buf *out, size_t enough) {
    if (connection->finished) {
        return;
    }
    move_bytes(&connection->encrypted, out);
    if (!can_send(connection)) {
        connection->finished = connection->closing;
    } else if (connection->tls) {
        write_frames(connection, &connection->plain, enough);
        scn_tls_send(connection->tls, scn_buf_str(&connection->plain), out);
        empty_buffer(&connection->plain);
        if (connection->finished) {
            scn_tls_close(connection->tls, out);
        }
    } else {
        size_t before = out->len;
        move_bytes(&connection->plain, out);
        write_frames(connection, out, enough < SIZE_MAX - before ? before + enough : SIZE_MAX);
    }
}

void scn_connection_output_frames(scn_connection *connection, scn_str frames, scn_buf *out) {
    if (frames.len == 0 || connection->stage != STAGE_WEBSOCKET || connection->closing) {
        return;
    }
    scn_connection_output(connection, out, SIZE_MAX);
    if (connection->tls) {
        scn_tls_send(connection->tls, frames, out);
    } else {
        scn_buf_add(out, frames);
    }
}

bool scn_connection_has_output(const scn_connection *connection) {
    bool has_plain =
        connection->plain.len > 0 || connection->pong.len > 0 || has_frames(connection);
    return !connection->finished && (connection->closing || connection->encrypted.len > 0 ||
                                     (has_plain && can_send(connection)));
}

bool scn_connection_finished(const scn_connection *connection) {
    return connection->finished;
}

size_t scn_connection_pending(const scn_connection *connection) {
    return connection->plain.len + connection->encrypted.len;
}
