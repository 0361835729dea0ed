#include "client/platform/file.h"

#include "client/platform/native.h"
#include "client/platform/system.h"

#include <sys/stat.h>

enum {
    LOCK_PAUSE_MS = 5,
    BLOCK_BYTES = 64 << 10,
    LARGEST_READ = 1 << 30,
};

static int64_t nanoseconds(uv_timespec_t time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

bool scn_file_stat(const char *path, scn_file_info *info, scn_error *error) {
    uv_fs_t request;
    int status = uv_fs_stat(NULL, &request, path, NULL);
    *info = (scn_file_info){0};
    if (status == 0) {
        const uv_stat_t *found = &request.statbuf;
        *info = (scn_file_info){
            .size = found->st_size,
            .modified_ns = nanoseconds(found->st_mtim),
            .changed_ns = nanoseconds(found->st_ctim),
            .device = found->st_dev,
            .inode = found->st_ino,
            .mode = (unsigned)(found->st_mode & 07777),
            .is_file = (found->st_mode & S_IFMT) == S_IFREG,
            .is_folder = (found->st_mode & S_IFMT) == S_IFDIR,
        };
    }
    return scn_fs_done(&request, status) == 0 || scn_fs_fail(error, status, "find", path);
}

bool scn_file_exists(const char *path) {
    scn_file_info info;
    return scn_file_stat(path, &info, NULL);
}

bool scn_file_unchanged(const scn_file_info *before, const scn_file_info *after) {
    return before->size == after->size && before->modified_ns == after->modified_ns &&
           before->changed_ns == after->changed_ns && before->device == after->device &&
           before->inode == after->inode;
}

static bool too_large(const char *name, size_t limit, scn_error *error) {
    bool mebibytes = limit >= (size_t)1 << 20;
    return scn_fail(error, SCN_LIMIT, "%s is larger than the limit of %zu %s", name,
                    mebibytes ? limit >> 20 : limit, mebibytes ? "MiB" : "bytes");
}

static bool read_all(uv_file file, const char *name, size_t limit, scn_buf *content,
                     scn_error *error) {
    size_t start = content->len;
    for (;;) {
        // Filling the room that is there first keeps a file of known size from doubling its buffer.
        scn_buf_reserve(content, content->len + 1 < content->capacity ? 0 : BLOCK_BYTES);
        size_t room = content->capacity - content->len - 1;
        uv_buf_t block = uv_buf_init(content->ptr + content->len,
                                     room < LARGEST_READ ? (unsigned)room : LARGEST_READ);
        uv_fs_t request;
        int count = scn_fs_done(&request, uv_fs_read(NULL, &request, file, &block, 1, -1, NULL));
        if (count == 0 || count == UV_EOF) {
            return true;
        }
        if (count < 0 && count != UV_EINTR) {
            scn_buf_set_len(content, start);
            return scn_fs_fail(error, count, "read", name);
        }
        scn_buf_set_len(content, content->len + (size_t)(count > 0 ? count : 0));
        if (content->len - start > limit) {
            scn_buf_set_len(content, start);
            return too_large(name, limit, error);
        }
    }
}

static uv_file open_patiently(const char *path, int flags) {
    uv_fs_t request;
    uv_file file;
    int tries = 0;
    do {
        file = scn_fs_done(&request, uv_fs_open(NULL, &request, path, flags, 0666, NULL));
    } while (scn_fs_retry(file, &tries));
    return file;
}

static void close_file(uv_file file) {
    uv_fs_t request;
    scn_fs_done(&request, uv_fs_close(NULL, &request, file, NULL));
}

bool scn_file_read(const char *path, size_t limit, scn_buf *content, scn_error *error) {
    scn_file_info info;
    if (scn_file_stat(path, &info, NULL) && info.is_folder) {
        return scn_fs_fail(error, UV_EISDIR, "read", path);
    }
    if (info.size > limit) {
        return too_large(path, limit, error);
    }
    uv_file file = open_patiently(path, UV_FS_O_RDONLY);
    if (file < 0) {
        return scn_fs_fail(error, file, "read", path);
    }
    scn_buf_reserve(content, (size_t)info.size + 1);
    bool read = read_all(file, path, limit, content, error);
    close_file(file);
    return read;
}

bool scn_file_holds(const char *path, scn_str expected) {
    uv_file file = open_patiently(path, UV_FS_O_RDONLY);
    if (file < 0) {
        return false;
    }
    uv_fs_t request;
    uv_buf_t block = uv_buf_init(scn_alloc(BLOCK_BYTES), BLOCK_BYTES);
    size_t matched = 0;
    int count;
    do {
        count = scn_fs_done(&request, uv_fs_read(NULL, &request, file, &block, 1, -1, NULL));
        size_t length = count > 0 ? (size_t)count : 0;
        if (length > expected.len - matched ||
            (length > 0 && memcmp(block.base, expected.ptr + matched, length) != 0)) {
            break;
        }
        matched += length;
    } while (count > 0 || count == UV_EINTR);
    free(block.base);
    (void)scn_fs_done(&request, uv_fs_close(NULL, &request, file, NULL));
    return (count == 0 || count == UV_EOF) && matched == expected.len;
}

bool scn_stdin_read(size_t limit, scn_buf *content, scn_error *error) {
    return read_all(0, "standard input", limit, content, error);
}

struct scn_file_lock {
    uv_file file;
};

scn_file_lock *scn_file_lock_take(const char *path, int wait_ms, scn_error *error) {
    uv_file file = open_patiently(path, UV_FS_O_RDWR | UV_FS_O_CREAT);
    if (file < 0) {
        scn_fs_fail(error, file, "open", path);
        return NULL;
    }
    int64_t deadline = scn_steady_ms() + wait_ms;
    int status;
    while ((status = scn_native_lock(file)) == UV_EBUSY && scn_steady_ms() < deadline) {
        scn_sleep_ms(LOCK_PAUSE_MS);
    }
    if (status == 0) {
        scn_file_lock *lock = scn_alloc(sizeof *lock);
        lock->file = file;
        return lock;
    }
    close_file(file);
    if (status == UV_EBUSY) {
        scn_fail(error, SCN_CONFLICT, "another program holds %s; try again when it has finished",
                 path);
    } else {
        scn_fs_fail(error, status, "lock", path);
    }
    return NULL;
}

void scn_file_lock_release(scn_file_lock *lock) {
    if (lock) {
        close_file(lock->file);
        free(lock);
    }
}
