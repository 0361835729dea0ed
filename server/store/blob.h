// A large text, such as a snapshot, as a list of zstd frames. The same frames lie in the store and
// travel as chunks. A blob never changes once made, and is shared by counting owners.
#ifndef SCN_STORE_BLOB_H
#define SCN_STORE_BLOB_H

#include "common/scene/scene.h"
#include "common/system/db.h"
#include "protocol/chunks.h"

typedef struct scn_blob {
    scn_refs refs;
    SCN_VECTOR(scn_part) frames;
    size_t size;   // of the text
    size_t memory; // of the frames
} scn_blob;

// Makes a blob from pieces of text. Zero is a new one.
typedef struct scn_packer {
    scn_blob *blob;
    scn_buf text;
    struct ZSTD_CCtx_s *zstd;
} scn_packer;

void scn_packer_add(scn_packer *packer, scn_str piece);
scn_blob *scn_packer_finish(scn_packer *packer);

scn_blob *scn_blob_of_text(scn_str text);
scn_blob *scn_blob_of_scene(const scn_scene *scene);
scn_blob *scn_blob_retain(scn_blob *blob);
void scn_blob_release(scn_blob *blob); // NULL is allowed

// How far the storing of a blob has come. Zero is not at all.
typedef struct scn_staging {
    int64_t id;
    size_t frames;
} scn_staging;

// Stores this transaction's share of the frames, and returns whether that was the last of them.
// The blob is an orphan until scn_blob_keep, in the transaction that first refers to it.
bool scn_blob_stage(scn_db *db, const scn_blob *blob, scn_staging *staging);
void scn_blob_keep(scn_db *db, int64_t id);
// Deletes a share of the orphan blobs, and returns whether none is left. None may be in staging.
bool scn_blob_sweep(scn_db *db);
bool scn_blob_any_orphans(scn_db *db);

// Both fail the transaction when the blob is damaged.
scn_blob *scn_blob_load(scn_db *db, int64_t id);
bool scn_blob_read(scn_db *db, int64_t id, scn_buf *text);
size_t scn_blob_stored_size(scn_db *db, int64_t id); // of the text

#endif
