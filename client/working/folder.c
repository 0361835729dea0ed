#include "client/working/folder.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "common/base/number.h"

#define SHARED_FOLDER ".scenesync"
#define STORE_FILE "store.db"
#define NUMBER_DIGITS 8 // at the start of a kept copy's name
#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

// Leaves out a leading "./", since these paths are shown.
static char *join(const char *folder, const char *name) {
    return strcmp(folder, ".") == 0 ? scn_strdup(name) : scn_filepath_join(folder, name);
}

static scn_working_paths paths_beside(const char *file) {
    char *folder = scn_filepath_folder(file);
    scn_working_paths paths = {.file = scn_strdup(file), .shared = join(folder, SHARED_FOLDER)};
    paths.own = join(paths.shared, scn_filepath_name(file));
    paths.store = join(paths.own, STORE_FILE);
    paths.lock = join(paths.own, "lock");
    paths.kept = join(paths.own, "kept");
    free(folder);
    return paths;
}

scn_working_paths scn_working_paths_of(const char *file) {
    scn_working_paths paths = paths_beside(file);
    char *target = scn_file_exists(paths.store) ? NULL : scn_filepath_resolve(file, NULL);
    if (!target) {
        return paths;
    }
    scn_working_paths linked = paths_beside(target);
    free(target);
    bool use_linked = scn_file_exists(linked.store);
    scn_working_paths_free(use_linked ? &paths : &linked);
    return use_linked ? linked : paths;
}

void scn_working_paths_free(scn_working_paths *paths) {
    free(paths->file);
    free(paths->shared);
    free(paths->own);
    free(paths->store);
    free(paths->lock);
    free(paths->kept);
    *paths = (scn_working_paths){0};
}

bool scn_working_folder_make(const scn_working_paths *paths, scn_error *error) {
    char *ignore = join(paths->shared, ".gitignore");
    bool made = scn_folder_make(paths->own, error) &&
                (scn_file_exists(ignore) || scn_file_write(ignore, SCN_STR("*\n"), error));
    free(ignore);
    return made;
}

static bool count_folder(void *user, const char *path, const char *name, bool is_folder) {
    (void)path;
    (void)name;
    *(size_t *)user += is_folder;
    return false;
}

static bool remove_if_unused(const char *folder, scn_error *error) {
    size_t folders = 0;
    return scn_folder_walk(folder, count_folder, &folders, error) &&
           (folders > 0 || scn_folder_remove(folder, error));
}

bool scn_working_folder_remove(const scn_working_paths *paths, scn_error *error) {
    static const char *const files[] = {STORE_FILE, STORE_FILE "-wal", STORE_FILE "-shm", "lock"};
    bool removed = true;
    for (size_t i = 0; removed && i < SCN_COUNT(files); i++) {
        char *path = join(paths->own, files[i]);
        removed = scn_file_remove(path, error);
        free(path);
    }
    return removed && remove_if_unused(paths->own, error) && remove_if_unused(paths->shared, error);
}

typedef struct listing {
    scn_arena *arena;
    scn_strs *paths;
} listing;

static bool visit_project(void *user, const char *path, const char *name, bool is_folder) {
    if (!is_folder) {
        return false;
    }
    char *above = scn_filepath_folder(path);
    bool is_own_folder = strcmp(scn_filepath_name(above), SHARED_FOLDER) == 0;
    char *store = join(path, STORE_FILE);
    if (is_own_folder && scn_file_exists(store)) {
        const listing *found = user;
        char *folder = scn_filepath_folder(above);
        char *file = join(folder, name);
        size_t here = file[0] == '.' && (file[1] == '/' || file[1] == '\\') ? 2 : 0;
        SCN_PUSH(*found->paths, scn_str_copy(found->arena, scn_str_of(file + here)));
        free(file);
        free(folder);
    }
    free(store);
    free(above);
    return !is_own_folder && (name[0] != '.' || strcmp(name, SHARED_FOLDER) == 0);
}

bool scn_working_find_files(const char *folder, scn_arena *arena, scn_strs *files,
                            scn_error *error) {
    return scn_folder_walk(folder, visit_project, &(listing){arena, files}, error);
}

// 0 for a file that is not one of our copies.
static uint64_t number_of(const char *path) {
    scn_str name = scn_str_of(scn_filepath_name(path));
    uint64_t number = 0;
    bool ours = name.len > NUMBER_DIGITS && name.ptr[NUMBER_DIGITS] == '-' &&
                scn_parse_u64(scn_str_slice(name, 0, NUMBER_DIGITS), &number);
    return ours ? number : 0;
}

static bool visit_copy(void *user, const char *path, const char *name, bool is_folder) {
    const listing *found = user;
    if (!is_folder && number_of(name)) {
        SCN_PUSH(*found->paths, scn_str_copy(found->arena, scn_str_of(path)));
    }
    return false;
}

void scn_kept_copies(const scn_working_paths *paths, scn_arena *arena, scn_strs *copies) {
    scn_folder_walk(paths->kept, visit_copy, &(listing){arena, copies}, NULL);
}

static const struct kept_rule {
    const char *label;
    size_t most;
    uint64_t most_bytes;
    int64_t days;
} rules[] = {
    [SCN_KEPT_SAVE] = {"-save", 20, (uint64_t)256 << 20, 14},
    [SCN_KEPT_DISCARDED] = {"-discarded", 50, (uint64_t)1 << 30, 90},
    [SCN_KEPT_DISPLACED] = {"-displaced", 50, (uint64_t)1 << 30, 90},
    [SCN_KEPT_LOST_SCENE] = {"-before-restore", 50, (uint64_t)1 << 30, 90},
    [SCN_KEPT_DIFF] = {"-unsent", 1000, (uint64_t)1 << 30, 90},
};

// The copy that was just made is not among these, so the newest of each kind always stays.
static void let_old_copies_go(const scn_strs *copies, const struct kept_rule *rule,
                              uint64_t bytes) {
    int64_t oldest_ms = scn_clock_ms() - rule->days * DAY_MS;
    size_t count = 1;
    for (size_t i = copies->count; i--;) {
        const char *path = copies->items[i].ptr;
        scn_file_info info;
        if (!scn_str_starts(scn_str_of(scn_filepath_name(path) + NUMBER_DIGITS), rule->label) ||
            !scn_file_stat(path, &info, NULL)) {
            continue;
        }
        bytes += info.size;
        if (++count > rule->most || bytes > rule->most_bytes ||
            info.modified_ns / 1000000 < oldest_ms) {
            scn_file_remove(path, NULL);
        }
    }
}

static char *path_of_copy(const scn_working_paths *paths, scn_kept_kind kind,
                          unsigned long long number) {
    const char *extension =
        kind == SCN_KEPT_DIFF ? ".yaml" : strrchr(scn_filepath_name(paths->file), '.');
    scn_buf name = {0};
    scn_buf_format(&name, "%0*llu%s%s", NUMBER_DIGITS, number, rules[kind].label,
                   extension ? extension : "");
    char *path = join(paths->kept, name.ptr);
    scn_buf_free(&name);
    return path;
}

char *scn_keep_copy(const scn_working_paths *paths, scn_kept_kind kind, scn_str content,
                    scn_error *error) {
    scn_arena arena = {0};
    scn_strs copies = {0};
    scn_kept_copies(paths, &arena, &copies);
    unsigned long long number = copies.count ? number_of(copies.items[copies.count - 1].ptr) : 0;
    // Work that is refused at every sync must not push the other copies out.
    char *path = path_of_copy(paths, kind, number);
    if (copies.count && scn_file_holds(path, content)) {
        copies.count--;
    } else {
        free(path);
        path = path_of_copy(paths, kind, number + 1);
    }
    if (scn_folder_make(paths->kept, error) && scn_file_write(path, content, error)) {
        let_old_copies_go(&copies, &rules[kind], content.len);
    } else {
        free(path);
        path = NULL;
    }
    free(copies.items);
    scn_arena_free(&arena);
    return path;
}
