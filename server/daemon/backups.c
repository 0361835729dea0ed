#include "server/daemon/backups.h"

#include "server/daemon/log.h"

#include <errno.h>
#include <unistd.h>

#define PREFIX "scenesync-"
#define SUFFIX ".backup"
#define PARTIAL ".scenesync-partial"
#define RETRY_AFTER 300000

// False for any name that we did not give, so that an operator's own files are left alone.
static bool time_of(scn_str name, int64_t *time) {
    return scn_str_ends(name, SUFFIX) &&
           scn_disk_read_stamp(scn_str_slice(name, strlen(PREFIX), name.len - strlen(SUFFIX)),
                               time);
}

static void remove_file(const scn_backups *backups, scn_arena *arena, scn_str name) {
    const char *path = scn_str_format(arena, "%s/%s", backups->path, name.ptr).ptr;
    if (unlink(path) != 0) {
        scn_log(SCN_LOG_WARNING, "cannot remove %s: %s", path, strerror(errno));
    }
}

static void remove_partial(const scn_backups *backups, scn_arena *arena) {
    scn_strs names = {0};
    scn_disk_list(backups->path, PARTIAL, arena, &names, NULL);
    for (size_t i = 0; i < names.count; i++) {
        remove_file(backups, arena, names.items[i]);
    }
    free(names.items);
}

// The one just made always stays, even if a wrong clock once named others for the future.
static void remove_old(const scn_backups *backups, scn_arena *arena) {
    scn_strs names = {0};
    scn_disk_list(backups->path, PREFIX, arena, &names, NULL);
    int64_t kept = 1;
    for (size_t i = names.count; i-- > 0;) {
        int64_t time = 0;
        if (time_of(names.items[i], &time) && time < backups->began &&
            ++kept > backups->settings->backup_keep) {
            remove_file(backups, arena, names.items[i]);
        }
    }
    free(names.items);
}

static void make_backup(uv_work_t *work) {
    scn_backups *backups = work->data;
    scn_arena arena = {0};
    const char *partial = scn_str_format(&arena, "%s/" PARTIAL, backups->path).ptr;
    const char *whole = scn_str_format(&arena, "%s/" PREFIX "%s" SUFFIX, backups->path,
                                       scn_disk_stamp(&arena, backups->began).ptr)
                            .ptr;
    // A copy of a damaged store must not push the good ones out.
    scn_store_report report;
    scn_error error;
    remove_partial(backups, &arena);
    backups->made = scn_disk_make_folder(backups->path, &error) &&
                    scn_store_backup(backups->store, partial, &error) &&
                    scn_store_verify(&(scn_store_options){.path = partial}, &report, &error) &&
                    scn_file_rename(partial, whole, &error);
    remove_partial(backups, &arena);
    if (backups->made) {
        remove_old(backups, &arena);
        scn_log(SCN_LOG_INFO, "backed up to %s", whole);
    } else {
        scn_log(SCN_LOG_ERROR, "the scheduled backup failed: %s", error.message);
    }
    scn_arena_free(&arena);
}

static void record_backup(scn_backups *backups, int64_t time) {
    backups->due = time + backups->settings->backup_every;
    backups->metrics->last_backup = (uint64_t)(time / 1000);
}

static void on_backup_done(uv_work_t *work, int status) {
    (void)status;
    scn_backups *backups = work->data;
    backups->running = false;
    if (backups->made) {
        backups->metrics->backups++;
        record_backup(backups, backups->began);
    } else {
        int64_t every = backups->settings->backup_every;
        backups->metrics->failed_backups++;
        backups->due = scn_wall_clock() + (every < RETRY_AFTER ? every : RETRY_AFTER);
    }
}

bool scn_backups_open(scn_backups *backups, const scn_settings *settings, scn_folder *folder,
                      scn_metrics *metrics, scn_error *error) {
    *backups = (scn_backups){.settings = settings,
                             .store = &folder->store,
                             .path = settings->backup_dir,
                             .metrics = metrics,
                             .due = settings->backup_every ? 0 : INT64_MAX,
                             .work.data = backups};
    if (!settings->backup_every) {
        return true;
    }
    if (!backups->path) {
        backups->path = scn_str_format(&folder->names, "%s/backups", folder->path).ptr;
    }

    scn_arena arena = {0};
    scn_strs names = {0};
    bool listed = scn_disk_make_folder(backups->path, error) &&
                  scn_disk_list(backups->path, PREFIX, &arena, &names, error);
    for (size_t i = 0; i < names.count; i++) {
        int64_t time = 0;
        if (time_of(names.items[i], &time) && time <= scn_wall_clock()) {
            record_backup(backups, time);
        }
    }
    free(names.items);
    scn_arena_free(&arena);
    return listed || scn_error_context(error, "--backup-dir");
}

void scn_backups_tick(scn_backups *backups, uv_loop_t *loop, int64_t now) {
    if (backups->running || now < backups->due) {
        return;
    }
    backups->running = true;
    backups->began = now;
    uv_queue_work(loop, &backups->work, make_backup, on_backup_done);
}
