// libuv's file calls as the server and the client both make them: with no loop, tried again while
// another program holds the file, and with failures put into words. A status is 0 or one of libuv's
// errors.
#ifndef SCN_SYSTEM_FS_H
#define SCN_SYSTEM_FS_H

#include "common/base/error.h"
#include "common/base/text.h"

#include <uv.h>

// Frees a request that was made without a loop, and passes its result on.
static inline int scn_fs_done(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

// Waits a little and returns true when a call that gave `status` is worth making again. `tries`
// starts at 0.
bool scn_fs_retry(int status, int *tries);
// "cannot VERB PATH: cause; remedy"
bool scn_fs_fail(scn_error *error, int status, const char *verb, const char *path);
// Makes the path's entry in its folder durable.
int scn_fs_sync_entry(const char *path);
int scn_fs_write_all(uv_file file, scn_str content);

// Whether the error may only mean that another program holds the file just now.
bool scn_fs_is_held(int status);
#ifdef _WIN32
WCHAR *scn_fs_widen(const char *text); // release it with free()
#endif

#endif
