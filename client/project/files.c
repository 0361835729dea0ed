#include "client/project/files.h"

#include "client/platform/folder.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "common/base/limits.h"
#include "common/schema/schema.h"
#include "protocol/project_names.h"

#include <stdio.h>

#define COARSE_TICK_MS 2000 // FAT keeps times no more finely

static void replace_bytes(char *text, char from, char to) {
    for (; *text; text++) {
        *text = *text == from ? to : *text;
    }
}

char *scn_project_file(const char *root, scn_str path) {
    char *native = scn_str_dup(path);
    replace_bytes(native, '/', scn_native_separators[0]);
    char *file = scn_filepath_join(root, native);
    free(native);
    return file;
}

char *scn_project_scene_file(const char *root, scn_str path, scn_error *error) {
    if (!scn_check_scene_path(path, error)) {
        return NULL;
    }
    char *file = scn_project_file(root, path);
    char *resolved = scn_filepath_resolve(file, error);
    // Resolving also gives the case that the disk has, which is no link.
    bool direct = resolved && (scn_is_same_path(scn_str_of(file), scn_str_of(resolved)) ||
                               scn_fail(error, SCN_BAD_INPUT,
                                        "%.*s leads through a link, to %s; put a real folder or "
                                        "file in the link's place",
                                        SCN_FMT(path), resolved));
    free(resolved);
    if (!direct) {
        free(file);
        return NULL;
    }
    return file;
}

char *scn_project_path_below(const char *root, const char *file) {
    char *prefix = scn_filepath_join(root, "");
    size_t length = strlen(prefix);
    char *path = strncmp(file, prefix, length) == 0 ? scn_strdup(file + length) : NULL;
    free(prefix);
    if (path) {
        replace_bytes(path, scn_native_separators[0], '/');
    }
    return path;
}

char *scn_project_path_of(const char *root, const char *file) {
    char *resolved = scn_filepath_resolve(file, NULL);
    char *path = resolved ? scn_project_path_below(root, resolved) : NULL;
    free(resolved);
    return path;
}

void scn_project_prune_folders(const char *root, scn_str path) {
    for (bool removed = true; removed && path.len > 0;) {
        if (path.ptr[--path.len] == '/') {
            char *folder = scn_project_file(root, path);
            uv_fs_t request;
            removed = scn_fs_done(&request, uv_fs_rmdir(NULL, &request, folder, NULL)) == 0;
            free(folder);
        }
    }
}

scn_stamp scn_stamp_of(const char *file) {
    scn_stamp stamp = {0};
    scn_file_info info;
    if (scn_file_stat(file, &info, NULL) && info.is_file) {
        (void)snprintf(stamp.text, sizeof stamp.text, "%llx.%llx.%llx/%llx",
                       (unsigned long long)info.size, (unsigned long long)info.modified_ns,
                       (unsigned long long)info.inode, (unsigned long long)info.changed_ns);
        int64_t tick_ms = info.modified_ns % 1000000000 == 0 ? COARSE_TICK_MS : SCN_FINE_TICK_MS;
        int64_t age_ms = scn_clock_ms() - info.modified_ns / 1000000;
        stamp.is_recent = age_ms > -tick_ms && age_ms < tick_ms;
    }
    return stamp;
}

scn_str scn_stamp_identity(const char *text) {
    return (scn_str){text, strcspn(text, "/ ")};
}

typedef struct project_walk {
    const char *root;
    const scn_project_config *config;
    const scn_project_visitor *visitor;
} project_walk;

static bool is_project(const char *folder) {
    char *file = scn_filepath_join(folder, SCN_PROJECT_FILE);
    bool found = scn_file_exists(file);
    free(file);
    return found;
}

bool scn_project_is_nested(const char *root, scn_str path) {
    bool nested = false;
    while (!nested && path.len > 0) {
        if (path.ptr[--path.len] == '/') {
            char *folder = scn_project_file(root, path);
            nested = is_project(folder);
            free(folder);
        }
    }
    return nested;
}

static bool visit(void *user, const char *file, const char *name, bool is_folder) {
    const project_walk *walk = user;
    const scn_project_visitor *visitor = walk->visitor;
    if (name[0] == '.') {
        return false;
    }
    char *path = scn_project_path_below(walk->root, file);
    bool enters = is_folder && !scn_project_config_ignores_folder(walk->config, scn_str_of(path)) &&
                  !is_project(file);
    if (enters && visitor->on_folder) {
        visitor->on_folder(visitor->user, file);
    } else if (!is_folder) {
        visitor->on_file(visitor->user, scn_str_of(path), file);
    }
    free(path);
    return enters;
}

bool scn_project_walk(const char *root, const scn_project_config *config,
                      const scn_project_visitor *visitor, scn_error *error) {
    if (visitor->on_folder) {
        visitor->on_folder(visitor->user, root);
    }
    return scn_folder_walk(root, visit, &(project_walk){root, config, visitor}, error);
}

bool scn_looks_like_scene(scn_str text) {
    static const char *const keys[] = {"\nEntities:", "\nActors:", "- Entity:", "- EntityID:"};
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        if (scn_str_contains(text, scn_str_of(keys[i])) || scn_str_starts(text, keys[i] + 1)) {
            return true;
        }
    }
    return false;
}

// Any list of maps with ids can be read as a scene, an asset registry or a diff included. So a file
// that nobody has named as one must also use a scene's words.
static bool is_meant_as_scene(const scn_scene *scene, scn_str text) {
    static const char *const keys[] = {"Entity:", "EntityID:", "Actor:", "Prefab:"};
    bool has_key = scn_looks_like_scene(text);
    for (size_t i = 0; scene && !has_key && i < SCN_COUNT(keys); i++) {
        has_key = scn_scene_count(scene) > 0 && scn_str_contains(text, scn_str_of(keys[i]));
    }
    if (!scene) {
        return has_key;
    }
    scn_path list = scn_scene_list_path(scene);
    bool is_diff = list.count == 1 && scn_str_is(list.keys[0], "Changes");
    bool is_empty = scn_scene_count(scene) == 0 && scn_str_starts(text, "Scene:");
    return !is_diff && (has_key || is_empty) && scn_scene_is_recognised(scene, NULL, NULL);
}

static scn_str as_utf8(scn_str bytes, scn_arena *arena) {
    scn_str text = bytes;
    if (scn_str_starts(bytes, "\xff\xfe") || scn_str_starts(bytes, "\xfe\xff")) {
        scn_yaml_parse_copy(arena, bytes, "", &text, NULL);
    }
    return scn_str_slice(text, scn_str_starts(text, "\xEF\xBB\xBF") ? 3 : 0, text.len);
}

scn_scene *scn_project_read_scene(const char *file, const scn_schema *schema, scn_buf *bytes,
                                  scn_error *error) {
    if (!scn_file_read(file, SCN_MAX_SCENE_BYTES, bytes, error)) {
        return NULL;
    }
    char *shown = scn_filepath_display(file);
    scn_read_options options = {.file = shown, .schema = schema, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(scn_buf_str(bytes), &options, error);
    scn_arena arena = {0};
    if (!is_meant_as_scene(scene, as_utf8(scn_buf_str(bytes), &arena))) {
        scn_fail(error, SCN_NOT_FOUND, "%s has no entities, so it is not taken for a scene", shown);
        scn_scene_free(scene);
        scene = NULL;
    }
    scn_arena_free(&arena);
    free(shown);
    return scene;
}

bool scn_project_load_schema(const char *root, const scn_project_config *config,
                             scn_schema **schema, scn_error *error) {
    *schema = config->schema.len > 0 ? scn_schema_builtin(config->schema.ptr) : NULL;
    if (*schema || config->schema.len == 0) {
        return true;
    }
    char *file = scn_project_file(root, config->schema);
    scn_buf text = {0};
    if (scn_file_read(file, SCN_MAX_ENTITY_BYTES, &text, error)) {
        *schema = scn_schema_read(scn_buf_str(&text), config->schema.ptr, error);
    }
    scn_buf_free(&text);
    free(file);
    return *schema || scn_error_context(error, "the schema that " SCN_PROJECT_FILE " names");
}

void scn_project_direct_assets(const char *root, const scn_project_config *config,
                               scn_assets *assets) {
    char *folder = config->assets.len > 0 ? scn_project_file(root, config->assets) : NULL;
    scn_assets_fall_back_on(assets, root, folder ? folder : root);
    free(folder);
}
