// The part of client/platform/file.h that writes.
#include "client/platform/file.h"

#include "client/platform/folder.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

enum {
    USUAL_MODE = 0666,
    PRIVATE_MODE = 0600,
    WRITE_BITS = 0222,
};

// A temporary file may be half written. A displaced file is whole: what the target held, or a
// finished temporary file.
#define TEMPORARY_SUFFIX ".tmp"
#define DISPLACED_SUFFIX ".old"

static char *new_name_beside(const char *target, const char *prefix, const char *suffix) {
    uint64_t unique;
    randombytes_buf(&unique, sizeof unique);
    scn_buf path = {0};
    scn_buf_add_bytes(&path, target, (size_t)(scn_filepath_name(target) - target));
    scn_buf_format(&path, "%s%016" PRIx64 "%s", prefix, unique, suffix);
    return path.ptr;
}

typedef struct temporary_prefix {
    char text[32];
} temporary_prefix;

// A hash stands for the target's name, which may be as long as a name can be.
static temporary_prefix prefix_for(const char *target) {
    const char *name = scn_filepath_name(target);
    unsigned char hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)name, strlen(name), NULL, 0);
    char hex[17];
    temporary_prefix prefix;
    (void)snprintf(prefix.text, sizeof prefix.text, ".scenesync-%s-",
                   sodium_bin2hex(hex, sizeof hex, hash, sizeof hex / 2));
    return prefix;
}

static char *new_temporary_name(const char *target, const char *suffix) {
    temporary_prefix prefix = prefix_for(target);
    return new_name_beside(target, prefix.text, suffix);
}

// Renaming would get around the file's own permissions, which a version control system may have
// set.
static bool check_writable(const char *path, const scn_file_info *info, scn_error *error) {
    if (info->is_folder) {
        return scn_fs_fail(error, UV_EISDIR, "write", path);
    }
    uv_fs_t request;
    int status = scn_fs_done(&request, uv_fs_access(NULL, &request, path, W_OK, NULL));
    return ((info->mode & WRITE_BITS) && (status == 0 || status == UV_ENOENT)) ||
           scn_fail(error, SCN_IO,
                    "cannot write %s: it is read-only; make it writable, or check it out", path);
}

// Follow it with scn_atomic_file_end, whatever it returns.
static bool stage(scn_atomic_file *file, const char *path, scn_content content, int mode,
                  scn_error *error) {
    *file = (scn_atomic_file){.path = path};
    scn_file_info info;
    bool exists = scn_file_stat(path, &info, NULL);
    if ((exists && !check_writable(path, &info, error)) || !scn_filepath_check_name(path, error)) {
        return false;
    }
    file->target = scn_filepath_resolve(path, error);
    if (!file->target) {
        return false;
    }
    file->temporary = new_temporary_name(file->target, TEMPORARY_SUFFIX);
    bool like_target = exists && mode != PRIVATE_MODE;
    return scn_atomic_file_stage(file, content, like_target ? (int)info.mode : mode, like_target,
                                 error);
}

static bool write_to_device(const char *path, scn_str content, scn_error *error) {
    uv_fs_t request;
    int flags = UV_FS_O_WRONLY | UV_FS_O_APPEND;
    uv_file file = scn_fs_done(&request, uv_fs_open(NULL, &request, path, flags, 0, NULL));
    int status = file < 0 ? file : scn_fs_write_all(file, content);
    if (file >= 0) {
        scn_fs_done(&request, uv_fs_close(NULL, &request, file, NULL));
    }
    return status == 0 || scn_fs_fail(error, status, "write", path);
}

static bool write_with_mode(const char *path, scn_str content, int mode, scn_error *error) {
    // /dev/stdout may lead to a plain file, which the shell has open and must keep.
    scn_file_info info;
    if (scn_str_is(scn_str_of(path), "/dev/stdout") ||
        (scn_file_stat(path, &info, NULL) && !info.is_file && !info.is_folder)) {
        return write_to_device(path, content, error);
    }
    scn_atomic_file file;
    bool written = stage(&file, path, scn_content_of(&content), mode, error) &&
                   scn_atomic_file_commit(&file, error);
    scn_atomic_file_end(&file);
    return written;
}

bool scn_file_write(const char *path, scn_str content, scn_error *error) {
    return write_with_mode(path, content, USUAL_MODE, error);
}

bool scn_file_write_private(const char *path, scn_str content, scn_error *error) {
    return write_with_mode(path, content, PRIVATE_MODE, error);
}

static bool settle(const scn_atomic_file *file, int status, scn_error *error) {
    if (status == 0) {
        status = scn_fs_sync_entry(file->target);
    }
    return status == 0 || scn_fs_fail(error, status, "write", file->path);
}

bool scn_file_create(const char *path, scn_str content, scn_error *error) {
    if (scn_file_exists(path)) {
        return scn_fs_fail(error, UV_EEXIST, "write", path);
    }
    scn_atomic_file file;
    bool created = stage(&file, path, scn_content_of(&content), USUAL_MODE, error);
    if (created) {
        int status;
        int tries = 0;
        do {
            status = scn_native_rename_new(file.temporary, file.target);
        } while (scn_fs_retry(status, &tries));
        created = settle(&file, status, error);
    }
    scn_atomic_file_end(&file);
    return created;
}

// In this order, a writer is either still there or has left its mark.
static bool holds(const char *path, scn_str expected) {
    return !scn_file_has_writer(path) && scn_file_holds(path, expected);
}

static bool add_piece(void *buffer, scn_str piece) {
    scn_buf_add(buffer, piece);
    return true;
}

static bool holds_content(const char *path, scn_content content) {
    scn_buf bytes = {0};
    bool same =
        content.stream(content.source, add_piece, &bytes) && holds(path, scn_buf_str(&bytes));
    scn_buf_free(&bytes);
    return same;
}

// Puts the temporary file in the target's place, and makes what was there the temporary file.
static int swap(scn_atomic_file *file) {
    char *aside = new_temporary_name(file->target, DISPLACED_SUFFIX);
    int status = scn_native_displace(file->temporary, file->target, aside);
    if (status == 0) {
        free(file->temporary);
        file->temporary = aside;
    } else {
        free(aside);
    }
    return status;
}

static bool was_saved(const scn_atomic_file *file, scn_error *error) {
    return scn_fail(
        error, SCN_CONFLICT,
        "another program saved %s meanwhile, or is saving it, so it was left alone; try again",
        file->path);
}

// The file that was displaced is a save. It goes back; but the editor may by now have saved again,
// into our file. Then that one goes back instead, and the other is kept where it will be seen.
static bool put_save_back(scn_atomic_file *file, scn_content content, scn_error *error) {
    int status;
    int tries = 0;
    do {
        status = swap(file);
    } while (scn_fs_retry(status, &tries));
    if (status == 0 && holds_content(file->temporary, content)) {
        return settle(file, 0, error) && was_saved(file, error);
    }
    if (status == 0) {
        swap(file);
    }
    char *kept = new_name_beside(file->target, "scenesync-save-", ".bak");
    bool renamed = scn_file_rename(file->temporary, kept, NULL);
    scn_fail(error, SCN_IO, "%s was saved while it was being replaced; that save is kept as %s",
             file->path, renamed ? kept : file->temporary);
    free(kept);
    free(file->temporary);
    file->temporary = NULL;
    return false;
}

// No check made beforehand can be the last word, so the old file is kept and checked again once
// nobody can open it by its name.
static bool replace(scn_atomic_file *file, scn_str expected, scn_content content,
                    scn_error *error) {
    int status;
    int tries = 0;
    do {
        if (!holds(file->target, expected)) {
            return was_saved(file, error);
        }
        status = swap(file);
    } while (scn_fs_retry(status, &tries));
    if (status == UV_ENOTSUP) {
        return scn_atomic_file_commit(file, error);
    }
    if (status != 0) {
        return status == UV_ENOENT ? was_saved(file, error) : settle(file, status, error);
    }
    // The second look, after the wait for the disk, sees a writer that was inside open() at the
    // first.
    bool untouched = holds(file->temporary, expected);
    bool settled = untouched && settle(file, 0, error);
    return untouched && holds(file->temporary, expected) ? settled
                                                         : put_save_back(file, content, error);
}

bool scn_file_replace(const char *path, scn_str expected, scn_str content, scn_error *error) {
    return scn_file_replace_with(path, expected, scn_content_of(&content), error);
}

bool scn_file_replace_with(const char *path, scn_str expected, scn_content content,
                           scn_error *error) {
    scn_atomic_file file;
    bool replaced =
        stage(&file, path, content, USUAL_MODE, error) && replace(&file, expected, content, error);
    scn_atomic_file_end(&file);
    return replaced;
}

typedef struct leftovers {
    const char *target;
    temporary_prefix prefix;
    scn_arena *arena;
    scn_strs *displaced;
} leftovers;

static bool visit_leftover(void *user, const char *path, const char *name, bool is_folder) {
    const leftovers *found = user;
    if (is_folder || !scn_str_starts(scn_str_of(name), found->prefix.text)) {
        return false;
    }
    if (scn_str_ends(scn_str_of(name), TEMPORARY_SUFFIX)) {
        scn_file_remove(path, NULL);
    } else if (scn_str_ends(scn_str_of(name), DISPLACED_SUFFIX) &&
               scn_native_rename_new(path, found->target) != 0) {
        SCN_PUSH(*found->displaced, scn_str_copy(found->arena, scn_str_of(path)));
    }
    return false;
}

void scn_file_clear_up(const char *path, scn_arena *arena, scn_strs *displaced) {
    char *target = scn_filepath_resolve(path, NULL);
    if (!target) {
        return;
    }
    char *folder = scn_filepath_folder(target);
    scn_folder_walk(folder, visit_leftover,
                    &(leftovers){target, prefix_for(target), arena, displaced}, NULL);
    free(folder);
    free(target);
}
