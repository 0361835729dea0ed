// One chunk of a large body, compressed or expanded.
#ifndef SCN_PROTOCOL_CHUNKS_H
#define SCN_PROTOCOL_CHUNKS_H

#include "common/base/error.h"
#include "common/base/text.h"

// Appends `content` as one zstd frame.
void scn_chunk_compress(scn_str content, scn_buf *out);
// Appends the content of a received chunk to `body`, which may grow to `limit` bytes. A frame that
// would expand past the size of a chunk is refused without being expanded further.
bool scn_chunk_read(scn_str chunk, bool zstd, size_t limit, scn_buf *body, scn_error *error);

#endif
