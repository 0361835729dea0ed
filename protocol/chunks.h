// A large body travels in chunks, ahead of its header. This is how they are sent and read.
#ifndef SCN_PROTOCOL_CHUNKS_H
#define SCN_PROTOCOL_CHUNKS_H

#include "common/base/error.h"
#include "common/base/text.h"

// A chunk that is compressed already, as the server stores it.
typedef struct scn_part {
    scn_str bytes; // one zstd frame
    size_t size;   // of its content
} scn_part;

// Appends a frame's content; false when it fails its checksum.
bool scn_part_expand(scn_part frame, scn_buf *out);

// A message to be sent, all of it borrowed. Its body is `text` or, where there are any, `parts`.
typedef struct scn_chunked {
    scn_str header; // a JSON object that is not empty
    scn_str text;
    const scn_part *parts;
    size_t part_count;
} scn_chunked;

// Appends the message's next WebSocket message, with `*sent` counting chunks from 0. Returns
// whether that was its last.
bool scn_chunks_next(const scn_chunked *message, bool zstd, size_t *sent, scn_buf *out);

// Appends the content of a received chunk to `body`, which may grow to `limit` bytes. A frame that
// would expand past the size of a chunk is refused without being expanded further.
bool scn_chunk_read(scn_str chunk, bool zstd, size_t limit, scn_buf *body, scn_error *error);

#endif
