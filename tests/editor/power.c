// This uses only the `*at` calls, which interfere.c leaves alone.
#include "power.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_RISKS 256

typedef struct risk {
    ino_t until; // the file or folder whose sync ends it; 0 once that has come
    bool is_name;
    bool existed;
    char path[PATH_MAX];
    char spare[PATH_MAX];
} risk;

static risk risks[MOST_RISKS];
static size_t risk_count;

static risk *add_risk(ino_t until, const char *path) {
    const char *spares = getenv("INTERFERE_SPARE");
    if (!spares) {
        return NULL;
    }
    if (risk_count == MOST_RISKS) {
        abort();
    }
    risk *added = &risks[risk_count++];
    added->until = until;
    snprintf(added->path, sizeof added->path, "%s", path);
    snprintf(added->spare, sizeof added->spare, "%s/%zu", spares, risk_count);
    added->existed = linkat(AT_FDCWD, path, AT_FDCWD, added->spare, AT_SYMLINK_FOLLOW) == 0;
    return added;
}

void power_note_write(int file) {
    struct stat info;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const risk *added = fstat(file, &info) == 0 ? add_risk(info.st_ino, path) : NULL;
    if (added && !added->existed) {
        abort();
    }
}

void power_note_name(const char *path) {
    struct stat folder;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (strstr(path, "store.db") || stat(dirname(copy), &folder) != 0) {
        return;
    }
    risk *added = add_risk(folder.st_ino, path);
    if (added) {
        added->is_name = true;
    }
}

void power_note_sync(int file) {
    struct stat info;
    if (fstat(file, &info) != 0) {
        return;
    }
    for (size_t i = 0; i < risk_count; i++) {
        if (risks[i].until == info.st_ino) {
            risks[i].until = 0;
        }
    }
}

// Latest first, so that each name ends as it was when its folder was last synced.
void power_cut(void) {
    while (risk_count) {
        const risk *lost = &risks[--risk_count];
        if (!lost->until) {
            continue;
        }
        if (!lost->is_name) {
            close(openat(AT_FDCWD, lost->spare, O_WRONLY | O_TRUNC));
        } else if (lost->existed) {
            renameat(AT_FDCWD, lost->spare, AT_FDCWD, lost->path);
        } else {
            renameat(AT_FDCWD, lost->path, AT_FDCWD, lost->spare);
        }
    }
}
