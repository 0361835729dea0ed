// Messages encoded once, to be sent to any number of connections without a copy for each. Packets
// and chunks never change once made, and threads may share them: each owner releases its own.
#ifndef SCN_PROTOCOL_PACKET_H
#define SCN_PROTOCOL_PACKET_H

#include "protocol/chunks.h"
#include "protocol/message.h"

typedef struct scn_packet {
    scn_refs refs;
    scn_str header;     // one line of JSON
    scn_str body;       // empty when there is none, or when it is in `chunks`
    scn_chunks *chunks; // a large body, or NULL
} scn_packet;

// Consumes the message. A body of any size will do: a large one is moved, and sent in chunks.
scn_packet *scn_packet_new(scn_message *message);
// For the hot path: `header` is a JSON object written by hand, on one line. Copies both.
scn_packet *scn_packet_raw(scn_str header, scn_str body);
// A header with a body that was prepared earlier, such as a cached snapshot. Retains `chunks`.
scn_packet *scn_packet_chunked(const json_t *header, scn_chunks *chunks);

scn_packet *scn_packet_retain(scn_packet *packet);
void scn_packet_release(scn_packet *packet); // NULL is allowed

// The message that a peer would receive, for tests and simulations that have no connection.
bool scn_packet_read(const scn_packet *packet, scn_message *message, scn_error *error);

#endif
