// One file that an editor may be saving at any moment, and its bytes as they were last read or
// written.
#ifndef SCN_TRACKED_DISK_FILE_H
#define SCN_TRACKED_DISK_FILE_H

#include "client/platform/file.h"
#include "client/saves/versions.h"

// Set `path`, which is borrowed, and zero the rest.
typedef struct scn_disk_file {
    const char *path;
    scn_buf bytes;
    scn_file_hash hash; // empty when there are no bytes
    scn_file_info info; // zero when there was no file
    bool is_current;    // the bytes are the file's for as long as `info` is
} scn_disk_file;

// Fails with SCN_CONFLICT while the file is being written, and SCN_NOT_FOUND when there is none.
bool scn_disk_file_read(scn_disk_file *file, scn_error *error);
// Fails with SCN_CONFLICT unless the file is as it was read.
bool scn_disk_file_write(scn_disk_file *file, scn_str content, scn_file_hash hash,
                         scn_error *error);
// Whether its times say that something has touched it since.
bool scn_disk_file_has_changed(const scn_disk_file *file);
// Frees the bytes.
void scn_disk_file_unload(scn_disk_file *file);

#endif
