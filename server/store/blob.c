#include "server/store/blob.h"

#include "protocol/limits.h"

#include <zstd.h>

// Small enough that sending or storing one frame is never noticed by another scene.
#define FRAME_BYTES (SCN_MAX_CHUNK_BYTES / 2)
#define PART_BITS 20

static int64_t part_key(int64_t id, size_t part) {
    return id << PART_BITS | (int64_t)part;
}

static scn_blob *new_blob(void) {
    scn_blob *blob = scn_alloc(sizeof *blob);
    blob->refs = 1;
    return blob;
}

static void add_frame(scn_blob *blob, scn_str bytes, size_t size) {
    SCN_PUSH(blob->frames, (scn_part){{scn_str_dup(bytes), bytes.len}, size});
    blob->size += size;
    blob->memory += bytes.len;
}

static void flush(scn_packer *packer) {
    if (!packer->blob) {
        packer->blob = new_blob();
        packer->zstd = ZSTD_createCCtx();
        if (!packer->zstd) {
            abort();
        }
        ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
    }
    size_t room = ZSTD_compressBound(packer->text.len);
    char *frame = scn_resize(NULL, room, 1);
    size_t length = ZSTD_compress2(packer->zstd, frame, room, packer->text.ptr, packer->text.len);
    if (ZSTD_isError(length)) {
        abort(); // with that much room, only memory can run out
    }
    add_frame(packer->blob, (scn_str){frame, length}, packer->text.len);
    free(frame);
    scn_buf_consume(&packer->text, packer->text.len);
}

void scn_packer_add(scn_packer *packer, scn_str piece) {
    while (piece.len > 0) {
        if (packer->text.len == FRAME_BYTES) {
            flush(packer);
        }
        size_t room = FRAME_BYTES - packer->text.len;
        size_t count = piece.len < room ? piece.len : room;
        scn_buf_add_bytes(&packer->text, piece.ptr, count);
        piece = scn_str_slice(piece, count, piece.len);
    }
}

scn_blob *scn_packer_finish(scn_packer *packer) {
    flush(packer);
    scn_blob *blob = packer->blob;
    ZSTD_freeCCtx(packer->zstd);
    scn_buf_free(&packer->text);
    *packer = (scn_packer){0};
    return blob;
}

scn_blob *scn_blob_of_text(scn_str text) {
    scn_packer packer = {0};
    scn_packer_add(&packer, text);
    return scn_packer_finish(&packer);
}

static bool pack_piece(void *packer, scn_str piece) {
    scn_packer_add(packer, piece);
    return true;
}

scn_blob *scn_blob_of_scene(const scn_scene *scene) {
    scn_packer packer = {0};
    scn_scene_stream(scene, pack_piece, &packer);
    return scn_packer_finish(&packer);
}

scn_blob *scn_blob_retain(scn_blob *blob) {
    if (blob) {
        scn_refs_add(&blob->refs);
    }
    return blob;
}

void scn_blob_release(scn_blob *blob) {
    if (!blob || !scn_refs_drop(&blob->refs)) {
        return;
    }
    for (size_t i = 0; i < blob->frames.count; i++) {
        free((char *)blob->frames.items[i].bytes.ptr);
    }
    free(blob->frames.items);
    free(blob);
}

bool scn_blob_stage(scn_db *db, const scn_blob *blob, scn_staging *staging) {
    for (; staging->frames < blob->frames.count; staging->frames++) {
        scn_part frame = blob->frames.items[staging->frames];
        if (!scn_db_spend(db, frame.bytes.len)) {
            return false;
        }
        if (staging->id == 0) {
            staging->id = (scn_db_number(db, "SELECT max(key) FROM parts", NULL) >> PART_BITS) + 1;
            scn_db_run(db, "INSERT OR IGNORE INTO loose(blob) VALUES(?)",
                       SCN_VALUES(SCN_INT(staging->id)));
        }
        scn_db_run(db,
                   "INSERT INTO parts(key, size, frame)"
                   " VALUES(?, ?, ?)",
                   SCN_VALUES(SCN_INT(part_key(staging->id, staging->frames)), SCN_INT(frame.size),
                              SCN_BLOB(frame.bytes)));
    }
    return true;
}

void scn_blob_keep(scn_db *db, int64_t id) {
    scn_db_run(db, "DELETE FROM loose WHERE blob = ?", SCN_VALUES(SCN_INT(id)));
}

bool scn_blob_any_orphans(scn_db *db) {
    return scn_db_number(db, "SELECT max(blob) FROM loose", NULL) != 0;
}

bool scn_blob_sweep(scn_db *db) {
    while (scn_db_spend(db, FRAME_BYTES / 8)) {
        int64_t id = scn_db_number(db, "SELECT min(blob) FROM loose", NULL);
        if (id == 0) {
            return true;
        }
        if (!scn_db_run(db,
                        "DELETE FROM parts WHERE key ="
                        " (SELECT max(key) FROM parts WHERE key >= ? AND key < ?)",
                        SCN_VALUES(SCN_INT(part_key(id, 0)), SCN_INT(part_key(id + 1, 0))))) {
            scn_blob_keep(db, id);
        }
    }
    return false;
}

static scn_rows *parts_of(scn_db *db, int64_t id) {
    return scn_db_query(db, "SELECT size, frame FROM parts WHERE key >= ? AND key < ? ORDER BY key",
                        SCN_VALUES(SCN_INT(part_key(id, 0)), SCN_INT(part_key(id + 1, 0))));
}

static scn_part frame_in(scn_rows *rows) {
    return (scn_part){scn_column_str(rows, 1), (size_t)scn_column_int(rows, 0)};
}

scn_blob *scn_blob_load(scn_db *db, int64_t id) {
    scn_blob *blob = new_blob();
    scn_buf text = {0};
    for (scn_rows *rows = parts_of(db, id); scn_db_next(db, rows);) {
        scn_part frame = frame_in(rows);
        if (!scn_part_expand(frame, &text)) {
            scn_db_damaged(db, "blob %lld fails its checksum", (long long)id);
        }
        scn_buf_consume(&text, text.len);
        add_frame(blob, frame.bytes, frame.size);
    }
    scn_buf_free(&text);
    if (blob->frames.count == 0 || scn_db_failed(db)) {
        scn_db_damaged(db, "blob %lld is missing", (long long)id);
        scn_blob_release(blob);
        return NULL;
    }
    return blob;
}

bool scn_blob_read(scn_db *db, int64_t id, scn_buf *text) {
    bool found = false;
    for (scn_rows *rows = parts_of(db, id); scn_db_next(db, rows); found = true) {
        if (!scn_part_expand(frame_in(rows), text)) {
            return scn_db_damaged(db, "blob %lld fails its checksum", (long long)id);
        }
    }
    return found ? !scn_db_failed(db) : scn_db_damaged(db, "blob %lld is missing", (long long)id);
}

size_t scn_blob_stored_size(scn_db *db, int64_t id) {
    return (size_t)scn_db_number(
        db, "SELECT sum(size) FROM parts WHERE key >= ? AND key < ?",
        SCN_VALUES(SCN_INT(part_key(id, 0)), SCN_INT(part_key(id + 1, 0))));
}
