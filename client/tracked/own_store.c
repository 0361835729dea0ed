#include "client/tracked/own_store.h"

#include "client/assets/project_file.h"
#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "common/base/table.h"
#include "common/schema/schema.h"

#define STORE_FILE "store.db"
#define PROJECT_FOLDER "project" // in a state folder; it holds a whole project's store

// The file in its resolved folder: a file that is a link is tracked under its own name.
static char *absolute_name(const char *file) {
    char *folder = scn_filepath_folder(file);
    char *resolved = scn_filepath_resolve(folder, NULL);
    char *name = scn_filepath_join(resolved ? resolved : folder, scn_filepath_name(file));
    free(resolved);
    free(folder);
    return name;
}

// An engine with no project file that we know keeps its assets in a folder of that name.
static char *above_assets(const char *folder) {
    char *at = scn_strdup(folder);
    while (at) {
        const char *name = scn_filepath_name(at);
        bool found = strcmp(name, "Assets") == 0 || strcmp(name, "assets") == 0;
        char *above = scn_filepath_above(at);
        free(at);
        if (found) {
            return above;
        }
        at = above;
    }
    return NULL;
}

static char *root_for(const char *absolute) {
    char *folder = scn_filepath_folder(absolute);
    scn_schema *hazel = scn_schema_builtin("hazel");
    scn_engine_project project = {0};
    char *root = NULL;
    if (scn_engine_project_find(folder, &hazel->habits, &project, NULL)) {
        char *assets = scn_filepath_resolve(project.asset_folder, NULL);
        root = assets && scn_filepath_within(folder, assets) ? scn_strdup(project.root) : NULL;
        free(assets);
    } else {
        root = above_assets(folder);
    }
    free(project.root);
    free(project.asset_folder);
    scn_schema_release(hazel);
    root = root ? root : scn_strdup(folder);
    free(folder);
    return root;
}

static char *shown_path(const char *folder, const char *name) {
    char *path = scn_filepath_join(folder, name);
    char *shown = scn_filepath_display(path);
    free(path);
    return shown;
}

static void fill(scn_own_store *location, const char *file, const char *root, const char *own) {
    *location = (scn_own_store){.file = scn_strdup(file),
                                .root = scn_strdup(root),
                                .store = shown_path(own, STORE_FILE),
                                .lock = shown_path(own, "lock"),
                                .kept = shown_path(own, "kept")};
}

static bool has_store(const char *own) {
    char *store = scn_filepath_join(own, STORE_FILE);
    bool has = scn_file_exists(store);
    free(store);
    return has;
}

// The file's own folder in the state of `root`, which may not exist; NULL when the root has none.
static char *own_folder(char *state, const char *root, const char *absolute) {
    char *own = state ? scn_filepath_join(state, scn_filepath_within(absolute, root)) : NULL;
    free(state);
    return own;
}

// A store that cannot be moved, as when it is open on Windows, is used where it is.
static void fill_or_move(scn_own_store *location, const char *file, const char *absolute,
                         const char *root, const char *own) {
    char *home = root_for(absolute);
    char *moved = NULL;
    if (strlen(home) < strlen(root)) {
        moved = own_folder(scn_state_folder(home, NULL), home, absolute);
    }
    char *above = moved ? scn_filepath_folder(moved) : NULL;
    if (moved && scn_folder_make(above, NULL) && scn_folder_move(own, moved, NULL)) {
        scn_state_folder_prune(root);
        fill(location, file, home, moved);
    } else {
        fill(location, file, root, own);
    }
    free(above);
    free(moved);
    free(home);
}

static bool find_named(const char *file, scn_own_store *location) {
    char *absolute = absolute_name(file);
    char *root = scn_filepath_folder(absolute);
    *location = (scn_own_store){0};
    while (root && !location->store) {
        char *own = own_folder(scn_state_folder_find(root), root, absolute);
        if (own && has_store(own) &&
            strcmp(scn_filepath_within(absolute, root), PROJECT_FOLDER) != 0) {
            fill_or_move(location, file, absolute, root, own);
        }
        free(own);
        char *above = scn_filepath_above(root);
        free(root);
        root = above;
    }
    free(root);
    free(absolute);
    return location->store != NULL;
}

bool scn_own_store_find(const char *file, scn_own_store *location) {
    if (find_named(file, location)) {
        return true;
    }
    char *absolute = absolute_name(file);
    char *target = scn_filepath_resolve(file, NULL);
    bool found = target && strcmp(target, absolute) != 0 && find_named(target, location);
    free(target);
    free(absolute);
    return found;
}

bool scn_own_store_make(const char *file, scn_own_store *location, scn_error *error) {
    char *folder = scn_filepath_folder(file);
    bool made = scn_folder_make(folder, error);
    char *absolute = absolute_name(file);
    char *root = root_for(absolute);
    char *own = made ? own_folder(scn_state_folder(root, error), root, absolute) : NULL;
    made = own && scn_folder_make(own, error);
    if (made) {
        fill(location, file, root, own);
    }
    free(own);
    free(root);
    free(absolute);
    free(folder);
    return made;
}

bool scn_own_store_remove(const scn_own_store *location, scn_error *error) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    bool removed = true;
    for (size_t i = 0; removed && i < SCN_COUNT(endings); i++) {
        scn_buf path = {0};
        scn_buf_format(&path, "%s%s", location->store, endings[i]);
        removed = scn_file_remove(path.ptr, error);
        scn_buf_free(&path);
    }
    removed = removed && scn_file_remove(location->lock, error);
    scn_state_folder_prune(location->root);
    return removed;
}

void scn_own_store_free(scn_own_store *location) {
    free(location->file);
    free(location->root);
    free(location->store);
    free(location->lock);
    free(location->kept);
    *location = (scn_own_store){0};
}

// One folder that is searched: `shown` is how the user would name `real`.
typedef struct search {
    const char *shown;
    const char *real;
    scn_strs roots;
    scn_strs links;
    const char *root; // these two while a state folder is walked
    const char *state;
    scn_table *seen; // the folders and files that have been met, by their real paths
    scn_arena *arena;
    scn_strs *files;
} search;

static scn_str keep(const search *s, char *text) {
    scn_str kept = scn_str_copy(s->arena, scn_str_of(text));
    free(text);
    return kept;
}

// Leaves out a leading "./".
static scn_str show(const search *s, const char *within) {
    return keep(s, strcmp(s->shown, ".") == 0 ? scn_strdup(within)
                                              : scn_filepath_join(s->shown, within));
}

static bool visit_state(void *user, const char *path, const char *name, bool is_folder) {
    (void)name;
    search *s = user;
    const char *from_root = scn_filepath_within(path, s->state);
    if (!is_folder || !has_store(path)) {
        return is_folder;
    }
    scn_str file = keep(s, scn_filepath_join(s->root, from_root));
    const char *within = scn_filepath_within(file.ptr, s->real);
    if (within && strcmp(from_root, PROJECT_FOLDER) != 0 &&
        !scn_table_put(s->seen, file, s->seen)) {
        SCN_PUSH(*s->files, show(s, within));
    }
    return false;
}

static bool visit_tree(void *user, const char *path, const char *name, bool is_folder) {
    search *s = user;
    if (strcmp(name, SCN_STATE_FOLDER) == 0) {
        SCN_PUSH(s->roots, keep(s, scn_filepath_folder(path)));
    } else if (strcmp(name, ".git") == 0) {
        scn_state_folder_list_hidden(keep(s, scn_filepath_folder(path)).ptr, s->arena, &s->roots);
    }
    return is_folder && name[0] != '.';
}

static bool visit_link(void *user, const char *path, const char *name, bool is_folder) {
    search *s = user;
    if (is_folder && name[0] != '.') {
        SCN_PUSH(s->links, show(s, scn_filepath_within(path, s->real)));
    }
    return false;
}

// A link to a folder above or within one that is searched would only lead back.
static bool is_searched(const scn_strs *searched, const char *real) {
    for (size_t i = 0; i < searched->count; i++) {
        if (scn_filepath_within(real, searched->items[i].ptr) ||
            scn_filepath_within(searched->items[i].ptr, real)) {
            return true;
        }
    }
    return false;
}

static bool search_folder(search s, scn_strs *searched, scn_error *error) {
    char *resolved = scn_filepath_resolve(s.shown, error);
    if (!resolved) {
        return false;
    }
    s.real = keep(&s, resolved).ptr;
    if (is_searched(searched, s.real)) {
        return true;
    }
    SCN_PUSH(*searched, scn_str_of(s.real));
    for (char *above = scn_filepath_above(s.real); above;) {
        SCN_PUSH(s.roots, keep(&s, above));
        above = scn_filepath_above(s.roots.items[s.roots.count - 1].ptr);
    }
    scn_state_folder_list_hidden(s.real, s.arena, &s.roots);
    bool walked = scn_folder_walk_with_links(s.real, visit_tree, visit_link, &s, error);
    for (size_t i = 0; i < s.roots.count; i++) {
        s.root = s.roots.items[i].ptr;
        char *state = scn_state_folder_find(s.root);
        if (state) {
            s.state = state;
            scn_folder_walk(state, visit_state, &s, NULL);
        }
        free(state);
    }
    for (size_t i = 0; i < s.links.count; i++) {
        search_folder(
            (search){s.links.items[i].ptr, .seen = s.seen, .arena = s.arena, .files = s.files},
            searched, NULL);
    }
    free(s.roots.items);
    free(s.links.items);
    return walked;
}

static int compare_names(const void *a, const void *b) {
    return scn_str_compare(*(const scn_str *)a, *(const scn_str *)b);
}

bool scn_own_store_list_files(const char *folder, scn_arena *arena, scn_strs *files,
                              scn_error *error) {
    scn_table seen = {0};
    scn_strs searched = {0};
    size_t before = files->count;
    bool listed = search_folder((search){folder, .seen = &seen, .arena = arena, .files = files},
                                &searched, error);
    if (files->count > before) {
        qsort(files->items + before, files->count - before, sizeof *files->items, compare_names);
    }
    free(searched.items);
    scn_table_free(&seen);
    return listed;
}
