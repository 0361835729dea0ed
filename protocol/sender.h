// The packets that wait to leave one connection. They become frames only as the socket takes them,
// so a slow reader costs pointers, not copies.
#ifndef SCN_PROTOCOL_SENDER_H
#define SCN_PROTOCOL_SENDER_H

#include "protocol/packet.h"

// Zero is an empty one, for a server whose peer does not take zstd.
typedef struct scn_sender {
    bool masked;
    bool zstd;
    size_t backlog; // bytes queued outside chunks
    size_t chunked; // bytes of the queued bodies that are in chunks
    SCN_VECTOR(scn_packet *) queue;
    size_t first;      // the queue's items before this one have left
    size_t next_chunk; // of the first packet
} scn_sender;

// Takes over the caller's hold on the packet.
void scn_sender_add(scn_sender *sender, scn_packet *packet);
bool scn_sender_is_empty(const scn_sender *sender);
// Appends the next frame, of which there must be one.
void scn_sender_write(scn_sender *sender, scn_buf *out);
// Forgets what is queued, and frees the queue.
void scn_sender_clear(scn_sender *sender);

#endif
