// Preloaded into the client, to make something happen at its Nth step on the disk: a write, a sync,
// a rename or a removal. INTERFERE_AT is N, and INTERFERE_HOW is what happens:
//   kill   the process dies, after half of a write
//   full   that write and all later ones find the disk full
//   save   an editor saves INTERFERE_FROM over INTERFERE_TO, in place
//   race   the same, and the process dies at the next step
//   power  the process dies, and what it has not synced is lost; with fewer steps, at its end
// Reaching the step makes the file INTERFERE_MARK, so that a test knows when it has tried them all.
#include "power.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC visibility push(default)

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long steps;
static bool disk_is_full;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool is_mode(const char *mode) {
    return strcmp(setting("INTERFERE_HOW"), mode) == 0;
}

static void save_in_place(void) {
    char bytes[1 << 16];
    int from = open(setting("INTERFERE_FROM"), O_RDONLY);
    int to = open(setting("INTERFERE_TO"), O_WRONLY | O_TRUNC | O_CREAT, 0644);
    ssize_t count = read(from, bytes, sizeof bytes);
    if (count < 0 || NEXT(write)(to, bytes, (size_t)count) != count) {
        abort();
    }
    close(from);
    close(to);
}

// Returns whether the process is to die here.
static bool step(void) {
    long past = ++steps - strtol(setting("INTERFERE_AT"), NULL, 10);
    if (past != 0) {
        return past == 1 && is_mode("race");
    }
    close(open(setting("INTERFERE_MARK"), O_WRONLY | O_CREAT, 0644));
    disk_is_full = is_mode("full");
    if (is_mode("save") || is_mode("race")) {
        save_in_place();
    }
    if (is_mode("power")) {
        power_cut();
        raise(SIGKILL);
    }
    return is_mode("kill");
}

__attribute__((destructor)) static void at_the_end(void) {
    power_cut();
}

static void step_or_die(void) {
    if (step()) {
        raise(SIGKILL);
    }
}

static bool is_on_disk(int file) {
    struct stat info;
    return file > STDERR_FILENO && fstat(file, &info) == 0 && S_ISREG(info.st_mode);
}

static ssize_t no_room(void) {
    errno = ENOSPC;
    return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
ssize_t write(int file, const void *bytes, size_t count) {
    if (!is_on_disk(file)) {
        return NEXT(write)(file, bytes, count);
    }
    if (step() && NEXT(write)(file, bytes, count / 2) >= 0) {
        raise(SIGKILL);
    }
    power_note_write(file);
    return disk_is_full ? no_room() : NEXT(write)(file, bytes, count);
}

// SQLite writes a page at a time, and its syncs are steps enough.
ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    return disk_is_full ? no_room() : NEXT(pwrite64)(file, bytes, count, offset);
}

int fsync(int file) {
    step_or_die();
    power_note_sync(file);
    return NEXT(fsync)(file);
}

int fdatasync(int file) {
    step_or_die();
    power_note_sync(file);
    return NEXT(fdatasync)(file);
}

int rename(const char *from, const char *to) {
    step_or_die();
    power_note_name(from);
    power_note_name(to);
    return NEXT(rename)(from, to);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    step_or_die();
    power_note_name(from);
    power_note_name(to);
    return NEXT(renameat2)(from_folder, from, to_folder, to, flags);
}

int unlink(const char *path) {
    step_or_die();
    power_note_name(path);
    return NEXT(unlink)(path);
}

int mkdir(const char *path, mode_t mode) {
    power_note_name(path);
    return NEXT(mkdir)(path, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
