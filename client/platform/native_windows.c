#include "client/platform/native.h"

#include "client/platform/file.h"
#include "client/platform/system.h"

const char scn_native_separators[] = "\\/";
const bool scn_native_names_are_strict = true;

static int status_of(BOOL succeeded) {
    return succeeded ? 0 : uv_translate_sys_error((int)GetLastError());
}

void scn_raise_descriptor_limit(void) {
    // Handles have no such limit.
}

static bool is_separator(char byte) {
    return byte == '\\' || byte == '/';
}

size_t scn_native_root_length(const char *path) {
    size_t length = 0;
    if (is_separator(path[0]) && is_separator(path[1])) {
        length = 2 + strcspn(path + 2, scn_native_separators); // the host
        length += is_separator(path[length]);
        length += strcspn(path + length, scn_native_separators); // the share
    } else if (path[0] && path[1] == ':') {
        length = 2;
    }
    return length + is_separator(path[length]);
}

char *scn_native_settings_folder(void) {
    return scn_environment("APPDATA");
}

int scn_native_rename_new(const char *from, const char *to) {
    WCHAR *wide_from = scn_fs_widen(from);
    WCHAR *wide_to = scn_fs_widen(to);
    int status = status_of(MoveFileExW(wide_from, wide_to, MOVEFILE_WRITE_THROUGH));
    free(wide_from);
    free(wide_to);
    return status;
}

// ReplaceFile also carries the old file's permissions and attributes over.
int scn_native_displace(const char *from, const char *to, const char *aside) {
    WCHAR *wide_from = scn_fs_widen(from);
    WCHAR *wide_to = scn_fs_widen(to);
    WCHAR *wide_aside = scn_fs_widen(aside);
    DWORD error =
        ReplaceFileW(wide_to, wide_from, wide_aside, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)
            ? 0
            : GetLastError();
    if (error != 0) {
        // It may have stopped half way. This moves nothing unless the file's place is empty.
        MoveFileExW(wide_aside, wide_to, MOVEFILE_WRITE_THROUGH);
    }
    free(wide_from);
    free(wide_to);
    free(wide_aside);
    switch (error) {
    case ERROR_UNABLE_TO_REMOVE_REPLACED:
    case ERROR_UNABLE_TO_MOVE_REPLACEMENT:
    case ERROR_UNABLE_TO_MOVE_REPLACEMENT_2:
        return UV_EBUSY;
    case ERROR_INVALID_FUNCTION:
    case ERROR_INVALID_PARAMETER:
        return UV_ENOTSUP;
    default:
        return uv_translate_sys_error((int)error);
    }
}

int scn_native_lock(uv_file file) {
    OVERLAPPED start = {0};
    DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    return status_of(LockFileEx(uv_get_osfhandle(file), flags, 0, 1, 0, &start));
}

// Windows will not open a file on the condition that nobody writes it while somebody does.
bool scn_file_has_writer(const char *path) {
    WCHAR *wide = scn_fs_widen(path);
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    bool written = file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
    if (file != INVALID_HANDLE_VALUE) {
        CloseHandle(file);
    }
    free(wide);
    return written;
}
