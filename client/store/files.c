// Files in the store are rows of compressed parts, since a scene may be larger than SQLite's blobs.
#include "client/store/local.h"

#include <zstd.h>

#define PART_BYTES ((size_t)1 << 20)

typedef struct file_writer {
    scn_local *local;
    int64_t key;
    const char *name;
    ZSTD_CCtx *context;
    int64_t parts;
    scn_buf part;
    scn_buf packed;
} file_writer;

static file_writer begin_file(scn_local *local, int64_t key, const char *name) {
    scn_local_remove_file(local, key, name);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context) {
        abort();
    }
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    return (file_writer){local, key, name, .context = context};
}

static void put_part(file_writer *w) {
    size_t room = ZSTD_compressBound(w->part.len);
    size_t size = ZSTD_compress2(w->context, scn_buf_reserve(&w->packed, room), room, w->part.ptr,
                                 w->part.len);
    if (ZSTD_isError(size)) {
        abort(); // with room for the worst case, only for want of memory
    }
    scn_db_run(scn_local_db(w->local),
               "INSERT INTO files (replica, name, part, bytes) VALUES (?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(w->key), SCN_STRING(w->name), SCN_INT(w->parts),
                          SCN_BLOB(((scn_str){w->packed.ptr, size}))));
    w->parts++;
    scn_buf_set_len(&w->part, 0);
}

static bool add_to_file(void *context, scn_str bytes) {
    file_writer *w = context;
    while (bytes.len) {
        if (w->part.len == PART_BYTES) {
            put_part(w);
        }
        size_t length = bytes.len < PART_BYTES - w->part.len ? bytes.len : PART_BYTES - w->part.len;
        scn_buf_add(&w->part, scn_str_slice(bytes, 0, length));
        bytes = scn_str_slice(bytes, length, bytes.len);
    }
    return true;
}

static void end_file(file_writer *w) {
    put_part(w);
    scn_buf_free(&w->part);
    scn_buf_free(&w->packed);
    ZSTD_freeCCtx(w->context);
}

void scn_local_put_file(scn_local *local, int64_t key, const char *name, scn_str bytes) {
    file_writer w = begin_file(local, key, name);
    add_to_file(&w, bytes);
    end_file(&w);
}

void scn_local_put_scene(scn_local *local, int64_t key, const char *name, const scn_scene *scene) {
    file_writer w = begin_file(local, key, name);
    scn_scene_stream(scene, add_to_file, &w);
    end_file(&w);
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
