// Files in the store are rows of compressed parts, since a scene may be larger than SQLite's blobs.
#include "client/store/local.h"

#include <zstd.h>

#define PART_BYTES ((size_t)1 << 20)

void scn_local_put_file(scn_local *local, int64_t key, const char *name, scn_str bytes) {
    scn_local_remove_file(local, key, name);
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
            abort(); // with room for the worst case, only for want of memory
        }
        scn_db_run(scn_local_db(local),
                   "INSERT INTO files (replica, name, part, bytes) VALUES (?, ?, ?, ?)",
                   SCN_VALUES(SCN_INT(key), SCN_STRING(name), SCN_INT(done / PART_BYTES),
                              SCN_BLOB(((scn_str){packed.ptr, size}))));
        done += length;
    } while (done < bytes.len);
    scn_buf_free(&packed);
    ZSTD_freeCCtx(context);
}

bool scn_local_get_file(scn_local *local, int64_t key, const char *name, scn_buf *out) {
    scn_db *db = scn_local_db(local);
    scn_rows *parts =
        scn_db_query(db, "SELECT bytes FROM files WHERE replica = ? AND name = ? ORDER BY part",
                     SCN_VALUES(SCN_INT(key), SCN_STRING(name)));
    bool found = false;
    while (scn_db_next(db, parts)) {
        scn_str packed = scn_column_str(parts, 0);
        // What a part says of its own size is believed only as far as a part can be long.
        unsigned long long claimed = ZSTD_getFrameContentSize(packed.ptr, packed.len);
        size_t room = claimed < PART_BYTES ? (size_t)claimed : PART_BYTES;
        size_t size = ZSTD_decompress(scn_buf_reserve(out, room), room, packed.ptr, packed.len);
        if (ZSTD_isError(size)) {
            scn_db_damaged(db, "its copy of \"%s\" cannot be read", name);
            size = 0;
        }
        scn_buf_set_len(out, out->len + size);
        found = true;
    }
    return found && !scn_db_failed(db);
}

void scn_local_remove_file(scn_local *local, int64_t key, const char *name) {
    scn_db_run(scn_local_db(local), "DELETE FROM files WHERE replica = ? AND name = ?",
               SCN_VALUES(SCN_INT(key), SCN_STRING(name)));
}
