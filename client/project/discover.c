#include "client/project/discover.h"

#include "client/assets/project_file.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"
#include "client/project/files.h"
#include "common/schema/schema.h"
#include "protocol/project_names.h"

#define HEAD_BYTES 4096

static const char *const common_extensions[] = {".yaml", ".yml", ".txt", NULL};

typedef struct discovery {
    const char *root;
    scn_project_config *config;
    char *first_folder; // of the first scene
} discovery;

// A game has gigabytes of meshes and sounds, so only a file that begins like a scene is read whole.
static bool begins_like_scene(const char *file) {
    static const char *const words[] = {"Scene", "scene", "Entit", "Actor", "Prefab", "\xff\xfe"};
    char head[HEAD_BYTES];
    uv_fs_t request;
    uv_buf_t block = uv_buf_init(head, sizeof head);
    int handle = scn_fs_done(&request, uv_fs_open(NULL, &request, file, UV_FS_O_RDONLY, 0, NULL));
    if (handle < 0) {
        return false;
    }
    int count = scn_fs_done(&request, uv_fs_read(NULL, &request, handle, &block, 1, 0, NULL));
    scn_fs_done(&request, uv_fs_close(NULL, &request, handle, NULL));
    scn_str text = {head, count > 0 ? (size_t)count : 0};
    bool is_text = scn_str_starts(text, "\xff\xfe") || !memchr(head, '\0', text.len);
    for (size_t i = 0; is_text && i < SCN_COUNT(words); i++) {
        if (scn_str_contains(text, scn_str_of(words[i]))) {
            return true;
        }
    }
    return false;
}

static bool is_scene(const char *file, scn_str extension) {
    scn_buf bytes = {0};
    scn_error error;
    scn_scene *scene =
        begins_like_scene(file) ? scn_project_read_scene(file, NULL, &bytes, &error) : NULL;
    // A few lines of other YAML can pass for an empty scene, which is too little for a pattern.
    bool found =
        scene && (scn_scene_count(scene) > 0 || !scn_str_among(extension, common_extensions));
    scn_scene_free(scene);
    scn_buf_free(&bytes);
    return found;
}

// An extension that other files have too stands for scenes only in the folder where they were
// found.
static scn_str pattern_for(scn_str path, scn_str extension, scn_arena *arena) {
    size_t folder = scn_str_among(extension, common_extensions) ? path.len : 0;
    while (folder > 0 && path.ptr[folder - 1] != '/') {
        folder--;
    }
    scn_buf pattern = {0};
    for (size_t i = 0; i < folder; i++) {
        path.ptr[i] == '[' ? scn_buf_add_text(&pattern, "[[]")
                           : scn_buf_add_char(&pattern, path.ptr[i]);
    }
    scn_buf_format(&pattern, "*%.*s", SCN_FMT(extension));
    return scn_buf_move(&pattern, arena);
}

static scn_str extension_of(scn_str path, scn_arena *arena) {
    scn_buf extension = {0};
    scn_buf_add_folded(&extension, scn_str_of(strrchr(scn_str_copy(arena, path).ptr, '.')));
    return scn_buf_move(&extension, arena);
}

static bool is_uncovered(const scn_project_config *config, scn_str path) {
    return !scn_project_config_covers(config, path) && !scn_project_config_ignores(config, path) &&
           scn_check_scene_path(path, NULL);
}

void scn_project_cover(scn_project_config *config, scn_str path) {
    if (is_uncovered(config, path)) {
        scn_str pattern = pattern_for(path, extension_of(path, &config->arena), &config->arena);
        SCN_PUSH(config->scenes, pattern);
    }
}

static void visit(void *user, scn_str path, const char *file) {
    static const char *const copies[] = {".bak", ".orig", ".old",  ".tmp",   ".auto", ".rej",
                                         ".md",  ".log",  ".diff", ".patch", NULL};
    discovery *d = user;
    scn_arena arena = {0};
    scn_str extension = extension_of(path, &arena);
    if (is_uncovered(d->config, path) && !scn_str_among(extension, copies) &&
        !strpbrk(extension.ptr, "~[") && scn_stamp_of(file).text[0] && is_scene(file, extension)) {
        scn_project_cover(d->config, path);
        d->first_folder = d->first_folder ? d->first_folder : scn_filepath_folder(file);
    }
    scn_arena_free(&arena);
}

static char *find_asset_folder(const discovery *d) {
    static const char *const usual[] = {"Assets", "assets"};
    scn_schema *hazel = scn_schema_builtin("hazel");
    scn_engine_project engine = {0};
    scn_error error;
    scn_engine_project_find(d->first_folder ? d->first_folder : d->root, &hazel->habits, &engine,
                            &error);
    char *path = engine.asset_folder ? scn_project_path_of(d->root, engine.asset_folder) : NULL;
    for (size_t i = 0; !path && i < SCN_COUNT(usual); i++) {
        char *folder = scn_filepath_join(d->root, usual[i]);
        path = scn_file_exists(folder) ? scn_project_path_of(d->root, folder) : NULL;
        free(folder);
    }
    free(engine.asset_folder);
    free(engine.root);
    scn_schema_release(hazel);
    return path;
}

bool scn_project_discover(const char *root, scn_project_config *config, scn_error *error) {
    discovery d = {.root = root, .config = config};
    bool ok = scn_project_walk(root, config, &(scn_project_visitor){&d, .on_file = visit}, error);
    char *assets = config->assets.len == 0 ? find_asset_folder(&d) : NULL;
    if (assets && scn_check_relative_path(scn_str_of(assets), NULL)) {
        config->assets = scn_str_copy(&config->arena, scn_str_of(assets));
    }
    if (config->scenes.count == 0) {
        SCN_PUSH(config->scenes, SCN_STR("*.hazel"));
    }
    free(assets);
    free(d.first_folder);
    return ok;
}
