#include "client/platform/folder.h"

#include "client/platform/file.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"

#include <sys/stat.h>

bool scn_folder_make(const char *path, scn_error *error) {
    scn_file_info info;
    if (scn_file_stat(path, &info, NULL)) {
        return info.is_folder || scn_fs_fail(error, UV_ENOTDIR, "make the folder", path);
    }
    char *above = scn_filepath_folder(path);
    bool has_parent = strcmp(above, path) == 0 || scn_folder_make(above, error);
    free(above);
    if (!has_parent) {
        return false;
    }
    uv_fs_t request;
    int status = scn_fs_done(&request, uv_fs_mkdir(NULL, &request, path, 0777, NULL));
    if (status == 0 || status == UV_EEXIST) {
        status = scn_fs_sync_entry(path);
    }
    return status == 0 || scn_fs_fail(error, status, "make the folder", path);
}

static bool is_true_folder(const char *path) {
    uv_fs_t request;
    return scn_fs_done(&request, uv_fs_lstat(NULL, &request, path, NULL)) == 0 &&
           (request.statbuf.st_mode & S_IFMT) == S_IFDIR;
}

typedef struct folder_entry {
    char *name;
    uv_dirent_type_t type;
} folder_entry;

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const folder_entry *)a)->name, ((const folder_entry *)b)->name);
}

static bool leads_to_folder(const char *path) {
    scn_file_info info;
    return scn_file_stat(path, &info, NULL) && info.is_folder;
}

bool scn_folder_walk(const char *path, scn_folder_visit *visit, void *user, scn_error *error) {
    return scn_folder_walk_with_links(path, visit, NULL, user, error);
}

bool scn_folder_walk_with_links(const char *path, scn_folder_visit *visit,
                                scn_folder_visit *visit_link, void *user, scn_error *error) {
    uv_fs_t request;
    SCN_VECTOR(folder_entry) entries = {0};
    int status = uv_fs_scandir(NULL, &request, path, 0, NULL);
    for (uv_dirent_t found; status > 0 && uv_fs_scandir_next(&request, &found) == 0;) {
        SCN_PUSH(entries, (folder_entry){scn_strdup(found.name), found.type});
    }
    uv_fs_req_cleanup(&request);
    if (entries.count > 0) {
        qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    }
    for (size_t i = 0; i < entries.count; i++) {
        const folder_entry *entry = &entries.items[i];
        char *below = scn_filepath_join(path, entry->name);
        // Some disks give no type, and Windows calls a folder that OneDrive manages a link.
        bool is_folder = entry->type == UV_DIRENT_DIR ||
                         (entry->type != UV_DIRENT_FILE && is_true_folder(below));
        if (visit_link && !is_folder && entry->type != UV_DIRENT_FILE && leads_to_folder(below)) {
            visit_link(user, below, entry->name, true);
        } else if (visit(user, below, entry->name, is_folder) && is_folder) {
            scn_folder_walk_with_links(below, visit, visit_link, user, NULL);
        }
        free(below);
        free(entry->name);
    }
    free(entries.items);
    return status >= 0 || scn_fs_fail(error, status, "list", path);
}

// What cannot be removed shows when its folder cannot.
static bool remove_entry(void *user, const char *path, const char *name, bool is_folder) {
    (void)user;
    (void)name;
    (void)is_folder;
    scn_folder_remove(path, NULL);
    return false;
}

bool scn_folder_remove(const char *path, scn_error *error) {
    if (!is_true_folder(path)) {
        return scn_file_remove(path, error);
    }
    if (!scn_folder_walk(path, remove_entry, NULL, error)) {
        return false;
    }
    uv_fs_t request;
    int status = scn_fs_done(&request, uv_fs_rmdir(NULL, &request, path, NULL));
    return status == 0 || scn_fs_fail(error, status, "remove", path);
}

static bool prune_entry(void *user, const char *path, const char *name, bool is_folder) {
    (void)user;
    (void)name;
    if (is_folder) {
        scn_folder_prune(path);
    }
    return false;
}

void scn_folder_prune(const char *path) {
    uv_fs_t request;
    if (scn_folder_walk(path, prune_entry, NULL, NULL)) {
        scn_fs_done(&request, uv_fs_rmdir(NULL, &request, path, NULL));
    }
}

typedef struct copying {
    const char *from;
    const char *to;
    scn_error failure;
} copying;

static bool copy_entry(void *user, const char *path, const char *name, bool is_folder) {
    (void)name;
    copying *job = user;
    char *target = scn_filepath_join(job->to, scn_filepath_within(path, job->from));
    scn_buf bytes = {0};
    bool copied = !job->failure.status &&
                  (is_folder ? scn_folder_make(target, &job->failure)
                             : scn_file_read(path, SIZE_MAX / 2, &bytes, &job->failure) &&
                                   scn_file_write(target, scn_buf_str(&bytes), &job->failure));
    scn_buf_free(&bytes);
    free(target);
    return copied;
}

bool scn_folder_copy(const char *from, const char *to, scn_error *error) {
    if (scn_file_exists(to)) {
        return scn_fs_fail(error, UV_EEXIST, "write", to);
    }
    scn_buf partial = {0};
    scn_buf_format(&partial, "%s.partial", to);
    copying job = {.from = from, .to = partial.ptr};
    bool copied = scn_folder_remove(job.to, &job.failure) &&
                  scn_folder_make(job.to, &job.failure) &&
                  scn_folder_walk(from, copy_entry, &job, &job.failure) && !job.failure.status &&
                  scn_file_rename(job.to, to, &job.failure);
    scn_folder_remove(job.to, NULL);
    scn_buf_free(&partial);
    return copied || scn_fail(error, job.failure.status, "%s", job.failure.message);
}

bool scn_folder_move(const char *from, const char *to, scn_error *error) {
    uv_fs_t request;
    int status = scn_file_exists(to)
                     ? UV_EEXIST
                     : scn_fs_done(&request, uv_fs_rename(NULL, &request, from, to, NULL));
    if (status == UV_EXDEV) {
        return scn_folder_copy(from, to, error) && scn_folder_remove(from, error);
    }
    status = status == 0 ? scn_fs_sync_entry(to) : status;
    return status == 0 || scn_fs_fail(error, status, "write", to);
}
