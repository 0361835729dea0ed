#include "common/system/fs.h"

WCHAR *scn_fs_widen(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    WCHAR *wide = scn_alloc(((size_t)count + 1) * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

// A file that is open elsewhere, or being scanned or deleted, gives any of these.
bool scn_fs_is_held(int status) {
    return status == UV_EBUSY || status == UV_EPERM || status == UV_EACCES;
}

// Not every disk can flush a folder; NTFS can, and that commits its journal.
int scn_fs_sync_entry(const char *path) {
    // Windows takes ".." off a path as text, so this names the folder even of a plain file.
    scn_buf above = {0};
    scn_buf_format(&above, "%s\\..", path);
    WCHAR *wide = scn_fs_widen(above.ptr);
    scn_buf_free(&above);
    HANDLE folder =
        CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (folder != INVALID_HANDLE_VALUE) {
        FlushFileBuffers(folder);
        CloseHandle(folder);
    }
    free(wide);
    return 0;
}
