// Typed access to one field by its path.
#include "client/sdk/codec.h"
#include "client/sdk/level.h"

static bool parse_path(scn_level *level, const char *text, scn_path *path) {
    *path = (scn_path){0};
    return !text || !text[0] ||
           scn_path_parse(&level->scratch, scn_str_of(text), path, scn_thread_error());
}

static bool at_field(const char *id, const char *path) {
    return scn_error_context(scn_thread_error(), "%s of entity %s", path ? path : "", id);
}

static const scn_node *find(scn_level *level, const char *id, const char *text) {
    scn_path path;
    if (!scn_level_enter(level) || !parse_path(level, text, &path)) {
        return NULL;
    }
    return scn_edit_get(level->scene, scn_str_of(id), path, &level->scratch, scn_thread_error());
}

static bool get(scn_level *level, const char *id, const char *path, scn_as as, void *value,
                size_t size) {
    const scn_node *node = find(level, id, path);
    const scn_member held = {.as = as, .size = size};
    return node && (scn_codec_read(&held, node, value, scn_thread_error()) || at_field(id, path));
}

static const char *get_text(scn_level *level, const char *id, const char *path, scn_as as) {
    const scn_node *node = find(level, id, path);
    const char *text = node ? scn_codec_text(as, node, &level->given, scn_thread_error()) : NULL;
    if (node && !text) {
        at_field(id, path);
    }
    return text;
}

static bool set(scn_level *level, const char *id, const char *text, scn_as as, const void *value,
                size_t size) {
    scn_field root;
    scn_path path;
    if (!scn_level_root(level, id, &root) || !parse_path(level, text, &path)) {
        return false;
    }
    const scn_member held = {.as = as, .size = size};
    const scn_node *node = scn_codec_write(&held, value, &level->scratch, scn_thread_error());
    if (!node) {
        return at_field(id, text);
    }
    node = scn_codec_shape(&held, node, scn_field_find(root, path).node, &level->scratch);
    scn_diff diff = {0};
    return scn_level_edit(
        level, &diff,
        scn_edit_set(&diff, level->scene, scn_str_of(id), path, node, scn_thread_error()));
}

// Finds a path, or the place of a registered name. False also when nothing is there.
static bool locate(scn_level *level, const char *id, const char *text, scn_field *field,
                   scn_path *path) {
    scn_field root;
    if (!scn_level_root(level, id, &root)) {
        return false;
    }
    bool registered = scn_registered_path(level, root, text, path);
    if (!registered && !parse_path(level, text, path)) {
        return false;
    }
    *field = scn_field_find(root, *path);
    return (field->node && (path->count > 0 || !registered)) ||
           scn_fail(scn_thread_error(), SCN_NOT_FOUND, "entity %s has no %s", id, text);
}

bool scn_level_has(scn_level *level, const char *id, const char *path) {
    scn_field field;
    scn_path keys;
    return locate(level, id, path, &field, &keys);
}

bool scn_level_remove(scn_level *level, const char *id, const char *path) {
    scn_field field;
    scn_path keys;
    scn_diff diff = {0};
    return locate(level, id, path, &field, &keys) &&
           scn_level_edit(
               level, &diff,
               scn_edit_unset(&diff, level->scene, scn_str_of(id), keys, scn_thread_error()));
}

const char *scn_level_key(scn_level *level, const char *id, const char *path, size_t index) {
    scn_field field;
    scn_path keys;
    if (!locate(level, id, path, &field, &keys)) {
        return NULL;
    }
    scn_fields parts = {0};
    scn_field_parts(field, &level->scratch, &parts);
    const char *key = index < parts.count ? scn_level_give(level, parts.items[index].key) : NULL;
    free(parts.items);
    return key;
}

bool scn_level_get_bool(scn_level *level, const char *id, const char *path, bool *value) {
    return get(level, id, path, SCN_AS_BOOL, value, sizeof *value);
}

bool scn_level_get_int(scn_level *level, const char *id, const char *path, int64_t *value) {
    return get(level, id, path, SCN_AS_INT, value, sizeof *value);
}

bool scn_level_get_uint(scn_level *level, const char *id, const char *path, uint64_t *value) {
    return get(level, id, path, SCN_AS_UINT, value, sizeof *value);
}

bool scn_level_get_double(scn_level *level, const char *id, const char *path, double *value) {
    return get(level, id, path, SCN_AS_FLOAT, value, sizeof *value);
}

bool scn_level_get_floats(scn_level *level, const char *id, const char *path, float *values,
                          size_t count) {
    return get(level, id, path, count == 1 ? SCN_AS_FLOAT : SCN_AS_VECTOR, values,
               count * sizeof *values);
}

const char *scn_level_get_text(scn_level *level, const char *id, const char *path) {
    return get_text(level, id, path, SCN_AS_TEXT);
}

const char *scn_level_get_yaml(scn_level *level, const char *id, const char *path) {
    return get_text(level, id, path, SCN_AS_YAML);
}

bool scn_level_set_bool(scn_level *level, const char *id, const char *path, bool value) {
    return set(level, id, path, SCN_AS_BOOL, &value, sizeof value);
}

bool scn_level_set_int(scn_level *level, const char *id, const char *path, int64_t value) {
    return set(level, id, path, SCN_AS_INT, &value, sizeof value);
}

bool scn_level_set_uint(scn_level *level, const char *id, const char *path, uint64_t value) {
    return set(level, id, path, SCN_AS_UINT, &value, sizeof value);
}

bool scn_level_set_double(scn_level *level, const char *id, const char *path, double value) {
    return set(level, id, path, SCN_AS_FLOAT, &value, sizeof value);
}

bool scn_level_set_floats(scn_level *level, const char *id, const char *path, const float *values,
                          size_t count) {
    return set(level, id, path, count == 1 ? SCN_AS_FLOAT : SCN_AS_VECTOR, values,
               count * sizeof *values);
}

bool scn_level_set_text(scn_level *level, const char *id, const char *path, const char *text) {
    return set(level, id, path, SCN_AS_TEXT, text, scn_str_of(text).len);
}

bool scn_level_set_yaml(scn_level *level, const char *id, const char *path, const char *yaml) {
    return set(level, id, path, SCN_AS_YAML, yaml, scn_str_of(yaml).len);
}
