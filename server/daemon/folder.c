#include "server/daemon/folder.h"

#include "common/base/number.h"
#include "common/system/fs.h"
#include "server/daemon/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define INVITE_NAME "admin.invite"
#define LARGEST_FILE ((size_t)1 << 20)
#define STAMP_FORMAT "%Y%m%dT%H%M%S."

static bool fail_system(scn_error *error, const char *action, const char *path) {
    return scn_fail(error, SCN_IO, "cannot %s %s: %s", action, path, strerror(errno));
}

scn_folder scn_folder_at(const char *path) {
    scn_folder folder = {.path = path, .lock = -1};
    folder.store.path = scn_str_format(&folder.names, "%s/" SCN_STORE_NAME, path).ptr;
    folder.invite_file = scn_str_format(&folder.names, "%s/" INVITE_NAME, path).ptr;
    return folder;
}

bool scn_folder_lock(scn_folder *folder, scn_error *error) {
    if (!scn_disk_make_folder(folder->path, error)) {
        return scn_error_context(error, "--data");
    }
    // The lock is on the folder itself, so there is no file to go stale, or to be deleted.
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0 || access(folder->path, W_OK) != 0) {
        return scn_fail(error, SCN_IO, "cannot use %s: %s; give --data a folder that user %d owns",
                        folder->path, strerror(errno), (int)geteuid());
    }
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno != EWOULDBLOCK) {
        return fail_system(error, "lock", folder->path);
    }
    return scn_fail(error, SCN_EXISTS,
                    "%s is already in use by another scenesyncd; stop that one, or give another "
                    "--data folder",
                    folder->path);
}

bool scn_folder_need_store(const scn_folder *folder, scn_error *error) {
    if (access(folder->store.path, R_OK) == 0) {
        return true;
    }
    return scn_fail(error, SCN_NOT_FOUND,
                    "cannot read %s: %s; name the server's folder with --data", folder->store.path,
                    strerror(errno));
}

// The owner can put anything here, so no link of either kind is followed. Closes `folder`.
static void give_entries(int folder, const struct stat *owner, bool descend) {
    DIR *entries = fdopendir(folder);
    if (!entries) {
        close(folder);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        scn_str name = scn_str_of(entry->d_name);
        bool nested = descend && scn_str_starts(name, SCN_REPLACED_PREFIX);
        if (!nested && !scn_str_starts(name, SCN_STORE_NAME) && !scn_str_is(name, INVITE_NAME)) {
            continue;
        }
        int file = openat(folder, name.ptr, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        struct stat info;
        bool ours = file >= 0 && fstat(file, &info) == 0 && info.st_uid == 0 &&
                    (nested ? S_ISDIR(info.st_mode) : S_ISREG(info.st_mode) && info.st_nlink == 1);
        if (ours && fchown(file, owner->st_uid, owner->st_gid) != 0) {
            scn_log(SCN_LOG_WARNING, "cannot give %s to user %d, who owns its folder: %s", name.ptr,
                    (int)owner->st_uid, strerror(errno));
        }
        if (ours && nested) {
            give_entries(file, owner, false);
        } else if (file >= 0) {
            close(file);
        }
    }
    closedir(entries);
}

void scn_folder_give_to_owner(const scn_folder *folder) {
    struct stat owner;
    int top = geteuid() == 0 ? open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (top >= 0 && fstat(top, &owner) == 0 && owner.st_uid != 0) {
        give_entries(top, &owner, true);
    } else if (top >= 0) {
        close(top);
    }
}

void scn_folder_close(scn_folder *folder) {
    if (folder->lock >= 0) {
        close(folder->lock);
    }
    scn_arena_free(&folder->names);
}

bool scn_disk_make_folder(const char *path, scn_error *error) {
    char *part = scn_strdup(path);
    bool made = true;
    for (size_t end = 1, length = strlen(path); made && end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0') {
            continue;
        }
        part[end] = '\0';
        if (mkdir(part, 0700) == 0) {
            int status = scn_fs_sync_entry(part);
            made = status == 0 || scn_fs_fail(error, status, "make the folder", part);
        } else if (errno != EEXIST) {
            made = fail_system(error, "make the folder", part);
        }
        part[end] = path[end];
    }
    free(part);
    return made;
}

static int compare_names(const void *a, const void *b) {
    return scn_str_compare(*(const scn_str *)a, *(const scn_str *)b);
}

bool scn_disk_list(const char *path, const char *prefix, scn_arena *arena, scn_strs *names,
                   scn_error *error) {
    DIR *folder = opendir(path);
    if (!folder) {
        return fail_system(error, "list", path);
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (scn_str_starts(scn_str_of(entry->d_name), prefix)) {
            SCN_PUSH(*names, scn_str_copy(arena, scn_str_of(entry->d_name)));
        }
    }
    closedir(folder);
    if (names->count > 1) {
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    }
    return true;
}

bool scn_disk_read(const char *path, scn_buf *bytes, scn_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return fail_system(error, "read", path);
    }
    char block[4096];
    size_t total = 0;
    while (total <= LARGEST_FILE && !feof(file) && !ferror(file)) {
        size_t count = fread(block, 1, sizeof block, file);
        scn_buf_add_bytes(bytes, block, count);
        total += count;
    }
    bool whole = !ferror(file) || fail_system(error, "read", path);
    fclose(file);
    return whole && (total <= LARGEST_FILE ||
                     scn_fail(error, SCN_LIMIT, "%s is over 1 MiB; is it the right file?", path));
}

bool scn_disk_write(const char *path, scn_str bytes, scn_error *error) {
    scn_buf partial = {0};
    scn_buf_format(&partial, "%s.partial", path);
    scn_atomic_file file = {path, scn_strdup(path), partial.ptr};
    bool written = scn_file_remove(file.temporary, error) &&
                   scn_atomic_file_stage(&file, scn_content_of(&bytes), 0600, false, error) &&
                   scn_atomic_file_commit(&file, error);
    scn_atomic_file_end(&file);
    return written;
}

scn_str scn_disk_stamp(scn_arena *arena, int64_t time) {
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, STAMP_FORMAT, gmtime_r(&(time_t){time / 1000}, &parts));
    return scn_str_format(arena, "%s%03dZ", text, (int)(time % 1000));
}

bool scn_disk_read_stamp(scn_str stamp, int64_t *time) {
    char text[sizeof "20260131T235959.250Z"] = {0};
    if (stamp.len != sizeof text - 1 || !scn_str_ends(stamp, "Z")) {
        return false;
    }
    memcpy(text, stamp.ptr, stamp.len - 1);
    struct tm parts = {0};
    const char *rest = strptime(text, STAMP_FORMAT, &parts);
    uint64_t milliseconds = 0;
    if (!rest || !scn_parse_u64(scn_str_of(rest), &milliseconds)) {
        return false;
    }
    *time = (int64_t)timegm(&parts) * 1000 + (int64_t)milliseconds;
    return true;
}
