// Turns the WebSocket messages from one peer into protocol messages, joining bodies sent in chunks.
#ifndef SCN_PROTOCOL_RECEIVER_H
#define SCN_PROTOCOL_RECEIVER_H

#include "protocol/message.h"

// Set the limit and zero the rest.
typedef struct scn_receiver {
    size_t body_limit;
    scn_buf body; // of the chunks so far
    int64_t chunks;
} scn_receiver;

// `message` is zero when the bytes were only a chunk.
bool scn_receiver_read(scn_receiver *receiver, scn_str bytes, scn_message *message,
                       scn_error *error);
void scn_receiver_free(scn_receiver *receiver);

#endif
