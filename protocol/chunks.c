#include "protocol/chunks.h"

#include "protocol/limits.h"

#include <zstd.h>
#include <zstd_errors.h>

// Scenes are so repetitive that higher levels gain little, at several times the cost.
enum {
    COMPRESSION_LEVEL = 1
};

struct scn_chunks {
    scn_refs refs;
    size_t size;
    scn_buf bytes; // the body, or its zstd frames one after another
    size_t *ends;  // where each frame ends; NULL when the body is held plain
};

static size_t content_size(const scn_chunks *chunks, size_t index) {
    size_t rest = chunks->size - index * SCN_MAX_CHUNK_BYTES;
    return rest < SCN_MAX_CHUNK_BYTES ? rest : SCN_MAX_CHUNK_BYTES;
}

static void add_compressed(scn_buf *out, const char *content, size_t size) {
    size_t room = ZSTD_compressBound(size);
    size_t made = ZSTD_compress(scn_buf_reserve(out, room), room, content, size, COMPRESSION_LEVEL);
    if (ZSTD_isError(made)) {
        abort(); // given that much room, only memory can have run out
    }
    scn_buf_set_len(out, out->len + made);
}

scn_chunks *scn_chunks_adopt(scn_buf *body) {
    scn_chunks *chunks = scn_alloc(sizeof *chunks);
    *chunks = (scn_chunks){.refs = 1, .size = body->len, .bytes = *body};
    *body = (scn_buf){0};
    return chunks;
}

scn_chunks *scn_chunks_compress(scn_str body) {
    scn_chunks *chunks = scn_alloc(sizeof *chunks);
    *chunks = (scn_chunks){.refs = 1, .size = body.len};
    size_t count = scn_chunks_count(chunks);
    chunks->ends = scn_resize(NULL, count + 1, sizeof *chunks->ends);
    scn_buf frames = {0};
    for (size_t i = 0; i < count; i++) {
        add_compressed(&frames, body.ptr + i * SCN_MAX_CHUNK_BYTES, content_size(chunks, i));
        chunks->ends[i] = frames.len;
    }
    // A cache keeps this for long, so it should not keep the room that compressing needed.
    scn_buf_add(&chunks->bytes, scn_buf_str(&frames));
    scn_buf_free(&frames);
    return chunks;
}

scn_chunks *scn_chunks_retain(scn_chunks *chunks) {
    scn_refs_add(&chunks->refs);
    return chunks;
}

void scn_chunks_release(scn_chunks *chunks) {
    if (chunks && scn_refs_drop(&chunks->refs)) {
        scn_buf_free(&chunks->bytes);
        free(chunks->ends);
        free(chunks);
    }
}

size_t scn_chunks_count(const scn_chunks *chunks) {
    return (chunks->size + SCN_MAX_CHUNK_BYTES - 1) / SCN_MAX_CHUNK_BYTES;
}

size_t scn_chunks_size(const scn_chunks *chunks) {
    return chunks->size;
}

size_t scn_chunks_memory(const scn_chunks *chunks) {
    return chunks->bytes.capacity;
}

void scn_chunks_write(const scn_chunks *chunks, size_t index, bool zstd, scn_buf *out) {
    if (!chunks->ends) {
        const char *content = chunks->bytes.ptr + index * SCN_MAX_CHUNK_BYTES;
        if (zstd) {
            add_compressed(out, content, content_size(chunks, index));
        } else {
            scn_buf_add_bytes(out, content, content_size(chunks, index));
        }
        return;
    }
    size_t start = index > 0 ? chunks->ends[index - 1] : 0;
    scn_str frame = scn_str_slice(scn_buf_str(&chunks->bytes), start, chunks->ends[index]);
    if (zstd) {
        scn_buf_add(out, frame);
    } else if (!scn_chunk_read(frame, true, SIZE_MAX, out, NULL)) {
        abort(); // the frame is our own, so only memory can have run out
    }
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
