// A message that is encoded once and queued for any number of peers. One thread at a time uses it.
#ifndef SCN_HUB_PARCEL_H
#define SCN_HUB_PARCEL_H

#include "server/store/blob.h"

#include <jansson.h>

typedef enum scn_parcel_kind {
    SCN_PARCEL_REPLY,
    SCN_PARCEL_EVENT,   // it comes unasked, so a reader may fall behind
    SCN_PARCEL_BACKLOG, // an event that was fetched because the reader had room
} scn_parcel_kind;

typedef struct scn_parcel {
    size_t refs;
    scn_parcel_kind kind;
    scn_blob *blob; // a large body, or NULL
    size_t length;
    char text[]; // the header and, without a blob, a line feed and the body
} scn_parcel;

// Copies the header and a small body. A body too large for one message is compressed.
scn_parcel *scn_parcel_new(scn_parcel_kind kind, scn_str header, scn_str body);
// Retains the blob.
scn_parcel *scn_parcel_with_blob(scn_parcel_kind kind, scn_str header, scn_blob *blob);
// Consumes the header.
scn_parcel *scn_parcel_of_json(scn_parcel_kind kind, json_t *header);
void scn_parcel_release(scn_parcel *parcel); // NULL is allowed

// The parcel's WebSocket messages, one a call, with `*sent` counting from 0. Returns whether this
// is the last. `*message` points into the parcel or into `room`.
bool scn_parcel_next(const scn_parcel *parcel, size_t *sent, bool zstd, scn_buf *room,
                     scn_str *message);

#endif
