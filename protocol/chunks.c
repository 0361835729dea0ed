#include "protocol/chunks.h"

#include "protocol/limits.h"

#include <zstd.h>
#include <zstd_errors.h>

// Below this, a body gains too little from zstd to be worth a chunk of its own.
#define LEAST_COMPRESSED_BYTES ((size_t)16 << 10)

// Scenes are so repetitive that higher levels gain little, at several times the cost.
enum {
    COMPRESSION_LEVEL = 1
};

static void compress(scn_str content, scn_buf *out) {
    size_t room = ZSTD_compressBound(content.len);
    size_t made = ZSTD_compress(scn_buf_reserve(out, room), room, content.ptr, content.len,
                                COMPRESSION_LEVEL);
    if (ZSTD_isError(made)) {
        abort(); // given that much room, only memory can have run out
    }
    scn_buf_set_len(out, out->len + made);
}

bool scn_part_expand(scn_part frame, scn_buf *out) {
    if (frame.size > SCN_MAX_CHUNK_BYTES) {
        return false;
    }
    char *room = scn_buf_reserve(out, frame.size);
    bool whole = ZSTD_decompress(room, frame.size, frame.bytes.ptr, frame.bytes.len) == frame.size;
    scn_buf_set_len(out, out->len + (whole ? frame.size : 0));
    return whole;
}

static bool needs_chunks(const scn_chunked *message, bool zstd) {
    size_t size = message->text.len;
    for (size_t i = 0; i < message->part_count && size <= SCN_MAX_CHUNK_BYTES; i++) {
        size += message->parts[i].size;
    }
    return size > SCN_MAX_CHUNK_BYTES ||
           (zstd && (message->part_count > 0 || size > LEAST_COMPRESSED_BYTES));
}

static size_t count_chunks(const scn_chunked *message) {
    return message->part_count > 0
               ? message->part_count
               : (message->text.len + SCN_MAX_CHUNK_BYTES - 1) / SCN_MAX_CHUNK_BYTES;
}

static void add_content(const scn_chunked *message, size_t index, bool zstd, scn_buf *out) {
    if (message->part_count > 0) {
        if (zstd) {
            scn_buf_add(out, message->parts[index].bytes);
        } else {
            scn_part_expand(message->parts[index], out);
        }
        return;
    }
    scn_str content = scn_str_slice(message->text, index * SCN_MAX_CHUNK_BYTES, message->text.len);
    content.len = content.len < SCN_MAX_CHUNK_BYTES ? content.len : SCN_MAX_CHUNK_BYTES;
    if (zstd) {
        compress(content, out);
    } else {
        scn_buf_add(out, content);
    }
}

bool scn_chunks_next(const scn_chunked *message, bool zstd, size_t *sent, scn_buf *out) {
    size_t count = count_chunks(message);
    if (!needs_chunks(message, zstd)) {
        scn_buf_add(out, message->header);
        scn_buf_add_text(out, count > 0 ? "\n" : "");
        for (size_t i = 0; i < count; i++) {
            add_content(message, i, false, out);
        }
        return true;
    }
    if (*sent == count) {
        scn_buf_add(out, scn_str_slice(message->header, 0, message->header.len - strlen("}")));
        scn_buf_format(out, ",\"chunks\":%zu}", count);
        return true;
    }
    scn_buf_add_text(out, zstd ? "{\"type\":\"chunk\",\"encoding\":\"zstd\"}\n"
                               : "{\"type\":\"chunk\"}\n");
    add_content(message, (*sent)++, zstd, out);
    return false;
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
