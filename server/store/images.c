#include "server/store/images.h"

#include "server/store/forks.h"

#define BLOCK_BYTES 4096

int64_t scn_images_cost(int64_t bytes) {
    return bytes < BLOCK_BYTES ? BLOCK_BYTES : bytes;
}

int64_t scn_images_total(scn_db *db, int64_t project) {
    return scn_db_number(db, "SELECT image_bytes FROM projects WHERE id = ?",
                         SCN_VALUES(SCN_INT(project)));
}

static void add_to_total(scn_db *db, int64_t project, int64_t bytes) {
    scn_db_run(db, "UPDATE projects SET image_bytes = image_bytes + ? WHERE id = ?",
               SCN_VALUES(SCN_INT(bytes), SCN_INT(project)));
}

bool scn_images_exists(scn_db *db, int64_t project, scn_str hash) {
    return scn_db_number(db, "SELECT 1 FROM images WHERE project = ? AND hash = ?",
                         SCN_VALUES(SCN_INT(project), SCN_TEXT(hash)));
}

void scn_images_add(scn_db *db, int64_t project, const scn_image_record *image) {
    scn_db_run(db, "INSERT INTO images(project, hash, media, bytes, blob) VALUES(?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(project), SCN_TEXT(image->hash), SCN_TEXT(image->media),
                          SCN_INT(image->bytes), SCN_INT(image->blob)));
    scn_blob_keep(db, image->blob);
    add_to_total(db, project, scn_images_cost(image->bytes));
}

static void drop_if_unnamed(scn_db *db, int64_t project, int64_t image) {
    const scn_db_value *id = SCN_VALUES(SCN_INT(image));
    if (scn_db_number(db, "SELECT 1 FROM image_names WHERE image = ?", id)) {
        return;
    }
    add_to_total(db, project,
                 -scn_images_cost(scn_db_number(db, "SELECT bytes FROM images WHERE id = ?", id)));
    scn_db_run(db, "INSERT INTO loose(blob) SELECT blob FROM images WHERE id = ?", id);
    scn_db_run(db, "DELETE FROM images WHERE id = ?", id);
}

bool scn_images_set_name(scn_db *db, int64_t project, int64_t scene, scn_str name, scn_str hash) {
    const scn_db_value *key = SCN_VALUES(SCN_INT(scene), SCN_TEXT(name));
    int64_t before =
        scn_db_number(db, "SELECT image FROM image_names WHERE scene = ? AND name = ?", key);
    int64_t after = scn_db_number(db, "SELECT id FROM images WHERE project = ? AND hash = ?",
                                  SCN_VALUES(SCN_INT(project), SCN_TEXT(hash)));
    if (before == after) {
        return false;
    }
    scn_db_run(db, "DELETE FROM image_names WHERE scene = ? AND name = ?", key);
    if (after != 0) {
        scn_db_run(db, "INSERT INTO image_names(scene, name, image) VALUES(?, ?, ?)",
                   SCN_VALUES(SCN_INT(scene), SCN_TEXT(name), SCN_INT(after)));
    }
    if (before != 0) {
        drop_if_unnamed(db, project, before);
    }
    return true;
}

int64_t scn_images_other_names(scn_db *db, int64_t scene, scn_str name) {
    return scn_db_number(db, "SELECT count(*) FROM image_names WHERE scene = ? AND name != ?",
                         SCN_VALUES(SCN_INT(scene), SCN_TEXT(name)));
}

void scn_images_share_names(scn_db *db, int64_t from, int64_t to) {
    scn_db_run(db,
               "INSERT OR IGNORE INTO image_names(scene, name, image)"
               " SELECT ?, name, image FROM image_names WHERE scene = ?",
               SCN_VALUES(SCN_INT(to), SCN_INT(from)));
}

#define IMAGES                                                                                     \
    SCN_WITH_SPANS "SELECT name, hash, media, bytes, blob, min(depth) FROM spans"                  \
                   " CROSS JOIN image_names USING(scene) JOIN images ON id = image "

scn_rows *scn_images_of_scene(scn_db *db, int64_t scene) {
    return scn_db_query(db, IMAGES "GROUP BY name ORDER BY name", SCN_VALUES(SCN_INT(scene)));
}

scn_rows *scn_images_with_hash(scn_db *db, int64_t scene, scn_str hash) {
    return scn_db_query(db, IMAGES "WHERE hash = ?2 GROUP BY name",
                        SCN_VALUES(SCN_INT(scene), SCN_TEXT(hash)));
}

bool scn_images_next(scn_db *db, scn_rows *rows, scn_image_record *image) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *image = (scn_image_record){scn_column_str(rows, 0), scn_column_str(rows, 1),
                                scn_column_str(rows, 2), scn_column_int(rows, 3),
                                scn_column_int(rows, 4)};
    return true;
}
