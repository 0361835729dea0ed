#include "client/assets/assets.h"

#include "client/assets/project_file.h"
#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "common/habits/classes.h"
#include "common/yaml/encoding.h"

#define LARGEST_SOURCE ((size_t)16 << 20)

struct scn_assets {
    scn_asset_folder view; // first, so that `holds` finds the rest
    scn_schema *schema;
    char *scene_folder;
    bool searched;
    scn_engine_project found;
    scn_engine_project fallback;
    scn_error error;

    bool scanned;
    scn_table classes;
    scn_arena class_names;
};

static void forget_project(scn_engine_project *project) {
    free(project->root);
    free(project->asset_folder);
    *project = (scn_engine_project){0};
}

void scn_assets_refresh(scn_assets *assets) {
    forget_project(&assets->found);
    scn_table_free(&assets->classes);
    scn_arena_free(&assets->class_names);
    assets->classes = (scn_table){0};
    assets->class_names = (scn_arena){0};
    assets->searched = assets->scanned = false;
}

static bool is_same_project(const scn_assets *assets, const char *folder,
                            const scn_schema *schema) {
    return assets->searched && scn_str_equal(schema->text, assets->schema->text) &&
           (strcmp(folder, assets->scene_folder) == 0 ||
            (assets->found.root && scn_lies_within(folder, assets->found.asset_folder)));
}

void scn_assets_turn_to(scn_assets *assets, const char *scene_file, const scn_schema *schema) {
    char *resolved = scn_filepath_resolve(scene_file, NULL);
    char *folder = scn_filepath_folder(resolved ? resolved : scene_file);
    if (!is_same_project(assets, folder, schema)) {
        scn_assets_refresh(assets);
    }
    scn_schema *earlier = assets->schema;
    assets->schema = scn_schema_retain(schema);
    scn_schema_release(earlier);
    free(assets->scene_folder);
    assets->scene_folder = folder;
    free(resolved);
}

scn_assets *scn_assets_open(const char *scene_file, const scn_schema *schema) {
    scn_assets *assets = scn_alloc(sizeof *assets);
    scn_assets_turn_to(assets, scene_file, schema);
    return assets;
}

void scn_assets_fall_back_on(scn_assets *assets, const char *root, const char *asset_folder) {
    forget_project(&assets->fallback);
    assets->fallback = (scn_engine_project){scn_strdup(root), scn_strdup(asset_folder)};
}

void scn_assets_free(scn_assets *assets) {
    if (!assets) {
        return;
    }
    scn_assets_refresh(assets);
    forget_project(&assets->fallback);
    scn_schema_release(assets->schema);
    free(assets->scene_folder);
    free(assets);
}

static const scn_engine_project *project_of(const scn_assets *assets) {
    return assets->found.root ? &assets->found : &assets->fallback;
}

static bool find_project(scn_assets *assets) {
    if (!assets->searched) {
        assets->searched = true;
        assets->error = (scn_error){0};
        scn_engine_project_find(assets->scene_folder, &assets->schema->habits, &assets->found,
                                &assets->error);
    }
    return project_of(assets)->root != NULL;
}

const scn_error *scn_assets_error(scn_assets *assets) {
    find_project(assets);
    return assets->error.status == SCN_BAD_INPUT ? &assets->error : NULL;
}

// An absolute name is never looked at: it is no file of the project's, and on Windows a colleague's
// \\host\share would make this machine sign in to that host.
static char *file_below(const char *folder, scn_str name) {
    if (!name.len || scn_asset_path_is_absolute(name) || memchr(name.ptr, '\0', name.len)) {
        return NULL;
    }
    scn_arena arena = {0};
    char *path = scn_filepath_join(folder, scn_asset_path_portable(name, &arena).ptr);
    scn_arena_free(&arena);
    scn_file_info info;
    if (scn_file_stat(path, &info, NULL) && info.is_file) {
        return path;
    }
    free(path);
    return NULL;
}

static bool holds(const scn_asset_folder *view, scn_str name) {
    char *path = file_below(project_of((const scn_assets *)view)->asset_folder, name);
    bool held = path != NULL;
    free(path);
    return held;
}

const scn_asset_folder *scn_assets_folder(scn_assets *assets) {
    // Only the engine's own file shows that its editor reads paths from that folder.
    if (!find_project(assets) || !assets->found.root) {
        return NULL;
    }
    assets->view =
        (scn_asset_folder){scn_str_of(scn_filepath_name(assets->found.asset_folder)), holds};
    return &assets->view;
}

// With no project file to say so, a name may start from any folder between the scene and the root.
static char *locate(const scn_assets *assets, scn_str name) {
    const scn_engine_project *project = project_of(assets);
    char *path = file_below(project->asset_folder, name);
    char *folder = scn_strdup(assets->scene_folder);
    for (size_t longer = SIZE_MAX; !path && !assets->found.root && strlen(folder) < longer &&
                                   scn_lies_within(folder, project->root);) {
        path = file_below(folder, name);
        longer = strlen(folder);
        char *above = scn_filepath_folder(folder);
        free(folder);
        folder = above;
    }
    free(folder);
    return path;
}

char *scn_assets_locate(scn_assets *assets, scn_str name) {
    return find_project(assets) ? locate(assets, name) : NULL;
}

static bool scan_source(void *user, const char *path, const char *name, bool is_folder) {
    scn_assets *assets = user;
    scn_str suffix = assets->schema->habits.source_suffix;
    scn_str whole = scn_str_of(name);
    if (is_folder || whole.len <= suffix.len ||
        !scn_str_equal(scn_str_slice(whole, whole.len - suffix.len, whole.len), suffix)) {
        return name[0] != '.';
    }
    scn_buf bytes = {0};
    scn_buf decoded = {0};
    scn_str source = {0};
    scn_encoding encoding;
    scn_strs classes = {0};
    if (scn_file_read(path, LARGEST_SOURCE, &bytes, NULL) &&
        scn_decode(scn_buf_str(&bytes), path, &decoded, &source, &encoding, NULL)) {
        scn_classes_declared(source, &assets->class_names, &classes);
    }
    for (size_t i = 0; i < classes.count; i++) {
        scn_table_put(&assets->classes, classes.items[i], assets);
    }
    free(classes.items);
    scn_buf_free(&decoded);
    scn_buf_free(&bytes);
    return false;
}

static bool is_met(void *context, const scn_need *need) {
    scn_assets *assets = context;
    if (need->kind == SCN_NEED_ASSET) {
        char *path = locate(assets, need->name);
        bool met = path != NULL;
        free(path);
        return met;
    }
    if (!assets->scanned) {
        assets->scanned = true;
        scn_folder_walk(project_of(assets)->root, scan_source, assets, NULL);
    }
    return scn_table_get(&assets->classes, need->name) != NULL;
}

void scn_assets_check(scn_assets *assets, const scn_scene *scene, scn_report *report) {
    if (find_project(assets)) {
        scn_check_missing(scene, is_met, assets, report);
    }
}

void scn_assets_keep_missing(scn_assets *assets, scn_needs *needs) {
    size_t count = needs->count;
    needs->count = 0;
    for (size_t i = 0; i < count && find_project(assets); i++) {
        if (!is_met(assets, &needs->items[i])) {
            needs->items[needs->count++] = needs->items[i];
        }
    }
}
