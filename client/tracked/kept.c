#include "client/tracked/kept.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "common/base/number.h"

#define NUMBER_DIGITS 8 // at the start of a copy's name
#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

typedef struct listing {
    scn_arena *arena;
    scn_strs *paths;
} listing;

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

void scn_kept_list(const char *folder, scn_arena *arena, scn_strs *copies) {
    scn_folder_walk(folder, visit_copy, &(listing){arena, copies}, NULL);
}

static const struct kept_rule {
    const char *label;
    size_t most;
    uint64_t most_bytes;
    int64_t days;
} rules[] = {
    [SCN_COPY_SAVE] = {"-save", 20, (uint64_t)256 << 20, 14},
    [SCN_COPY_DISCARDED] = {"-discarded", 50, (uint64_t)1 << 30, 90},
    [SCN_COPY_DISPLACED] = {"-displaced", 50, (uint64_t)1 << 30, 90},
    [SCN_COPY_LOST_SCENE] = {"-before-restore", 50, (uint64_t)1 << 30, 90},
    [SCN_COPY_DIFF] = {"-unsent", 1000, (uint64_t)1 << 30, 90},
};

// The copy that was just made is not among these, so the newest of each kind always stays.
static void remove_old_copies(const scn_strs *copies, const struct kept_rule *rule,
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

static char *path_of_copy(const char *folder, const char *file, scn_copy_kind kind,
                          unsigned long long number) {
    const char *extension = kind == SCN_COPY_DIFF ? ".yaml" : strrchr(scn_filepath_name(file), '.');
    scn_buf name = {0};
    scn_buf_format(&name, "%0*llu%s%s", NUMBER_DIGITS, number, rules[kind].label,
                   extension ? extension : "");
    char *path = scn_filepath_join(folder, name.ptr);
    scn_buf_free(&name);
    return path;
}

char *scn_kept_add(const char *folder, const char *file, scn_copy_kind kind, scn_str content,
                   scn_error *error) {
    scn_arena arena = {0};
    scn_strs copies = {0};
    scn_kept_list(folder, &arena, &copies);
    unsigned long long number = copies.count ? number_of(copies.items[copies.count - 1].ptr) : 0;
    // Work that is refused at every sync must not push the other copies out.
    char *path = path_of_copy(folder, file, kind, number);
    if (copies.count && scn_file_holds(path, content)) {
        copies.count--;
    } else {
        free(path);
        path = path_of_copy(folder, file, kind, number + 1);
    }
    if (scn_folder_make(folder, error) && scn_file_write(path, content, error)) {
        remove_old_copies(&copies, &rules[kind], content.len);
    } else {
        free(path);
        path = NULL;
    }
    free(copies.items);
    scn_arena_free(&arena);
    return path;
}
