#include "client/tracked/disk_file.h"

#include "common/base/limits.h"

static bool still_being_written(const scn_disk_file *file, scn_error *error) {
    return scn_fail(error, SCN_CONFLICT,
                    "%s is still being written by another program; try again when that is done",
                    file->path);
}

// Bytes that are as before need no hashing.
static void keep_bytes(scn_disk_file *file, scn_buf *bytes) {
    if (!file->hash.text[0] || !scn_str_equal(scn_buf_str(bytes), scn_buf_str(&file->bytes))) {
        scn_buf old = file->bytes;
        file->bytes = *bytes;
        *bytes = old;
        file->hash = scn_hash_of(scn_buf_str(&file->bytes));
    }
}

bool scn_disk_file_read(scn_disk_file *file, scn_error *error) {
    scn_file_info last = file->info;
    if (!scn_file_stat(file->path, &file->info, error)) {
        scn_disk_file_unload(file);
        return false;
    }
    if (!file->info.is_file) {
        return scn_fail(error, SCN_BAD_INPUT, "%s is not an ordinary file", file->path);
    }
    if (file->is_current && scn_file_unchanged(&last, &file->info)) {
        return true;
    }
    file->is_current = false;
    if (scn_file_has_writer(file->path)) {
        return still_being_written(file, error);
    }
    scn_buf bytes = {0};
    bool read = scn_file_read(file->path, SCN_MAX_SCENE_BYTES, &bytes, error);
    if (read && (scn_file_has_writer(file->path) || scn_disk_file_has_changed(file))) {
        read = still_being_written(file, error);
    }
    if (read) {
        keep_bytes(file, &bytes);
    }
    scn_buf_free(&bytes);
    file->is_current = read;
    return read;
}

static bool create(const scn_disk_file *file, scn_str content, scn_error *error) {
    if (scn_file_create(file->path, content, error)) {
        return true;
    }
    error->status = error->status == SCN_EXISTS ? SCN_CONFLICT : error->status;
    return false;
}

// A save may follow within one tick of the clock, so the file is read again in any case.
bool scn_disk_file_write(scn_disk_file *file, scn_str content, scn_file_hash hash,
                         scn_error *error) {
    file->is_current = false;
    if (file->hash.text[0]
            ? !scn_file_replace(file->path, scn_buf_str(&file->bytes), content, error)
            : !create(file, content, error)) {
        return false;
    }
    if (!file->hash.text[0]) {
        return true; // a clone is seldom read again, and a second copy would be its peak of memory
    }
    scn_buf_set_len(&file->bytes, 0);
    scn_buf_add(&file->bytes, content);
    file->hash = hash;
    return true;
}

bool scn_disk_file_has_changed(const scn_disk_file *file) {
    scn_file_info now;
    scn_file_stat(file->path, &now, NULL);
    return !scn_file_unchanged(&file->info, &now);
}

void scn_disk_file_unload(scn_disk_file *file) {
    scn_buf_free(&file->bytes);
    *file = (scn_disk_file){.path = file->path, .info = file->info};
}
