// One connection's whole stack (TLS, HTTP, WebSocket, chunks and messages) for either end. It does
// no I/O and has no clock: its owner moves the bytes and keeps the time.
//
//     scn_connection_receive(connection, bytes_read);
//     while (scn_connection_next(connection, &event)) { ... scn_connection_send(...) ... }
//     scn_connection_output(connection, &out, 64 << 10);     // whenever the socket can take more
//     if (scn_connection_finished(connection)) { close the socket once `out` is written }
#ifndef SCN_PROTOCOL_CONNECTION_H
#define SCN_PROTOCOL_CONNECTION_H

#include "protocol/http.h"
#include "protocol/invite.h"
#include "protocol/message.h"
#include "protocol/tls.h"

typedef struct scn_connection scn_connection;

// The server's end. The first byte tells TLS from plain HTTP; with no identity, TLS is refused.
// The identity may be freed at once.
// Until scn_connection_admit, the peer may send only SCN_MAX_GREETING_BYTES.
scn_connection *scn_connection_server(const scn_tls_identity *identity);
// The client's end, which has output at once. Messages may be sent at once too: they leave when the
// certificate is trusted and the WebSocket is open.
scn_connection *scn_connection_client(const scn_invite *invite);
void scn_connection_free(scn_connection *connection);

// Lifts the limit on a peer that has signed in. With `zstd`, its large bodies are compressed.
void scn_connection_admit(scn_connection *connection, bool zstd);
// For an owner that parses messages and joins chunks itself: events hold `raw`, not `message`.
void scn_connection_use_raw(scn_connection *connection);
bool scn_connection_is_tls(const scn_connection *connection);

typedef enum scn_connection_event_kind {
    SCN_CONNECTION_HTTP,    // server only: answer with scn_connection_respond or _upgrade
    SCN_CONNECTION_OPENED,  // client only: the WebSocket is open
    SCN_CONNECTION_MESSAGE, // with its whole body, however that was sent
    SCN_CONNECTION_CLOSED,  // the last event; the peer is told why, if it was at fault
} scn_connection_event_kind;

typedef struct scn_connection_event {
    scn_connection_event_kind kind;
    const scn_http_head *request; // HTTP: lasts until it is answered
    scn_message message;          // MESSAGE: now yours to free
    scn_str raw;                  // MESSAGE: one WebSocket message, until the next call
    const scn_error *error;       // CLOSED: why, or NULL when the peer left in good order
} scn_connection_event;

// Keeps the bytes for scn_connection_next. An owner who stops asking for events (say, while a
// `hello` is decided) should stop reading too.
void scn_connection_receive(scn_connection *connection, scn_str bytes);
// False when more bytes are needed, or an HTTP request awaits its answer. Pings are answered here.
bool scn_connection_next(scn_connection *connection, scn_connection_event *event);

void scn_connection_respond(scn_connection *connection, const scn_http_response *response);
// Opens the WebSocket. A request that does not properly ask for one is refused, giving false.
bool scn_connection_upgrade(scn_connection *connection);

// These only queue, so that many messages share one TLS record and one write. After the connection
// has closed they do nothing. The first consumes the message, whose body may be of any size.
void scn_connection_send(scn_connection *connection, scn_message *message);
void scn_connection_ping(scn_connection *connection);
// Ends the connection after what is queued. A `reason` goes as an `error` with no `re`.
void scn_connection_close(scn_connection *connection, const scn_error *reason);

// Appends bytes for the socket: all that is queued, or the first messages that reach `enough`.
void scn_connection_output(scn_connection *connection, scn_buf *out, size_t enough);
// For a server that frames its own messages: appends all that is queued, and then those frames.
void scn_connection_output_frames(scn_connection *connection, scn_str frames, scn_buf *out);
bool scn_connection_has_output(const scn_connection *connection);
// Whether it has closed and its last output has been taken.
bool scn_connection_finished(const scn_connection *connection);

// Bytes of HTTP responses that wait. Take no more requests while this is large.
size_t scn_connection_pending(const scn_connection *connection);

#endif
