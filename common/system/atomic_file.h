// The one way to write a file: into a temporary file beside it, which is synced and then renamed.
// After a crash or a power cut the file is the old one or the new one, and whole.
#ifndef SCN_SYSTEM_ATOMIC_FILE_H
#define SCN_SYSTEM_ATOMIC_FILE_H

#include "common/base/error.h"
#include "common/base/text.h"

// The caller names the two files, in strings that scn_atomic_file_end frees.
typedef struct scn_atomic_file {
    const char *path; // for messages, as the user spelled it
    char *target;
    char *temporary; // must not exist yet
} scn_atomic_file;

// What a file is to hold. `stream` gives it to `sink` piece by piece, until that returns false, so
// that a large file is never in memory whole.
typedef struct scn_content {
    bool (*stream)(const void *source, bool (*sink)(void *context, scn_str piece), void *context);
    const void *source;
} scn_content;

scn_content scn_content_of(const scn_str *bytes); // borrows them

// Writes and syncs the temporary file. With `like_target` it gets the target's owner and mode.
bool scn_atomic_file_stage(const scn_atomic_file *file, scn_content content, int mode,
                           bool like_target, scn_error *error);
bool scn_atomic_file_commit(const scn_atomic_file *file, scn_error *error);
// Removes the temporary file, if it is still there.
void scn_atomic_file_end(scn_atomic_file *file);

bool scn_file_remove(const char *path, scn_error *error); // succeeds when it is not there
bool scn_file_rename(const char *from, const char *to, scn_error *error); // durably, over `to`

#endif
