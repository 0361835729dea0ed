// What the portable code in this folder needs from each system. Results are 0 or one of libuv's
// errors.
#ifndef SCN_PLATFORM_NATIVE_H
#define SCN_PLATFORM_NATIVE_H

#include "common/base/error.h"

#include <uv.h>

// The bytes that separate a path's parts. The first is the one that we write.
extern const char scn_native_separators[];
// Whether file names must follow Windows' rules.
extern const bool scn_native_names_are_strict;
// The length of what cannot be taken off a path: "/", "C:\", "\\host\share\", or nothing.
size_t scn_native_root_length(const char *path);
// The folder that holds programs' settings, to be released with free(), or NULL.
char *scn_native_settings_folder(void);

// Whether the error may only mean that another program holds the file just now.
bool scn_native_is_held(int status);
int scn_native_sync_folder(const char *path);
// Renames, giving UV_EEXIST when `to` is there.
int scn_native_rename_new(const char *from, const char *to);
// Renames `from` to `to`, and keeps the file that was there under the name `aside`. Gives
// UV_ENOTSUP, having done nothing, where the disk cannot do that.
int scn_native_displace(const char *from, const char *to, const char *aside);
// Gives UV_EBUSY when another holds the lock.
int scn_native_lock(uv_file file);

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

#endif
