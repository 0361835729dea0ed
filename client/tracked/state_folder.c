#include "client/tracked/state_folder.h"

#include "client/platform/file.h"
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/tracked/work_tree.h"

#define IN_GIT_FOLDER "scenesync"
#define POINTER_FILE "elsewhere" // two lines: the root, and its state folder
#define IGNORE_FILE ".gitignore"
#define MOST_POINTER_BYTES 65536

// Owns its strings, which are absolute.
typedef struct folders {
    char *root;
    char *visible;
    char *hidden; // NULL outside git
    char *pointer;
} folders;

// Where the folder's likeness is in .git; NULL outside git.
static char *mirror_of(const char *folder) {
    char *git_folder;
    char *within;
    if (!scn_work_tree_locate(folder, &git_folder, &within)) {
        return NULL;
    }
    char *top = scn_filepath_join(git_folder, IN_GIT_FOLDER);
    char *mirror = within[0] ? scn_filepath_join(top, within) : scn_strdup(top);
    free(top);
    free(within);
    free(git_folder);
    return mirror;
}

static folders folders_of(const char *root) {
    folders f = {.root = scn_filepath_resolve(root, NULL)};
    f.root = f.root ? f.root : scn_strdup(root);
    f.visible = scn_filepath_join(f.root, SCN_STATE_FOLDER);
    f.pointer = scn_filepath_join(f.visible, POINTER_FILE);
    char *mirror = mirror_of(f.root);
    f.hidden = mirror ? scn_filepath_join(mirror, SCN_STATE_FOLDER) : NULL;
    free(mirror);
    return f;
}

static void free_folders(folders *f) {
    free(f->root);
    free(f->visible);
    free(f->hidden);
    free(f->pointer);
}

static const char *home_of(const folders *f) {
    return f->hidden ? f->hidden : f->visible;
}

static bool make_visible(const folders *f, scn_error *error) {
    char *ignore = scn_filepath_join(f->visible, IGNORE_FILE);
    bool made = scn_folder_make(f->visible, error) &&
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

static bool has_state(const char *folder) {
    size_t count = 0;
    return scn_folder_walk(folder, count_folder, &count, NULL) && count > 0;
}

typedef struct transfer {
    const char *to;
    bool copies;
} transfer;

// What is there already is newer, and stays. Each folder arrives whole or not at all.
static bool transfer_entry(void *user, const char *path, const char *name, bool is_folder) {
    const transfer *job = user;
    char *target = scn_filepath_join(job->to, name);
    if (is_folder && scn_folder_make(job->to, NULL)) {
        if (job->copies) {
            scn_folder_copy(path, target, NULL);
        } else {
            scn_folder_move(path, target, NULL);
        }
    }
    free(target);
    return false;
}

// A pointer may have come with a checkout, so it is followed only to a folder such as we make.
static bool is_hidden_state(scn_str path) {
    return scn_str_ends(path, SCN_STATE_FOLDER) &&
           (scn_str_contains(path, SCN_STR("/" IN_GIT_FOLDER "/")) ||
            scn_str_contains(path, SCN_STR("\\" IN_GIT_FOLDER "\\")));
}

static void follow_pointer(const folders *f, scn_buf *pointer) {
    char *line_break = pointer->len ? strchr(pointer->ptr, '\n') : NULL;
    if (!line_break || has_state(home_of(f))) {
        return;
    }
    char *old_root = scn_str_dup((scn_str){pointer->ptr, (size_t)(line_break - pointer->ptr)});
    char *old_state = scn_str_dup((scn_str){line_break + 1, strcspn(line_break + 1, "\r\n")});
    if (is_hidden_state(scn_str_of(old_state))) {
        transfer job = {home_of(f), .copies = scn_file_exists(old_root)};
        scn_folder_walk(old_state, transfer_entry, &job, NULL);
    }
    free(old_root);
    free(old_state);
}

// The pointer is only a convenience, so a folder that cannot be written does without.
static void settle(const folders *f) {
    scn_buf pointer = {0};
    scn_file_read(f->pointer, MOST_POINTER_BYTES, &pointer, NULL);
    if (f->hidden) {
        scn_folder_walk(f->visible, transfer_entry, &(transfer){.to = f->hidden}, NULL);
    }
    follow_pointer(f, &pointer);
    scn_buf wanted = {0};
    if (f->hidden && scn_file_exists(f->hidden) && scn_file_exists(f->root)) {
        scn_buf_format(&wanted, "%s\n%s\n", f->root, f->hidden);
    }
    if (wanted.len && !scn_str_equal(scn_buf_str(&wanted), scn_buf_str(&pointer)) &&
        make_visible(f, NULL)) {
        scn_file_write(f->pointer, scn_buf_str(&wanted), NULL);
    } else if (!f->hidden && pointer.len && has_state(f->visible)) {
        scn_file_remove(f->pointer, NULL);
    }
    scn_buf_free(&wanted);
    scn_buf_free(&pointer);
}

char *scn_state_folder_find(const char *root) {
    folders f = folders_of(root);
    char *found = NULL;
    if (scn_file_exists(f.visible) || (f.hidden && scn_file_exists(f.hidden))) {
        settle(&f);
        // On Windows a store that is open cannot be moved.
        bool is_left = f.hidden && has_state(f.visible) && !has_state(f.hidden);
        const char *folder = is_left ? f.visible : home_of(&f);
        found = scn_file_exists(folder) ? scn_strdup(folder) : NULL;
    }
    free_folders(&f);
    return found;
}

char *scn_state_folder(const char *root, scn_error *error) {
    char *found = scn_state_folder_find(root);
    if (found) {
        return found;
    }
    folders f = folders_of(root);
    bool made = make_visible(&f, error) && scn_folder_make(home_of(&f), error);
    free_folders(&f);
    return made ? scn_state_folder_find(root) : NULL;
}

void scn_state_folder_prune(const char *root) {
    folders f = folders_of(root);
    if (f.hidden) {
        scn_folder_prune(f.hidden);
    }
    scn_folder_prune(f.visible);
    if (!has_state(f.visible) && !(f.hidden && has_state(f.hidden))) {
        scn_folder_remove(f.visible, NULL);
    }
    free_folders(&f);
}

typedef struct listing {
    const char *folder;
    const char *mirror;
    scn_arena *arena;
    scn_strs *roots;
} listing;

static bool visit_mirror(void *user, const char *path, const char *name, bool is_folder) {
    const listing *found = user;
    if (!is_folder || strcmp(name, SCN_STATE_FOLDER) != 0) {
        return is_folder;
    }
    char *above = scn_filepath_folder(path);
    const char *within = scn_filepath_within(above, found->mirror);
    char *root = within[0] ? scn_filepath_join(found->folder, within) : scn_strdup(found->folder);
    SCN_PUSH(*found->roots, scn_str_copy(found->arena, scn_str_of(root)));
    free(root);
    free(above);
    return false;
}

void scn_state_folder_list_hidden(const char *folder, scn_arena *arena, scn_strs *roots) {
    char *mirror = mirror_of(folder);
    if (mirror) {
        scn_folder_walk(mirror, visit_mirror, &(listing){folder, mirror, arena, roots}, NULL);
    }
    free(mirror);
}
