#include "common/system/atomic_file.h"

#include "common/system/fs.h"

enum {
    GATHERED_BYTES = 256 << 10
};

static bool stream_bytes(const void *bytes, bool (*sink)(void *context, scn_str piece),
                         void *context) {
    return sink(context, *(const scn_str *)bytes);
}

scn_content scn_content_of(const scn_str *bytes) {
    return (scn_content){stream_bytes, bytes};
}

// Gathers small pieces into large writes.
typedef struct writer {
    uv_file file;
    scn_buf gathered;
    int status;
} writer;

static bool write_out(writer *w, scn_str bytes) {
    w->status = scn_fs_write_all(w->file, bytes);
    return w->status == 0;
}

static bool gather(void *context, scn_str piece) {
    writer *w = context;
    if (w->gathered.len + piece.len > GATHERED_BYTES) {
        if (!write_out(w, scn_buf_str(&w->gathered))) {
            return false;
        }
        w->gathered.len = 0;
    }
    if (piece.len > GATHERED_BYTES) {
        return write_out(w, piece);
    }
    scn_buf_add(&w->gathered, piece);
    return true;
}

static int write_content(uv_file file, scn_content content) {
    writer w = {.file = file};
    if (content.stream(content.source, gather, &w)) {
        write_out(&w, scn_buf_str(&w.gathered));
    } else if (w.status == 0) {
        w.status = UV_EIO;
    }
    scn_buf_free(&w.gathered);
    return w.status;
}

// As far as the system allows: only root may give a file away, and some disks have no modes.
static void copy_ownership(uv_file file, const char *model) {
    uv_fs_t request;
    if (scn_fs_done(&request, uv_fs_stat(NULL, &request, model, NULL)) != 0) {
        return;
    }
    uv_stat_t old = request.statbuf;
    uv_gid_t group = (uv_gid_t)old.st_gid;
    if (scn_fs_done(&request,
                    uv_fs_fchown(NULL, &request, file, (uv_uid_t)old.st_uid, group, NULL))) {
        scn_fs_done(&request, uv_fs_fchown(NULL, &request, file, (uv_uid_t)-1, group, NULL));
    }
    scn_fs_done(&request, uv_fs_fchmod(NULL, &request, file, (int)(old.st_mode & 07777), NULL));
}

static int write_new(const char *path, scn_content content, int mode, const char *model) {
    uv_fs_t request;
    int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL;
    uv_file file = scn_fs_done(&request, uv_fs_open(NULL, &request, path, flags, mode, NULL));
    if (file < 0) {
        return file;
    }
    if (model) {
        copy_ownership(file, model);
    }
    int status = write_content(file, content);
    if (status == 0) {
        status = scn_fs_done(&request, uv_fs_fsync(NULL, &request, file, NULL));
    }
    int closed = scn_fs_done(&request, uv_fs_close(NULL, &request, file, NULL));
    return status != 0 ? status : closed;
}

bool scn_atomic_file_stage(const scn_atomic_file *file, scn_content content, int mode,
                           bool like_target, scn_error *error) {
    int status = write_new(file->temporary, content, mode, like_target ? file->target : NULL);
    return status == 0 || scn_fs_fail(error, status, "write", file->path);
}

bool scn_atomic_file_commit(const scn_atomic_file *file, scn_error *error) {
    return scn_file_rename(file->temporary, file->target, error);
}

void scn_atomic_file_end(scn_atomic_file *file) {
    if (file->temporary) {
        scn_file_remove(file->temporary, NULL);
    }
    free(file->temporary);
    free(file->target);
}

bool scn_file_remove(const char *path, scn_error *error) {
    uv_fs_t request;
    int status;
    int tries = 0;
    do {
        status = scn_fs_done(&request, uv_fs_unlink(NULL, &request, path, NULL));
    } while (scn_fs_retry(status, &tries));
    return status == 0 || status == UV_ENOENT || scn_fs_fail(error, status, "remove", path);
}

bool scn_file_rename(const char *from, const char *to, scn_error *error) {
    uv_fs_t request;
    int status;
    int tries = 0;
    do {
        status = scn_fs_done(&request, uv_fs_rename(NULL, &request, from, to, NULL));
    } while (scn_fs_retry(status, &tries));
    if (status == 0) {
        status = scn_fs_sync_entry(to);
    }
    return status == 0 || scn_fs_fail(error, status, "write", to);
}
