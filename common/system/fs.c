#include "common/system/fs.h"

enum {
    RETRY_PAUSE_MS = 50,
    RETRIES = 100,
    LARGEST_WRITE = 1 << 30,
};

bool scn_fs_retry(int status, int *tries) {
    if (!scn_fs_is_held(status) || ++*tries > RETRIES) {
        return false;
    }
    uv_sleep(RETRY_PAUSE_MS);
    return true;
}

static const char *remedy_for(int status) {
    switch (status) {
    case UV_ENOENT:
    case UV_ENOTDIR:
        return "; check the path";
    case UV_EISDIR:
        return "; name a file, not a folder";
    case UV_ENOSPC:
        return "; free some room and try again";
    case UV_EROFS:
        return "; use a disk that can be written";
    default:
        if (scn_fs_is_held(status)) {
            return "; close any program that holds it open, and check its permissions";
        }
        return status == UV_EACCES || status == UV_EPERM ? "; check its permissions" : "";
    }
}

bool scn_fs_fail(scn_error *error, int status, const char *verb, const char *path) {
    char cause[96];
    scn_buf shown = {0};
    scn_buf_add_printable(&shown, scn_str_of(path));
    scn_status kind = status == UV_ENOENT   ? SCN_NOT_FOUND
                      : status == UV_EEXIST ? SCN_EXISTS
                                            : SCN_IO;
    scn_fail(error, kind, "cannot %s %.*s: %s%s", verb, SCN_FMT(shown),
             uv_strerror_r(status, cause, sizeof cause), remedy_for(status));
    scn_buf_free(&shown);
    return false;
}

int scn_fs_write_all(uv_file file, scn_str content) {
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
