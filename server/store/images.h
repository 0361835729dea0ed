// The images that a project's scenes name. Each is stored once in a project, under the hash of its
// bytes, for as long as some scene has a name for it. A record that was read borrows its text until
// the next row.
#ifndef SCN_STORE_IMAGES_H
#define SCN_STORE_IMAGES_H

#include "server/store/blob.h"

typedef struct scn_image_record {
    scn_str name; // as a scene spells it
    scn_str hash;
    scn_str media;
    int64_t bytes;
    int64_t blob;
} scn_image_record;

// What a project's images count for against its limit. A small one counts for a disk's block.
int64_t scn_images_cost(int64_t bytes);
int64_t scn_images_total(scn_db *db, int64_t project);
bool scn_images_exists(scn_db *db, int64_t project, scn_str hash);
// Keeps the staged blob. Give the image a name in the same transaction.
void scn_images_add(scn_db *db, int64_t project, const scn_image_record *image);

// Points a scene's name at an image, or at none when `hash` is empty. Returns whether that was a
// change. An image that has lost its last name becomes an orphan blob.
bool scn_images_set_name(scn_db *db, int64_t project, int64_t scene, scn_str name, scn_str hash);
// How many names the scene has, other than this one.
int64_t scn_images_other_names(scn_db *db, int64_t scene, scn_str name);

// Gives one scene those of another's names that it lacks.
void scn_images_share_names(scn_db *db, int64_t from, int64_t to);

// Rows for scn_images_next: a scene's, with those of its parent, by name; or those of them that
// have one hash.
scn_rows *scn_images_of_scene(scn_db *db, int64_t scene);
scn_rows *scn_images_with_hash(scn_db *db, int64_t scene, scn_str hash);
bool scn_images_next(scn_db *db, scn_rows *rows, scn_image_record *image);

#endif
