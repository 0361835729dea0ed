// What the portable code in this folder needs from each system. Results are 0 or one of libuv's
// errors.
#ifndef SCN_PLATFORM_NATIVE_H
#define SCN_PLATFORM_NATIVE_H

#include "common/system/fs.h"

// The bytes that separate a path's parts. The first is the one that we write.
extern const char scn_native_separators[];
// Whether file names must follow Windows' rules.
extern const bool scn_native_names_are_strict;
// The length of what cannot be taken off a path: "/", "C:\", "\\host\share\", or nothing.
size_t scn_native_root_length(const char *path);
// The folder that holds programs' settings, to be released with free(), or NULL.
char *scn_native_settings_folder(void);

// Renames, giving UV_EEXIST when `to` is there.
int scn_native_rename_new(const char *from, const char *to);
// Renames `from` to `to`, and keeps the file that was there under the name `aside`. Gives
// UV_ENOTSUP, having done nothing, where the disk cannot do that.
int scn_native_displace(const char *from, const char *to, const char *aside);
// Gives UV_EBUSY when another holds the lock.
int scn_native_lock(uv_file file);

#endif
