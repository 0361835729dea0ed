#include "common/system/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

bool scn_fs_is_held(int status) {
    return status == UV_EBUSY;
}

static int sync_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        // A folder may be writable and not readable.
        return errno == EACCES ? 0 : uv_translate_sys_error(errno);
    }
    int status = fsync(folder) == 0 ? 0 : uv_translate_sys_error(errno);
    close(folder);
    return status == UV_EINVAL || status == UV_ENOTSUP ? 0 : status;
}

int scn_fs_sync_entry(const char *path) {
    char *copy = scn_strdup(path);
    int status = sync_folder(dirname(copy));
    free(copy);
    return status;
}
