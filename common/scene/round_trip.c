// A reader works out a file's encoding and, unless a schema says, where its list and its ids are.
// Changes must not take its clues away, or the file would be read as a different scene.
#include "common/scene/internal.h"

enum {
    SAMPLE_GROWTH = 16
};

#define NAME_IT "; name that in a schema, such as `scenesync schema infer` writes"

// What a reader makes of the file with only its first `count` entities; NULL if it refuses it.
static scn_scene *read_sample(const scn_scene *scene, size_t count) {
    scn_scene *sample = scn_scene_without_entities(scene);
    size_t cursor = 0;
    for (const scn_entity *entity; count-- && (entity = scn_scene_next(scene, &cursor));) {
        scn_scene_append(sample, scn_entity_retain(entity));
    }
    scn_buf bytes = {0};
    scn_scene_write(sample, &bytes);
    scn_scene_free(sample);
    scn_read_options options = {.schema = scene->schema, .allow_repeated_ids = true};
    scn_scene *read = scn_scene_read(scn_buf_str(&bytes), &options, NULL);
    scn_buf_free(&bytes);
    return read;
}

// NULL when `read` has everything where `scene` does.
static const char *misreading(const scn_scene *scene, const scn_scene *read) {
    if (!read || read->encoding.marked != scene->encoding.marked) {
        return "the file could no longer be read; keep its first key and its entities' ids";
    }
    if (!scn_path_equal(read->list_path, scene->list_path)) {
        return "the file would no longer show which key holds its entities" NAME_IT;
    }
    if (scn_scene_count(scene) && !scn_path_equal(read->id_path, scene->id_path)) {
        return "the file would no longer show which key holds an entity's id" NAME_IT;
    }
    return NULL;
}

bool scn_scene_round_trips(const scn_scene *scene, scn_error *error) {
    // More entities only add clues, and the first is nearly always enough.
    for (size_t count = 1;; count *= SAMPLE_GROWTH) {
        scn_scene *read = read_sample(scene, count);
        const char *cause = misreading(scene, read);
        scn_scene_free(read);
        if (!cause || count >= scn_scene_count(scene)) {
            return !cause || scn_fail(error, SCN_BAD_INPUT, "%s", cause);
        }
    }
}
