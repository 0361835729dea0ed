// File paths, in UTF-8, with either slash and drive letters on Windows. Release results with
// free().
#ifndef SCN_PLATFORM_PATHS_H
#define SCN_PLATFORM_PATHS_H

#include "common/base/error.h"
#include "common/base/text.h"

char *scn_filepath_join(const char *folder, const char *name);
char *scn_filepath_folder(const char *path);     // "." when the path has none
const char *scn_filepath_name(const char *path); // the last part, borrowed
// The folder above an absolute path; NULL at the top.
char *scn_filepath_above(const char *path);
// What follows `folder` in `path`, borrowed: empty for the folder itself, and NULL for a path that
// lies elsewhere. Both are resolved.
const char *scn_filepath_within(const char *path, const char *folder);
bool scn_filepath_is_absolute(const char *path);
// The one spelling of a file: absolute, with links resolved and, on Windows, its true case. The end
// of the path need not exist.
char *scn_filepath_resolve(const char *path, scn_error *error);
// For showing: relative to the current folder when it lies below it.
char *scn_filepath_display(const char *path);
// Any text, such as a scene's name, as one file name that is harmless on every system. Slashes,
// controls and what Windows forbids become %XX, as does the start of a device's name such as "CON".
char *scn_filepath_safe_name(scn_str text);
// Fails with SCN_BAD_INPUT when this system would take the last part for something other than a
// file's name, as Windows does "aux.hazel" and "act:1".
bool scn_filepath_check_name(const char *path, scn_error *error);

// SCENESYNC_HOME, or "scenesync" in the platform's folder for settings. It may not exist yet.
char *scn_config_folder(scn_error *error);

#endif
