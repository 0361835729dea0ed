// The part of client/platform/file.h that writes.
#include "client/platform/file.h"

#include "client/platform/folder.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

enum {
    LARGEST_WRITE = 1 << 30,
    USUAL_MODE = 0666,
    PRIVATE_MODE = 0600,
    WRITE_BITS = 0222,
};

// A draft may be half written. A displaced file is whole: what the target held, or a finished
// draft.
#define DRAFT_SUFFIX ".tmp"
#define DISPLACED_SUFFIX ".old"

// New content, synced, in a temporary file beside the one that it is to become.
typedef struct file_draft {
    const char *path; // as the caller spelled it
    char *target;     // with links resolved
    char *temporary;
} file_draft;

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

static int write_all(uv_file file, scn_str content) {
    while (content.len > 0) {
        unsigned size = content.len < LARGEST_WRITE ? (unsigned)content.len : LARGEST_WRITE;
        uv_buf_t block = uv_buf_init((char *)content.ptr, size);
        uv_fs_t request;
        int count = scn_fs_done(&request, uv_fs_write(NULL, &request, file, &block, 1, -1, NULL));
        if (count <= 0) {
            return count < 0 ? count : UV_EIO;
        }
        content = scn_str_slice(content, (size_t)count, content.len);
    }
    return 0;
}

// As far as the system allows: only root may give a file away, and some disks have no modes.
static void copy_ownership(uv_file file, const char *model) {
    uv_fs_t request;
    if (scn_fs_done(&request, uv_fs_stat(NULL, &request, model, NULL)) != 0) {
        return;
    }
    uv_stat_t old = request.statbuf;
    uv_gid_t group = (uv_gid_t)old.st_gid;
    if (scn_fs_done(&request,
                    uv_fs_fchown(NULL, &request, file, (uv_uid_t)old.st_uid, group, NULL))) {
        scn_fs_done(&request, uv_fs_fchown(NULL, &request, file, (uv_uid_t)-1, group, NULL));
    }
    scn_fs_done(&request, uv_fs_fchmod(NULL, &request, file, (int)(old.st_mode & 07777), NULL));
}

static int write_new(const char *path, scn_str content, int mode, const char *model) {
    uv_fs_t request;
    int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL;
    uv_file file = scn_fs_done(&request, uv_fs_open(NULL, &request, path, flags, mode, NULL));
    if (file < 0) {
        return file;
    }
    if (model) {
        copy_ownership(file, model);
    }
    int status = write_all(file, content);
    if (status == 0) {
        status = scn_fs_done(&request, uv_fs_fsync(NULL, &request, file, NULL));
    }
    int closed = scn_fs_done(&request, uv_fs_close(NULL, &request, file, NULL));
    return status != 0 ? status : closed;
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

// Follow it with end_draft, whatever it returns.
static bool start_draft(file_draft *draft, const char *path, scn_str content, int mode,
                        scn_error *error) {
    *draft = (file_draft){.path = path};
    scn_file_info info;
    bool exists = scn_file_stat(path, &info, NULL);
    if ((exists && !check_writable(path, &info, error)) || !scn_filepath_check_name(path, error)) {
        return false;
    }
    draft->target = scn_filepath_resolve(path, error);
    if (!draft->target) {
        return false;
    }
    draft->temporary = new_temporary_name(draft->target, DRAFT_SUFFIX);
    const char *model = exists && mode != PRIVATE_MODE ? draft->target : NULL;
    int status = write_new(draft->temporary, content, model ? (int)info.mode : mode, model);
    return status == 0 || scn_fs_fail(error, status, "write", path);
}

static void end_draft(file_draft *draft) {
    if (draft->temporary) {
        scn_file_remove(draft->temporary, NULL);
    }
    free(draft->temporary);
    free(draft->target);
}

static bool write_to_device(const char *path, scn_str content, scn_error *error) {
    uv_fs_t request;
    int flags = UV_FS_O_WRONLY | UV_FS_O_APPEND;
    uv_file file = scn_fs_done(&request, uv_fs_open(NULL, &request, path, flags, 0, NULL));
    int status = file < 0 ? file : write_all(file, content);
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
    file_draft draft;
    bool written = start_draft(&draft, path, content, mode, error) &&
                   scn_file_rename(draft.temporary, draft.target, error);
    end_draft(&draft);
    return written;
}

bool scn_file_write(const char *path, scn_str content, scn_error *error) {
    return write_with_mode(path, content, USUAL_MODE, error);
}

bool scn_file_write_private(const char *path, scn_str content, scn_error *error) {
    return write_with_mode(path, content, PRIVATE_MODE, error);
}

static bool settle(const file_draft *draft, int status, scn_error *error) {
    if (status == 0) {
        status = scn_fs_sync_entry(draft->target);
    }
    return status == 0 || scn_fs_fail(error, status, "write", draft->path);
}

bool scn_file_create(const char *path, scn_str content, scn_error *error) {
    if (scn_file_exists(path)) {
        return scn_fs_fail(error, UV_EEXIST, "write", path);
    }
    file_draft draft;
    bool created = start_draft(&draft, path, content, USUAL_MODE, error);
    if (created) {
        int status;
        int tries = 0;
        do {
            status = scn_native_rename_new(draft.temporary, draft.target);
        } while (scn_fs_retry(status, &tries));
        created = settle(&draft, status, error);
    }
    end_draft(&draft);
    return created;
}

// In this order, a writer is either still there or has left its mark.
static bool holds(const char *path, scn_str expected) {
    return !scn_file_has_writer(path) && scn_file_holds(path, expected);
}

// Puts the temporary file in the target's place, and makes what was there the temporary file.
static int swap(file_draft *draft) {
    char *aside = new_temporary_name(draft->target, DISPLACED_SUFFIX);
    int status = scn_native_displace(draft->temporary, draft->target, aside);
    if (status == 0) {
        free(draft->temporary);
        draft->temporary = aside;
    } else {
        free(aside);
    }
    return status;
}

static bool was_saved(const file_draft *draft, scn_error *error) {
    return scn_fail(
        error, SCN_CONFLICT,
        "another program saved %s meanwhile, or is saving it, so it was left alone; try again",
        draft->path);
}

// The file that was displaced is a save. It goes back; but the editor may by now have saved again,
// into our file. Then that one goes back instead, and the other is kept where it will be seen.
static bool put_save_back(file_draft *draft, scn_str content, scn_error *error) {
    int status;
    int tries = 0;
    do {
        status = swap(draft);
    } while (scn_fs_retry(status, &tries));
    if (status == 0 && holds(draft->temporary, content)) {
        return settle(draft, 0, error) && was_saved(draft, error);
    }
    if (status == 0) {
        swap(draft);
    }
    char *kept = new_name_beside(draft->target, "scenesync-save-", ".bak");
    bool renamed = scn_file_rename(draft->temporary, kept, NULL);
    scn_fail(error, SCN_IO, "%s was saved while it was being replaced; that save is kept as %s",
             draft->path, renamed ? kept : draft->temporary);
    free(kept);
    free(draft->temporary);
    draft->temporary = NULL;
    return false;
}

// No check made beforehand can be the last word, so the old file is kept and checked again once
// nobody can open it by its name.
static bool replace(file_draft *draft, scn_str expected, scn_str content, scn_error *error) {
    int status;
    int tries = 0;
    do {
        if (!holds(draft->target, expected)) {
            return was_saved(draft, error);
        }
        status = swap(draft);
    } while (scn_fs_retry(status, &tries));
    if (status == UV_ENOTSUP) {
        return scn_file_rename(draft->temporary, draft->target, error);
    }
    if (status != 0) {
        return status == UV_ENOENT ? was_saved(draft, error) : settle(draft, status, error);
    }
    // The second look, after the wait for the disk, sees a writer that was inside open() at the
    // first.
    bool untouched = holds(draft->temporary, expected);
    bool settled = untouched && settle(draft, 0, error);
    return untouched && holds(draft->temporary, expected) ? settled
                                                          : put_save_back(draft, content, error);
}

bool scn_file_replace(const char *path, scn_str expected, scn_str content, scn_error *error) {
    file_draft draft;
    bool replaced = start_draft(&draft, path, content, USUAL_MODE, error) &&
                    replace(&draft, expected, content, error);
    end_draft(&draft);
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
    if (scn_str_ends(scn_str_of(name), DRAFT_SUFFIX)) {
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
