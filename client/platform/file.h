// Whole files, read and replaced so that neither a crash nor an editor's save loses anything. Paths
// are UTF-8. Errors name the path: SCN_NOT_FOUND when it is missing, otherwise mostly SCN_IO.
#ifndef SCN_PLATFORM_FILE_H
#define SCN_PLATFORM_FILE_H

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/system/atomic_file.h"

typedef struct scn_file_info {
    uint64_t size;
    int64_t modified_ns; // since 1970
    int64_t changed_ns;  // of the file's record, which no program can set back
    uint64_t device;
    uint64_t inode;
    unsigned mode; // permission bits
    bool is_file;
    bool is_folder;
} scn_file_info;

// Follows symbolic links, as everything here does.
bool scn_file_stat(const char *path, scn_file_info *info, scn_error *error);
bool scn_file_exists(const char *path);
// A hint that nothing has touched the file. Two saves within one tick of the clock can fool it.
bool scn_file_unchanged(const scn_file_info *before, const scn_file_info *after);
// Whether some program has the file open for writing. False when the system will not say.
bool scn_file_has_writer(const char *path);

// Appends the file, or fails with SCN_LIMIT when it has more than `limit` bytes. Pipes work too.
bool scn_file_read(const char *path, size_t limit, scn_buf *content, scn_error *error);
bool scn_stdin_read(size_t limit, scn_buf *content, scn_error *error);
// Whether the file has exactly these bytes, without keeping a copy of it in memory.
bool scn_file_holds(const char *path, scn_str expected);

// These write a temporary file, sync it, rename it and sync the folder. A file that is there keeps
// its mode, and is refused when it is read-only. Something like /dev/stdout is simply written to.
bool scn_file_write(const char *path, scn_str content, scn_error *error);
// For secrets: only the user can read it.
bool scn_file_write_private(const char *path, scn_str content, scn_error *error);
// Fails with SCN_EXISTS rather than replace anything.
bool scn_file_create(const char *path, scn_str content, scn_error *error);
// Replaces the file only if it holds exactly `expected` and nobody is writing it. Otherwise it
// fails with SCN_CONFLICT and the other program's save stays, even one that lands during the call.
bool scn_file_replace(const char *path, scn_str expected, scn_str content, scn_error *error);
// The same for content that comes in pieces.
bool scn_file_replace_with(const char *path, scn_str expected, scn_content content,
                           scn_error *error);
// Clears up after writes of `path` that a crash cut short. If one left the file absent, it comes
// back. Appends the paths of what they had displaced, for the caller to remove: any may be a save.
void scn_file_clear_up(const char *path, scn_arena *arena, scn_strs *displaced);

// An exclusive lock between processes, on a file that is made for the purpose. It ends with the
// process. Fails with SCN_CONFLICT when another still holds it after `wait_ms`.
typedef struct scn_file_lock scn_file_lock;

scn_file_lock *scn_file_lock_take(const char *path, int wait_ms, scn_error *error);
void scn_file_lock_release(scn_file_lock *lock); // NULL is allowed

#endif
