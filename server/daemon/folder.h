// The data folder, and the few plain files that the server reads and writes outside its store.
#ifndef SCN_DAEMON_FOLDER_H
#define SCN_DAEMON_FOLDER_H

#include "common/system/atomic_file.h"
#include "server/store/store.h"

#define SCN_STORE_NAME "scenesync.db"
#define SCN_REPLACED_PREFIX "replaced-" // of a folder with a store that a restore has set aside

typedef struct scn_folder {
    const char *path;
    scn_store_options store;
    const char *invite_file;
    scn_arena names;
    int lock; // a descriptor, or -1
} scn_folder;

// Only works out the names. `path` is borrowed.
scn_folder scn_folder_at(const char *path);
// Makes the folder if need be, and holds it until scn_folder_close or the end of the process.
bool scn_folder_lock(scn_folder *folder, scn_error *error);
bool scn_folder_need_store(const scn_folder *folder, scn_error *error);
// Gives the files that root has made there to the folder's owner, as whom the server runs.
void scn_folder_give_to_owner(const scn_folder *folder);
void scn_folder_close(scn_folder *folder);

// Makes a folder and its parents, for the owner alone.
bool scn_disk_make_folder(const char *path, scn_error *error);
// Appends the sorted names in a folder that begin with `prefix`.
bool scn_disk_list(const char *path, const char *prefix, scn_arena *arena, scn_strs *names,
                   scn_error *error);
// Appends a file of at most 1 MiB.
bool scn_disk_read(const char *path, scn_buf *bytes, scn_error *error);
// Atomically, with mode 0600.
bool scn_disk_write(const char *path, scn_str bytes, scn_error *error);

// A time as part of a file's name, such as "20260131T235959.250Z". These sort in order of time.
scn_str scn_disk_stamp(scn_arena *arena, int64_t time);
bool scn_disk_read_stamp(scn_str stamp, int64_t *time);

#endif
