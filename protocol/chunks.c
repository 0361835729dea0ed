#include "protocol/chunks.h"

#include "protocol/limits.h"

#include <zstd.h>
#include <zstd_errors.h>

// Scenes are so repetitive that higher levels gain little, at several times the cost.
enum {
    COMPRESSION_LEVEL = 1
};

void scn_chunk_compress(scn_str content, scn_buf *out) {
    size_t room = ZSTD_compressBound(content.len);
    size_t made = ZSTD_compress(scn_buf_reserve(out, room), room, content.ptr, content.len,
                                COMPRESSION_LEVEL);
    if (ZSTD_isError(made)) {
        abort(); // given that much room, only memory can have run out
    }
    scn_buf_set_len(out, out->len + made);
}

static bool chunk_too_large(scn_error *error) {
    return scn_fail(error, SCN_LIMIT, "a chunk holds more than %zu MiB; cut the body smaller",
                    SCN_MAX_CHUNK_BYTES >> 20);
}

// In one call zstd works in the room that it is given, whatever window the frame asks for.
static bool add_expanded(scn_buf *body, scn_str frame, scn_error *error) {
    unsigned long long stated = ZSTD_getFrameContentSize(frame.ptr, frame.len);
    if (stated == ZSTD_CONTENTSIZE_ERROR ||
        ZSTD_findFrameCompressedSize(frame.ptr, frame.len) != frame.len) {
        return scn_fail(error, SCN_BAD_INPUT, "a compressed chunk is not one whole zstd frame");
    }
    size_t room = stated < SCN_MAX_CHUNK_BYTES ? (size_t)stated : SCN_MAX_CHUNK_BYTES;
    size_t made = ZSTD_decompress(scn_buf_reserve(body, room), room, frame.ptr, frame.len);
    scn_buf_set_len(body, body->len + (ZSTD_isError(made) ? 0 : made));
    if (ZSTD_getErrorCode(made) == ZSTD_error_dstSize_tooSmall) {
        return chunk_too_large(error);
    }
    return !ZSTD_isError(made) || scn_fail(error, SCN_BAD_INPUT, "a chunk cannot be expanded: %s",
                                           ZSTD_getErrorName(made));
}

bool scn_chunk_read(scn_str chunk, bool zstd, size_t limit, scn_buf *body, scn_error *error) {
    if (zstd) {
        if (!add_expanded(body, chunk, error)) {
            return false;
        }
    } else if (chunk.len <= SCN_MAX_CHUNK_BYTES) {
        scn_buf_add(body, chunk);
    } else {
        return chunk_too_large(error);
    }
    return body->len <= limit ||
           scn_fail(error, SCN_LIMIT, "a body is larger than the limit of %zu MiB", limit >> 20);
}
