#include "client/tracked/project_folder.h"

#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/project/files.h"
#include "client/project/parking.h"
#include "client/tracked/state_folder.h"
#include "protocol/branch_names.h"

// By its name, so that a scenesync.yaml that names another project never finds this one's scenes.
static char *state_of(scn_str project, const char *shared) {
    scn_buf name = {0};
    scn_buf_format(&name, "project-%.*s", SCN_FMT(project));
    char *state = scn_filepath_join(shared, name.ptr);
    scn_buf_free(&name);
    return state;
}

static bool open_store(scn_project_folder *folder, bool make, scn_error *error) {
    const char *root = folder->root;
    char *shared = make ? scn_state_folder(root, error) : scn_state_folder_find(root);
    if (!shared) {
        return !make;
    }
    folder->state = state_of(folder->config.project, shared);
    free(shared);
    char *store = scn_filepath_join(folder->state, "project.db");
    bool ok = !make || scn_folder_make(folder->state, error);
    if (ok && (make || scn_file_exists(store))) {
        folder->store = scn_local_open(store, NULL, error);
        ok = folder->store != NULL;
    }
    free(store);
    return ok;
}

// NULL on failure.
static char *read_branch(const scn_project_folder *folder, scn_error *error) {
    if (!folder->store) {
        return scn_strdup(SCN_MAIN_BRANCH);
    }
    char *branch =
        scn_local_begin(folder->store, error) ? scn_parking_current_branch(folder->store) : NULL;
    if (branch && !scn_local_commit(folder->store, error)) {
        free(branch);
        return NULL;
    }
    return branch;
}

bool scn_project_folder_open(scn_project_folder *folder, const char *root, bool make,
                             scn_error *error) {
    *folder = (scn_project_folder){.root = scn_strdup(root)};
    if (!scn_project_config_load(&folder->config, root, error) ||
        !open_store(folder, make, error) || !(folder->branch = read_branch(folder, error))) {
        return false;
    }
    scn_branch_name name = {folder->config.project, scn_str_of(folder->branch)};
    folder->project = scn_str_dup(scn_join_branch_name(&folder->config.arena, name));
    return true;
}

bool scn_project_folder_retire(const char *root, scn_str project, scn_error *error) {
    char *shared = scn_state_folder_find(root);
    char *state = shared ? state_of(project, shared) : NULL;
    scn_buf retired = {0};
    for (int number = 1; state && (number == 1 || scn_file_exists(retired.ptr)); number++) {
        retired.len = 0;
        scn_buf_format(&retired, "%s@%d", state, number);
    }
    bool ok = !state || !scn_file_exists(state) || scn_folder_move(state, retired.ptr, error);
    scn_buf_free(&retired);
    free(state);
    free(shared);
    return ok;
}

bool scn_project_folder_has_switched(const scn_project_folder *folder) {
    char *branch = read_branch(folder, NULL);
    bool has_switched = branch && strcmp(branch, folder->branch) != 0;
    free(branch);
    return has_switched;
}

void scn_project_folder_close(scn_project_folder *folder) {
    free(folder->branch);
    free(folder->project);
    scn_local_close(folder->store);
    scn_project_config_free(&folder->config);
    free(folder->state);
    free(folder->root);
    *folder = (scn_project_folder){0};
}

static const char *in_state(const scn_project_folder *folder, scn_str path, scn_arena *arena) {
    char *file = scn_project_file(folder->state, path);
    const char *copy = scn_str_copy(arena, scn_str_of(file)).ptr;
    free(file);
    return copy;
}

scn_tracked_place scn_project_place(const scn_project_folder *folder, int64_t key, const char *file,
                                    scn_arena *arena) {
    return (scn_tracked_place){
        folder->store, key, file, in_state(folder, SCN_STR("lock"), arena),
        in_state(folder, scn_str_format(arena, "kept/%lld", (long long)key), arena)};
}

char *scn_project_aside_file(const scn_project_folder *folder, int64_t key) {
    scn_buf path = {0};
    scn_buf_format(&path, "aside/%lld.yaml", (long long)key);
    char *file = scn_project_file(folder->state, scn_buf_str(&path));
    scn_buf_free(&path);
    return file;
}

bool scn_project_locate(const char *file, scn_project_folder *folder, int64_t *key,
                        scn_error *error) {
    *folder = (scn_project_folder){0};
    *key = 0;
    char *root = scn_project_find_root(file);
    char *path = root ? scn_project_path_of(root, file) : NULL;
    bool ok = !path ||
              (scn_project_folder_open(folder, root, false, error) &&
               (!folder->store || scn_roster_look_up(folder->store, scn_str_of(path), key, error)));
    free(path);
    free(root);
    return ok;
}
