#include "client/platform/native.h"

#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

const char scn_native_separators[] = "/";
const bool scn_native_names_are_strict = false;

static int status_of(int result) {
    return result == 0 ? 0 : uv_translate_sys_error(errno);
}

void scn_raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

size_t scn_native_root_length(const char *path) {
    return path[0] == '/';
}

char *scn_native_settings_folder(void) {
    char *folder = scn_environment("XDG_CONFIG_HOME");
    if (folder && scn_filepath_is_absolute(folder)) {
        return folder;
    }
    free(folder);
    char home[4096];
    size_t size = sizeof home;
    return uv_os_homedir(home, &size) == 0 && size > 0 ? scn_filepath_join(home, ".config") : NULL;
}

static bool is_unsupported(int status) {
    return status == UV_EINVAL || status == UV_ENOSYS || status == UV_ENOTSUP || status == UV_EPERM;
}

int scn_native_rename_new(const char *from, const char *to) {
    int status = status_of(renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE));
    if (!is_unsupported(status)) {
        return status;
    }
    status = status_of(link(from, to));
    if (!is_unsupported(status)) {
        return status == 0 ? status_of(unlink(from)) : status;
    }
    return access(to, F_OK) == 0 ? UV_EEXIST : status_of(rename(from, to));
}

static int exchange(const char *from, const char *to, const char *aside) {
    int status = status_of(rename(from, aside));
    if (status != 0) {
        return status;
    }
    status = status_of(renameat2(AT_FDCWD, aside, AT_FDCWD, to, RENAME_EXCHANGE));
    return status == 0 || rename(aside, from) == 0 ? status : UV_EIO;
}

int scn_native_displace(const char *from, const char *to, const char *aside) {
    int status = exchange(from, to, aside);
    if (!is_unsupported(status)) {
        return status;
    }
    status = status_of(link(to, aside));
    if (status != 0) {
        return is_unsupported(status) ? UV_ENOTSUP : status;
    }
    status = status_of(rename(from, to));
    if (status != 0) {
        unlink(aside);
    }
    return status;
}

int scn_native_lock(uv_file file) {
    int status = status_of(flock(file, LOCK_EX | LOCK_NB));
    return status == UV_EAGAIN ? UV_EBUSY : status;
}

// Slower than a lease, and blind to other users' programs. Each link's mode shows how it was
// opened.
static bool is_listed_as_written(int file) {
    struct stat wanted;
    glob_t links = {0};
    bool found = false;
    if (fstat(file, &wanted) == 0 && glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links) == 0) {
        for (size_t i = 0; !found && i < links.gl_pathc; i++) {
            struct stat seen;
            found = lstat(links.gl_pathv[i], &seen) == 0 && (seen.st_mode & S_IWUSR) &&
                    stat(links.gl_pathv[i], &seen) == 0 && seen.st_ino == wanted.st_ino &&
                    seen.st_dev == wanted.st_dev;
        }
    }
    globfree(&links);
    return found;
}

static bool is_on_network(int file) {
    const uint32_t nfs = 0x6969;
    const uint32_t cifs = 0xff534d42;
    const uint32_t smb2 = 0xfe534d42;
    struct statfs disk;
    uint32_t kind = fstatfs(file, &disk) == 0 ? (uint32_t)disk.f_type : 0;
    return kind == nfs || kind == cifs || kind == smb2;
}

// The kernel refuses a lease for reading exactly while the file is open for writing.
bool scn_file_has_writer(const char *path) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    // A writer who comes while we hold the lease has us signalled. SIGIO kills; SIGURG does
    // nothing.
    int status = status_of(fcntl(file, F_SETSIG, SIGURG));
    if (status == 0) {
        status = status_of(fcntl(file, F_SETLEASE, F_RDLCK));
    }
    if (status == 0) {
        fcntl(file, F_SETLEASE, F_UNLCK);
    }
    // Only the file's owner may take a lease, and network disks refuse one for their own reasons.
    bool written = status != 0 &&
                   ((status == UV_EAGAIN && !is_on_network(file)) || is_listed_as_written(file));
    close(file);
    return written;
}
