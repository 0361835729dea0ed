// A message that is encoded once and queued for any number of peers. One thread at a time uses it.
#ifndef SCN_HUB_OUTGOING_H
#define SCN_HUB_OUTGOING_H

#include "server/store/blob.h"

#include <jansson.h>

typedef enum scn_outgoing_kind {
    SCN_OUTGOING_REPLY,
    SCN_OUTGOING_EVENT,   // it comes unasked, so a reader may fall behind
    SCN_OUTGOING_BACKLOG, // an event that was fetched because the reader had room
} scn_outgoing_kind;

typedef struct scn_outgoing {
    size_t refs;
    scn_outgoing_kind kind;
    scn_blob *blob; // a large body, or NULL
    size_t length;
    char text[]; // the header and, without a blob, a line feed and the body
} scn_outgoing;

// Copies the header and a small body. A body too large for one message is compressed.
scn_outgoing *scn_outgoing_new(scn_outgoing_kind kind, scn_str header, scn_str body);
// Retains the blob.
scn_outgoing *scn_outgoing_with_blob(scn_outgoing_kind kind, scn_str header, scn_blob *blob);
// Consumes the header.
scn_outgoing *scn_outgoing_of_json(scn_outgoing_kind kind, json_t *header);
void scn_outgoing_release(scn_outgoing *outgoing); // NULL is allowed

// Its WebSocket messages, one a call, with `*sent` counting from 0. Returns whether this
// is the last. `*message` points into `outgoing` or into `room`.
bool scn_outgoing_next(const scn_outgoing *outgoing, size_t *sent, bool zstd, scn_buf *room,
                       scn_str *message);

#endif
