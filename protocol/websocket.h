// WebSocket (RFC 6455): the opening handshake, and frames. No extension is ever agreed.
#ifndef SCN_PROTOCOL_WEBSOCKET_H
#define SCN_PROTOCOL_WEBSOCKET_H

#include "protocol/http.h"
#include "protocol/invite.h"

// Base64, with a terminator.
typedef struct scn_ws_key {
    char text[25];
} scn_ws_key;

void scn_ws_write_request(const scn_invite *invite, scn_ws_key *key, scn_buf *out);
// False, with nothing written, when the request does not properly ask for a WebSocket.
bool scn_ws_write_acceptance(const scn_http_head *request, scn_buf *out);
bool scn_ws_is_acceptance(const scn_http_head *response, const scn_ws_key *key);

typedef enum scn_ws_opcode {
    SCN_WS_NOTHING = 0, // on the wire, a continuation; from scn_ws_read, no whole message yet
    SCN_WS_TEXT = 1,
    SCN_WS_BINARY = 2,
    SCN_WS_CLOSE = 8,
    SCN_WS_PING = 9,
    SCN_WS_PONG = 10,
} scn_ws_opcode;

// Appends one frame, whose payload is the parts joined. A client's frames must be `masked`.
void scn_ws_write(scn_ws_opcode opcode, const scn_str *parts, size_t count, bool masked,
                  scn_buf *out);
// A close frame, whose code says whether the peer was at fault.
void scn_ws_write_close(scn_status status, bool masked, scn_buf *out);

// Set the first two fields and zero the rest.
typedef struct scn_ws_reader {
    bool masked;  // whether the peer is a client
    size_t limit; // on one message; a frame that would pass it is refused by its first bytes
    scn_ws_opcode started; // the kind of the message in `fragments`, until its last frame
    scn_buf fragments;
} scn_ws_reader;

typedef struct scn_ws_message {
    scn_ws_opcode opcode;
    scn_str payload; // in the input or in the reader, until the next read
    size_t consumed; // 0 when the frame has not all come
} scn_ws_message;

// Reads the frame at the start of `input`, unmasking it in place.
bool scn_ws_read(scn_ws_reader *reader, char *input, size_t size, scn_ws_message *message,
                 scn_error *error);
void scn_ws_reader_free(scn_ws_reader *reader);

#endif
