#include "client/workspace/folder_watch.h"

#include "client/platform/file.h"
#include "client/platform/native.h"
#include "client/platform/paths.h"
#include "common/base/table.h"

// On Windows a watched folder is held open, and the folder above it could not be renamed. But there
// one watch on the root covers all.
#define ONE_WATCH_COVERS_ALL scn_native_names_are_strict

typedef struct watched_folder {
    uv_fs_event_t events;
    scn_folder_watch *watch;
    uint64_t inode;
    bool kept;
    char path[];
} watched_folder;

struct scn_folder_watch {
    uv_loop_t *loop;
    scn_folder_changed *on_change;
    void *user;
    scn_table folders; // by path
};

scn_folder_watch *scn_folder_watch_start(uv_loop_t *loop, scn_folder_changed *on_change,
                                         void *user) {
    scn_folder_watch *watch = scn_alloc(sizeof *watch);
    *watch = (scn_folder_watch){.loop = loop, .on_change = on_change, .user = user};
    return watch;
}

static void on_event(uv_fs_event_t *events, const char *name, int kinds, int status) {
    (void)kinds;
    const watched_folder *folder = events->data;
    char *file = status == 0 && name ? scn_filepath_join(folder->path, name) : NULL;
    folder->watch->on_change(folder->watch->user, file);
    free(file);
}

static void on_closed(uv_handle_t *handle) {
    free(handle->data);
}

static void drop(scn_folder_watch *watch, watched_folder *folder) {
    scn_table_remove(&watch->folders, scn_str_of(folder->path));
    uv_close((uv_handle_t *)&folder->events, on_closed);
}

void scn_folder_watch_keep(scn_folder_watch *watch, const char *path) {
    watched_folder *folder = scn_table_get(&watch->folders, scn_str_of(path));
    scn_file_info info;
    if ((!folder && ONE_WATCH_COVERS_ALL && watch->folders.count > 0) ||
        !scn_file_stat(path, &info, NULL)) {
        return;
    }
    if (folder && folder->inode != info.inode) {
        drop(watch, folder);
        folder = NULL;
    }
    if (!folder) {
        size_t size = strlen(path) + 1;
        folder = scn_alloc(sizeof *folder + size);
        memcpy(folder->path, path, size);
        folder->watch = watch;
        folder->inode = info.inode;
        uv_fs_event_init(watch->loop, &folder->events);
        folder->events.data = folder;
        uv_fs_event_start(&folder->events, on_event, path, UV_FS_EVENT_RECURSIVE);
        scn_table_put(&watch->folders, scn_str_of(folder->path), folder);
    }
    folder->kept = true;
}

void scn_folder_watch_drop_rest(scn_folder_watch *watch) {
    for (size_t i = watch->folders.count; i-- > 0;) {
        watched_folder *folder = watch->folders.items[i].value;
        if (!folder->kept) {
            drop(watch, folder);
        }
        folder->kept = false;
    }
}

void scn_folder_watch_stop(scn_folder_watch *watch) {
    while (watch->folders.count > 0) {
        drop(watch, watch->folders.items[0].value);
    }
    scn_table_free(&watch->folders);
    free(watch);
}
