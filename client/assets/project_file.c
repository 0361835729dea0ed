#include "client/assets/project_file.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "common/habits/asset_path.h"

#define LARGEST_PROJECT_FILE ((size_t)1 << 20)

typedef struct search {
    const scn_habits *habits;
    const char *start;
    const char *folder;
    char *asset_folder;
    scn_error failure;
} search;

bool scn_lies_within(const char *path, const char *folder) {
    size_t len = strlen(folder);
    return len && strncmp(path, folder, len) == 0 &&
           (strchr("/\\", path[len]) || strchr("/\\", folder[len - 1]));
}

static char *read_asset_folder(const search *s, const char *file, scn_error *error) {
    scn_buf bytes = {0};
    scn_arena arena = {0};
    scn_str source = {0};
    const scn_node *root =
        scn_file_read(file, LARGEST_PROJECT_FILE, &bytes, error)
            ? scn_yaml_parse_copy(&arena, scn_buf_str(&bytes), file, &source, error)
            : NULL;
    const scn_node *named = root ? scn_path_follow(root, s->habits->folder_key) : NULL;
    char *folder = NULL;
    if (named && named->kind == SCN_SCALAR) {
        scn_str text = scn_asset_path_portable(named->text, &arena);
        while (text.len > 1 && scn_str_ends(text, "/")) {
            text.len--;
        }
        const char *spelled = scn_str_copy(&arena, text).ptr;
        folder = !text.len || scn_str_is(text, ".")  ? scn_strdup(s->folder)
                 : scn_filepath_is_absolute(spelled) ? scn_strdup(spelled)
                                                     : scn_filepath_join(s->folder, spelled);
    } else if (root) {
        scn_fail(error, SCN_BAD_INPUT, "%s:1: this names no asset folder; add %s", file,
                 scn_path_text(&arena, s->habits->folder_key).ptr);
    }
    scn_arena_free(&arena);
    scn_buf_free(&bytes);
    return folder;
}

static bool consider(void *user, const char *path, const char *name, bool is_folder) {
    search *s = user;
    scn_str suffix = s->habits->project_suffix;
    scn_str whole = scn_str_of(name);
    if (is_folder || whole.len <= suffix.len ||
        !scn_str_equal(scn_str_slice(whole, whole.len - suffix.len, whole.len), suffix)) {
        return false;
    }
    char *folder = read_asset_folder(s, path, &s->failure);
    if (folder && (!s->asset_folder || (scn_lies_within(s->start, folder) &&
                                        !scn_lies_within(s->start, s->asset_folder)))) {
        free(s->asset_folder);
        s->asset_folder = folder;
    } else {
        free(folder);
    }
    return false;
}

bool scn_engine_project_find(const char *folder, const scn_habits *habits,
                             scn_engine_project *project, scn_error *error) {
    search s = {.habits = habits, .start = folder};
    char *at = scn_strdup(folder);
    for (bool at_top = !habits->project_suffix.len; !at_top && !s.failure.status;) {
        s.folder = at;
        scn_folder_walk(at, consider, &s, NULL);
        if (s.asset_folder) {
            *project = (scn_engine_project){at, s.asset_folder};
            return true;
        }
        char *above = scn_filepath_folder(at);
        at_top = strlen(above) >= strlen(at) || !scn_filepath_is_absolute(above);
        free(at);
        at = above;
    }
    free(at);
    return s.failure.status ? scn_fail(error, SCN_BAD_INPUT, "%s", s.failure.message)
                            : scn_fail(error, SCN_NOT_FOUND, "%s is in no project", folder);
}
