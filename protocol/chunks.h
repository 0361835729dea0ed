// A large body, cut into chunks that are sent one at a time as the reader takes them. Each
// connection gets them in the encoding that its peer asked for, however they are held here.
#ifndef SCN_PROTOCOL_CHUNKS_H
#define SCN_PROTOCOL_CHUNKS_H

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct scn_chunks scn_chunks;

// Takes the buffer, leaving zero behind. Costs nothing now: a chunk is compressed as it is sent.
scn_chunks *scn_chunks_adopt(scn_buf *body);
// Compresses all of `body` now, for a cache or to keep that work off an event loop.
scn_chunks *scn_chunks_compress(scn_str body);
scn_chunks *scn_chunks_retain(scn_chunks *chunks);
void scn_chunks_release(scn_chunks *chunks); // NULL is allowed

size_t scn_chunks_count(const scn_chunks *chunks);
size_t scn_chunks_size(const scn_chunks *chunks);   // of the body
size_t scn_chunks_memory(const scn_chunks *chunks); // as it is held
// Appends one chunk, as a zstd frame or as plain bytes.
void scn_chunks_write(const scn_chunks *chunks, size_t index, bool zstd, scn_buf *out);

// Appends the content of a received chunk to `body`, which may grow to `limit` bytes. A frame that
// would expand past the size of a chunk is refused without being expanded further.
bool scn_chunk_read(scn_str chunk, bool zstd, size_t limit, scn_buf *body, scn_error *error);

#endif
