// Files in the store are rows of compressed parts, since a scene may be larger than SQLite's blobs.
#include "client/store/local.h"

#include <zstd.h>

#define PART_BYTES ((size_t)1 << 20)

static void fail_on(scn_local *local, const char *name, const char *cause) {
    scn_error error;
    scn_fail(&error, SCN_IO, "%s: its copy of \"%s\" %s", scn_local_path(local), name, cause);
    scn_local_doom(local, &error);
}

void scn_local_put_file(scn_local *local, const char *name, scn_str bytes) {
    scn_local_remove_file(local, name);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context) {
        abort();
    }
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    scn_buf packed = {0};
    size_t done = 0;
    do {
        size_t length = bytes.len - done < PART_BYTES ? bytes.len - done : PART_BYTES;
        size_t room = ZSTD_compressBound(length);
        size_t size = ZSTD_compress2(context, scn_buf_reserve(&packed, room), room,
                                     scn_str_slice(bytes, done, done + length).ptr, length);
        if (ZSTD_isError(size)) {
            fail_on(local, name, "could not be compressed; free some memory and try again");
            break;
        }
        scn_local_run(local, "INSERT INTO files VALUES (?, ?, ?)", "tib", name,
                      (int64_t)(done / PART_BYTES), (scn_str){packed.ptr, size});
        done += length;
    } while (done < bytes.len);
    scn_buf_free(&packed);
    ZSTD_freeCCtx(context);
}

bool scn_local_get_file(scn_local *local, const char *name, scn_buf *out) {
    scn_local_query *parts =
        scn_local_select(local, "SELECT bytes FROM files WHERE name = ? ORDER BY part", "t", name);
    bool found = false;
    while (scn_local_next(parts)) {
        scn_str packed = scn_local_bytes(parts, 0);
        size_t size =
            ZSTD_decompress(scn_buf_reserve(out, PART_BYTES), PART_BYTES, packed.ptr, packed.len);
        if (ZSTD_isError(size)) {
            fail_on(local, name, "is damaged; move the store away, and clone the scene again");
            size = 0;
        }
        scn_buf_set_len(out, out->len + size);
        found = true;
    }
    return found && scn_local_check(local, NULL);
}

void scn_local_remove_file(scn_local *local, const char *name) {
    scn_local_run(local, "DELETE FROM files WHERE name = ?", "t", name);
}
