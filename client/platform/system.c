#include "client/platform/system.h"

#include "common/base/memory.h"

#include <uv.h>

int64_t scn_clock_ms(void) {
    uv_timeval64_t now = {0};
    uv_gettimeofday(&now);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}

int64_t scn_steady_ms(void) {
    return (int64_t)(uv_hrtime() / 1000000);
}

void scn_sleep_ms(int milliseconds) {
    uv_sleep(milliseconds > 0 ? (unsigned)milliseconds : 0);
}

char *scn_environment(const char *name) {
    char first[256];
    size_t size = sizeof first;
    int status = uv_os_getenv(name, first, &size);
    if (status != UV_ENOBUFS) {
        return status == 0 && size > 0 ? scn_strdup(first) : NULL;
    }
    char *value = scn_alloc(size);
    if (uv_os_getenv(name, value, &size) != 0) {
        free(value);
        return NULL;
    }
    return value;
}

char *scn_program_path(void) {
    char path[4096];
    size_t size = sizeof path;
    return uv_exepath(path, &size) == 0 ? scn_strdup(path) : NULL;
}
