#include "client/working/delta.h"

#include "common/base/limits.h"

#include <zstd.h>

// The window must reach from the end of the text to the start of the base.
static int window_log(size_t bytes) {
    ZSTD_bounds bounds = ZSTD_cParam_getBounds(ZSTD_c_windowLog);
    int log = bounds.lowerBound;
    while (log < bounds.upperBound && (size_t)1 << log < bytes) {
        log++;
    }
    return log;
}

void scn_delta_make(scn_str base, scn_str text, scn_buf *delta) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context) {
        abort();
    }
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log(base.len + text.len));
    ZSTD_CCtx_refPrefix(context, base.ptr, base.len);
    size_t room = ZSTD_compressBound(text.len);
    size_t size = ZSTD_compress2(context, scn_buf_reserve(delta, room), room, text.ptr, text.len);
    if (ZSTD_isError(size)) {
        abort(); // there was room enough, so memory has run out
    }
    scn_buf_set_len(delta, delta->len + size);
    ZSTD_freeCCtx(context);
}

bool scn_delta_apply(scn_str base, scn_str delta, scn_buf *text) {
    unsigned long long length = ZSTD_getFrameContentSize(delta.ptr, delta.len);
    if (length > 2 * (unsigned long long)SCN_MAX_SCENE_BYTES) {
        return false;
    }
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context) {
        abort();
    }
    ZSTD_DCtx_refPrefix(context, base.ptr, base.len);
    size_t size = ZSTD_decompressDCtx(context, scn_buf_reserve(text, (size_t)length),
                                      (size_t)length, delta.ptr, delta.len);
    ZSTD_freeDCtx(context);
    scn_buf_set_len(text, text->len + (ZSTD_isError(size) ? 0 : size));
    return !ZSTD_isError(size);
}
