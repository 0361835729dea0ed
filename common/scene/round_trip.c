// A reader works out a file's encoding and, unless a schema says, where its list and its ids are.
// Changes must not take its clues away, or the file would be read as a different scene.
#include "common/dialect/shape.h"
#include "common/scene/envelope.h"
#include "common/scene/reader.h"

enum {
    SAMPLE_GROWTH = 16
};

#define NAME_IT "; name that in a schema, such as `scenesync schema infer` writes"

static bool check_settings(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                           scn_error *error) {
    static const char misleading[] =
        "that key would be read as an entity or as the entity list; give it another name";
    const scn_node *list = root;
    for (size_t i = 0; list && i < scene->list_path.count; i++) {
        if (list->kind != SCN_MAP && !scn_node_is_null(list)) {
            return scn_fail(error, SCN_BAD_INPUT,
                            "%.*s holds the entity list, so it must stay a map",
                            SCN_FMT(list->key));
        }
        list = scn_node_get(list, scene->list_path.keys[i]);
    }
    if (!scn_list_is_empty(list)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "the entity list is not a setting; create or delete entities instead");
    }
    if (scn_find_second_list(root, scene->list_path) || scn_find_stray(root, scene->list_path)) {
        return scn_fail(error, SCN_BAD_INPUT, "%s", misleading);
    }
    // A reader must find the list where it is, or else find none.
    scn_path found = scn_find_list(root, arena);
    bool misleads = found.count == 0 ||
                    (!scn_path_equal(found, scene->list_path) && scn_node_get(root, found.keys[0]));
    if (misleads && scene->schema->list_path.count && found.count && list) {
        return true;
    }
    return !misleads || scn_fail(error, SCN_BAD_INPUT, "%s", misleading);
}

// A key of stray bytes that comes to stand first could pass for a byte order mark.
static bool keeps_encoding(const scn_scene *scene, scn_str text, scn_error *error) {
    scn_buf storage = {0};
    scn_encoding seen = {0};
    bool decoded = scene->encoding.marked || scn_decode(text, "", &storage, &text, &seen, NULL);
    scn_buf_free(&storage);
    return (decoded && !seen.marked && !seen.utf16) ||
           scn_fail(error, SCN_BAD_INPUT,
                    "the file would begin with bytes that name another encoding; rename that key");
}

scn_path scn_envelope_id_path(const scn_scene *scene, const scn_node *root, scn_arena *arena) {
    bool open = scene->index.count == 0 && scene->schema->id_path.count == 0;
    scn_path path = open ? scn_find_id(root, arena) : (scn_path){0};
    return path.count ? path : scene->id_path;
}

// Any entity may come to be the first, from which a reader learns where ids are. A new key such as
// `guid` is harmless only if the other entities show that their label is the id.
static bool keeps_id_readable(const scn_scene *scene, const scn_entity *old, const scn_node *root,
                              scn_arena *arena, scn_error *error) {
    if (scene->schema->id_path.count) {
        return true;
    }
    scn_path usual = scn_envelope_id_path(scene, root, arena);
    scn_path path = scn_find_id(root, arena);
    bool has_company = scene->index.count > (old ? 1 : 0);
    if (scn_path_equal(path, usual) ||
        (has_company && scn_path_equal(scn_find_label_id(root, arena), usual))) {
        return true;
    }
    if (old && scn_path_equal(path, scn_find_id(scn_entity_parse(old, arena), arena))) {
        return true;
    }
    if (path.count == 0) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "its id would not be recognised; spell it as the other entities do, or use "
                        "a schema that says where the id is");
    }
    return scn_fail(error, SCN_BAD_INPUT,
                    "%.*s would be read as the entity's id; use another key, or a schema that says "
                    "where the id is",
                    SCN_FMT(scn_path_text(arena, path)));
}

// With no key, or under one that engines do not use, a reader knows the list only by its entities.
static bool keeps_list_readable(const scn_scene *scene, const scn_entity *old, const scn_node *root,
                                scn_arena *arena, scn_error *error) {
    scn_omissions omitted = scene->envelope.omitted;
    if (old && omitted.dash &&
        (omitted.key ? scn_find_list(root, arena).count > 0
                     : !scn_is_plainly_entity(root, arena))) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "the file would no longer be read as one entity; keep its first key, and "
                        "give no component the name of an entity list");
    }
    if (scene->schema->list_path.count ||
        scn_is_list_key(scene->list_path.keys[scene->list_path.count - 1]) ||
        scn_is_plainly_entity(root, arena) ||
        (old && !scn_is_plainly_entity(scn_entity_parse(old, arena), arena))) {
        return true;
    }
    return scn_fail(error, SCN_BAD_INPUT,
                    "it would no longer be recognised as an entity; use a schema that says where "
                    "the list and the id are");
}

bool scn_envelope_accepts(const scn_scene *scene, const scn_piece *piece, const scn_entity *old,
                          const scn_node *root, scn_arena *arena, scn_error *error) {
    if (scn_is_settings(piece->id)) {
        return check_settings(scene, root, arena, error) &&
               keeps_encoding(scene, piece->text, error);
    }
    return keeps_id_readable(scene, old, root, arena, error) &&
           keeps_list_readable(scene, old, root, arena, error);
}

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
