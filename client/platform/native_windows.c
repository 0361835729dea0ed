#include "client/platform/native.h"

#include "client/platform/file.h"
#include "client/platform/system.h"

#include <winioctl.h>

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

// A file that is open in a way that shuts an editor out. Hazel would not notice that its save had
// failed, so the handle comes with an opportunistic lock: whoever then opens the file waits until
// it is closed, and is not refused. It must not be moved in memory while it is open.
typedef struct yielding_file {
    HANDLE handle;
    bool locked;
    OVERLAPPED request;
    REQUEST_OPLOCK_OUTPUT_BUFFER broken;
} yielding_file;

// Gives UV_EBUSY when another program has the file open for writing. Where the disk has no such
// locks, as over a network, it does without.
static int open_yielding(yielding_file *file, const char *path, DWORD access) {
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_DELETE;
    *file = (yielding_file){0};
    WCHAR *wide = scn_fs_widen(path);
    CREATEFILE2_EXTENDED_PARAMETERS how = {.dwSize = sizeof how,
                                           .dwFileFlags = FILE_FLAG_OVERLAPPED |
                                                          FILE_FLAG_OPEN_REQUIRING_OPLOCK};
    file->handle = CreateFile2(wide, access, sharing, OPEN_EXISTING, &how);
    if (file->handle != INVALID_HANDLE_VALUE) {
        REQUEST_OPLOCK_INPUT_BUFFER wanted = {REQUEST_OPLOCK_CURRENT_VERSION, sizeof wanted,
                                              OPLOCK_LEVEL_CACHE_READ | OPLOCK_LEVEL_CACHE_HANDLE,
                                              REQUEST_OPLOCK_INPUT_FLAG_REQUEST};
        file->request.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL);
        file->locked = file->request.hEvent &&
                       !DeviceIoControl(file->handle, FSCTL_REQUEST_OPLOCK, &wanted, sizeof wanted,
                                        &file->broken, sizeof file->broken, NULL, &file->request) &&
                       GetLastError() == ERROR_IO_PENDING;
        if (!file->locked) {
            CloseHandle(file->handle);
        }
    }
    if (!file->locked) {
        file->handle = CreateFileW(wide, access, sharing, NULL, OPEN_EXISTING, 0, NULL);
    }
    int status = status_of(file->handle != INVALID_HANDLE_VALUE);
    free(wide);
    return status;
}

// Closing ends the request for the lock, which writes into `file` until then.
static void close_yielding(yielding_file *file) {
    if (file->handle != INVALID_HANDLE_VALUE) {
        CloseHandle(file->handle);
    }
    if (file->locked) {
        WaitForSingleObject(file->request.hEvent, INFINITE);
    }
    if (file->request.hEvent) {
        CloseHandle(file->request.hEvent);
    }
}

// `to` is absolute, and is not replaced if it is there.
static int rename_yielding(const char *from, const char *to) {
    WCHAR *wide = scn_fs_widen(to);
    size_t name_size = wcslen(wide) * sizeof *wide;
    FILE_RENAME_INFO *target = scn_alloc(sizeof *target + name_size);
    target->FileNameLength = (DWORD)name_size;
    memcpy((char *)target + offsetof(FILE_RENAME_INFO, FileName), wide, name_size);
    yielding_file file;
    int status = open_yielding(&file, from, GENERIC_READ | DELETE);
    if (status == 0) {
        status = status_of(SetFileInformationByHandle(file.handle, FileRenameInfo, target,
                                                      (DWORD)(sizeof *target + name_size)));
    }
    close_yielding(&file);
    free(target);
    free(wide);
    return status;
}

// ReplaceFile would do the same, but through handles of its own that refuse an editor's save.
int scn_native_displace(const char *from, const char *to, const char *aside) {
    int status = rename_yielding(to, aside);
    if (status != 0) {
        return status;
    }
    status = rename_yielding(from, to);
    if (status == UV_EEXIST) {
        // An editor has saved into the empty place, and the caller finds that when it tries again.
        // What was set aside may be a save too, so it stays for scn_file_clear_up.
        return UV_EBUSY;
    }
    if (status != 0) {
        scn_native_rename_new(aside, to);
    }
    return status;
}

int scn_native_lock(uv_file file) {
    OVERLAPPED start = {0};
    DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    return status_of(LockFileEx(uv_get_osfhandle(file), flags, 0, 1, 0, &start));
}

// Windows will not open a file on the condition that nobody writes it while somebody does.
bool scn_file_has_writer(const char *path) {
    yielding_file file;
    int status = open_yielding(&file, path, GENERIC_READ);
    close_yielding(&file);
    return status == UV_EBUSY;
}
