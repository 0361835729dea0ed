// A message is a JSON header and a body of any bytes; docs/protocol.md lists them. It is passed by
// value and owns both parts. Read and write the header's fields with protocol/json.h.
#ifndef SCN_PROTOCOL_MESSAGE_H
#define SCN_PROTOCOL_MESSAGE_H

#include "protocol/json.h"
#include "protocol/limits.h"

// Zero is no message, and may be freed.
typedef struct scn_message {
    json_t *header;
    scn_buf body;
} scn_message;

scn_message scn_message_new(const char *type);
scn_message scn_message_ok(int64_t re);
// With SCN_NO_ID for `re`, it gives the reason for closing the connection.
scn_message scn_message_error(int64_t re, const scn_error *error);
scn_message scn_message_copy(const scn_message *message);
// Moves the message out, leaving zero behind.
scn_message scn_message_take(scn_message *message);
void scn_message_free(scn_message *message);

#define SCN_NO_ID INT64_MIN

const char *scn_message_type(const scn_message *message); // never NULL
bool scn_message_is(const scn_message *message, const char *type);
int64_t scn_message_id(const scn_message *message); // or SCN_NO_ID
int64_t scn_message_re(const scn_message *message); // or SCN_NO_ID
// False for an `error` message, whose code and text (made printable) go into `error`.
bool scn_message_check(const scn_message *message, scn_error *error);

// The header's line, then a line feed and the body if there is one. Also good for storing.
void scn_message_write(const scn_message *message, scn_buf *out);
bool scn_message_parse(scn_str bytes, scn_message *message, scn_error *error);

#endif
