// The messages that wait to leave one connection. They become frames only as the socket takes them,
// so a large body is compressed a chunk at a time and is never held twice.
#ifndef SCN_PROTOCOL_SENDER_H
#define SCN_PROTOCOL_SENDER_H

#include "protocol/message.h"

// The header is encoded when it is queued, since its sender may share it and go on changing it.
typedef struct scn_queued {
    scn_buf header;
    scn_buf body;
} scn_queued;

// Zero is an empty one, for a server whose peer does not take zstd.
typedef struct scn_sender {
    bool masked;
    bool zstd;
    SCN_VECTOR(scn_queued) queue;
    size_t first;       // the queue's items before this one have left
    size_t chunks_sent; // of the first message
} scn_sender;

// Consumes the message.
void scn_sender_add(scn_sender *sender, scn_message *message);
bool scn_sender_is_empty(const scn_sender *sender);
// Appends the next frame, of which there must be one.
void scn_sender_write(scn_sender *sender, scn_buf *out);
// Forgets what is queued, and frees the queue.
void scn_sender_clear(scn_sender *sender);

#endif
