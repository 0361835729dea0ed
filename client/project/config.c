#include "client/project/config.h"

#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "common/base/nearest.h"
#include "common/yaml/parse.h"
#include "common/yaml/write.h"
#include "protocol/json.h"
#include "protocol/project_names.h"

#include <sqlite3.h>

#define MAX_CONFIG_BYTES ((size_t)256 << 10)
#define MAX_PATTERNS 256
#define MAX_PATTERN_BYTES 256

static bool add_pattern(scn_project_config *config, scn_strs *patterns, scn_str pattern,
                        scn_error *error) {
    if (pattern.len == 0 || pattern.len > MAX_PATTERN_BYTES || patterns->count == MAX_PATTERNS ||
        !scn_is_utf8(pattern) || memchr(pattern.ptr, '\0', pattern.len)) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "expected up to %d patterns such as \"*.hazel\", each of 1 to %d bytes",
                        MAX_PATTERNS, MAX_PATTERN_BYTES);
    }
    if (memchr(pattern.ptr, '\\', pattern.len)) {
        return scn_fail(error, SCN_BAD_INPUT, "write / between folders, on Windows too");
    }
    SCN_PUSH(*patterns, scn_str_copy(&config->arena, pattern));
    return true;
}

static bool set_server(scn_project_config *config, scn_str text, scn_error *error) {
    return scn_invite_parse_server(text, &config->server, error);
}

static bool set_project(scn_project_config *config, scn_str text, scn_error *error) {
    config->project = scn_str_copy(&config->arena, text);
    return scn_check_project_name(text, error);
}

static bool add_scenes(scn_project_config *config, scn_str text, scn_error *error) {
    return add_pattern(config, &config->scenes, text, error);
}

static bool add_ignored(scn_project_config *config, scn_str text, scn_error *error) {
    return add_pattern(config, &config->ignore, text, error);
}

// As people write a path: "./Assets/" is "Assets", and "." is the root.
static bool set_path(scn_project_config *config, scn_str *path, scn_str text, scn_error *error) {
    text = scn_str_slice(text, scn_str_starts(text, "./") ? 2 : 0, text.len);
    text.len -= text.len > 1 && scn_str_ends(text, "/");
    text.len -= scn_str_is(text, ".");
    *path = scn_str_copy(&config->arena, text);
    return text.len == 0 || scn_check_relative_path(text, error);
}

static bool set_assets(scn_project_config *config, scn_str text, scn_error *error) {
    return set_path(config, &config->assets, text, error);
}

static bool set_schema(scn_project_config *config, scn_str text, scn_error *error) {
    return set_path(config, &config->schema, text, error);
}

typedef struct config_key {
    const char *name;
    bool (*take)(scn_project_config *config, scn_str text, scn_error *error);
    const char *example; // NULL when the key may be left out
    bool is_list;
    bool is_setting;
} config_key;

static const config_key keys[] = {
    {"server", set_server, .example = "scenesync://HOST:7420/"},
    {"project", set_project, .example = "game"},
    {"scenes", add_scenes, .example = "[\"*.hazel\"]", .is_list = true, .is_setting = true},
    {"ignore", add_ignored, .is_list = true, .is_setting = true},
    {"assets", set_assets, .is_setting = true},
    {"schema", set_schema, .is_setting = true},
};

// `*at` is left at the node that is at fault.
static bool take_value(scn_project_config *config, const config_key *key, const scn_node **at,
                       scn_error *error) {
    const scn_node *value = *at;
    bool listed = key->is_list && value->kind == SCN_LIST;
    if (key->example && (scn_node_is_null(value) || (listed && value->count == 0))) {
        return scn_fail(error, SCN_BAD_INPUT, "it is empty; write `%s: %s`", key->name,
                        key->example);
    }
    for (size_t i = 0; !scn_node_is_null(value) && i < (listed ? value->count : 1); i++) {
        *at = listed ? &value->items[i] : value;
        if ((*at)->kind != SCN_SCALAR) {
            return scn_fail(error, SCN_BAD_INPUT, "expected %s",
                            key->is_list ? "a list of patterns" : "one value");
        }
        if (!key->take(config, (*at)->text, error)) {
            return false;
        }
    }
    return true;
}

static bool take_entry(scn_project_config *config, const scn_node *root, const scn_node **at,
                       scn_error *error) {
    scn_str name = (*at)->key;
    scn_nearest nearest = {.typed = name};
    if (scn_node_get(root, name) != *at) {
        return scn_fail(error, SCN_BAD_INPUT, "`%.*s` is given twice; keep one", SCN_FMT(name));
    }
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        if (scn_str_is(name, keys[i].name)) {
            return take_value(config, &keys[i], at, error) ||
                   scn_error_context(error, "%s", keys[i].name);
        }
        scn_nearest_consider(&nearest, scn_str_of(keys[i].name));
    }
    return scn_fail(error, SCN_BAD_INPUT,
                    "there is no key `%.*s`%s; the keys are server, project, scenes, ignore, "
                    "assets and schema",
                    SCN_FMT(name), scn_nearest_hint(&nearest, &config->arena));
}

bool scn_project_config_read(scn_project_config *config, scn_str bytes, const char *file,
                             scn_error *error) {
    *config = (scn_project_config){0};
    scn_str source;
    const scn_node *root = scn_yaml_parse_copy(&config->arena, bytes, file, &source, error);
    if (!root) {
        return false;
    }
    for (size_t i = 0; root->kind == SCN_MAP && i < root->count; i++) {
        const scn_node *at = &root->items[i];
        scn_error cause;
        if (!take_entry(config, root, &at, &cause)) {
            return scn_fail_at(error, SCN_BAD_INPUT, file, source, at->entry, "%s", cause.message);
        }
    }
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        if (keys[i].example && !scn_node_child(root, keys[i].name)) {
            return scn_fail_at(error, SCN_BAD_INPUT, file, source, 0,
                               "it has no `%s`; add a line such as `%s: %s`", keys[i].name,
                               keys[i].name, keys[i].example);
        }
    }
    return true;
}

static void write_text(scn_buf *out, const char *key, scn_str text) {
    scn_node value = scn_node_string(text);
    if (text.len > 0) {
        scn_write_entry(out, scn_str_of(key), &value, 0, &(scn_style){0});
    }
}

static void write_patterns(scn_buf *out, const char *key, const scn_strs *patterns) {
    if (patterns->count > 0) {
        scn_buf_format(out, "%s:\n", key);
    }
    for (size_t i = 0; i < patterns->count; i++) {
        scn_node value = scn_node_string(patterns->items[i]);
        scn_write_item(out, &value, 2, &(scn_style){0});
    }
}

void scn_project_config_write(const scn_project_config *config, scn_buf *out) {
    scn_buf server = {0};
    scn_invite_write_server(&config->server, &server);
    scn_buf_add_text(out, "# This folder is a scenesync project. Commit this file: it holds no "
                          "token.\n# To work on it, run `scenesync join INVITE` here.\n");
    write_text(out, "server", scn_buf_str(&server));
    write_text(out, "project", config->project);
    write_patterns(out, "scenes", &config->scenes);
    write_patterns(out, "ignore", &config->ignore);
    write_text(out, "assets", config->assets);
    write_text(out, "schema", config->schema);
    scn_buf_free(&server);
}

void scn_project_config_free(scn_project_config *config) {
    free(config->scenes.items);
    free(config->ignore.items);
    scn_arena_free(&config->arena);
    *config = (scn_project_config){0};
}

json_t *scn_project_config_settings(const scn_project_config *config) {
    json_t *settings = json_object();
    scn_set_strs(settings, "scenes", config->scenes.items, config->scenes.count);
    scn_set_strs(settings, "ignore", config->ignore.items, config->ignore.count);
    scn_set_str(settings, "assets", config->assets);
    scn_set_str(settings, "schema", config->schema);
    return settings;
}

bool scn_project_config_take_settings(scn_project_config *config, const json_t *settings,
                                      scn_error *error) {
    for (const config_key *key = keys; key < keys + SCN_COUNT(keys); key++) {
        const json_t *value = key->is_setting ? json_object_get(settings, key->name) : NULL;
        size_t count = key->is_list ? json_array_size(value) : json_is_string(value);
        for (size_t i = 0; i < count; i++) {
            scn_str text = scn_json_str(key->is_list ? json_array_get(value, i) : value);
            if (!key->take(config, text, error)) {
                return scn_error_context(error, "the server's `%s` for this project", key->name);
            }
        }
    }
    return true;
}

static bool matches_any(const scn_strs *patterns, scn_str path, const char *path_ending,
                        const char *pattern_ending) {
    scn_buf text = {0};
    scn_buf pattern = {0};
    scn_buf_add_folded(&text, path);
    scn_buf_add_text(&text, path_ending);
    bool found = false;
    for (size_t i = 0; !found && i < patterns->count; i++) {
        pattern.len = 0;
        scn_buf_add_folded(&pattern, patterns->items[i]);
        found = scn_str_ends(patterns->items[i], pattern_ending) &&
                sqlite3_strglob(pattern.ptr, text.ptr) == 0;
    }
    scn_buf_free(&pattern);
    scn_buf_free(&text);
    return found;
}

bool scn_project_config_covers(const scn_project_config *config, scn_str path) {
    return matches_any(&config->scenes, path, "", "") && !scn_project_config_ignores(config, path);
}

bool scn_project_config_ignores(const scn_project_config *config, scn_str path) {
    return config->ignore.count > 0 && matches_any(&config->ignore, path, "", "");
}

bool scn_project_config_ignores_folder(const scn_project_config *config, scn_str path) {
    return matches_any(&config->ignore, path, "/", "*");
}

char *scn_project_find_root(const char *path) {
    char *folder = scn_filepath_resolve(path, NULL);
    while (folder) {
        char *file = scn_filepath_join(folder, SCN_PROJECT_FILE);
        bool found = scn_file_exists(file);
        free(file);
        if (found) {
            break;
        }
        char *above = scn_filepath_folder(folder);
        if (strcmp(above, folder) == 0) {
            free(above);
            above = NULL;
        }
        free(folder);
        folder = above;
    }
    return folder;
}

bool scn_project_config_load(scn_project_config *config, const char *root, scn_error *error) {
    *config = (scn_project_config){0};
    char *file = scn_filepath_join(root, SCN_PROJECT_FILE);
    char *shown = scn_filepath_display(file);
    scn_buf bytes = {0};
    bool ok = scn_file_read(file, MAX_CONFIG_BYTES, &bytes, error) &&
              scn_project_config_read(config, scn_buf_str(&bytes), shown, error);
    scn_buf_free(&bytes);
    free(shown);
    free(file);
    return ok;
}

bool scn_project_config_save(const scn_project_config *config, const char *root, scn_error *error) {
    char *file = scn_filepath_join(root, SCN_PROJECT_FILE);
    scn_buf text = {0};
    scn_project_config_write(config, &text);
    bool ok = scn_file_write(file, scn_buf_str(&text), error);
    scn_buf_free(&text);
    free(file);
    return ok;
}
