#include "client/tracked/watch.h"

#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/tracked/exchange.h"

#include <uv.h>

enum {
    TICK_MS = 200,
    SETTLE_MS = 10,  // after an event, so that a save's burst of them is one look
    GATHER_MS = 100, // so that a colleague's drag is not stored frame by frame
    // Events can be lost, network drives make none, and nor does git when it leaves the file alone.
    POLL_MS = 400,
    SEARCH_MS = 2000,
    TIME_SHARE = 400, // polling and searching each get one part in so many of the time
};

typedef struct watcher watcher;

typedef struct watched {
    watcher *owner;
    scn_tracked *tracked;
    char *name; // within the folder that is watched
    uv_fs_event_t events;
} watched;

struct watcher {
    uv_loop_t loop;
    uv_timer_t tick;
    const scn_watch_options *options;
    scn_working_options working;
    SCN_VECTOR(watched *) files;
    scn_exchange *exchange;
    int64_t poll_at;
    int64_t search_at;
    enum {
        NEVER_TRIED,
        ONLINE,
        OFFLINE
    } connection;
    scn_error failure;
};

static scn_file_events *events_of(scn_tracked *tracked) {
    return scn_working_events(scn_tracked_working(tracked));
}

static void on_event(uv_fs_event_t *events, const char *name, int kinds, int status) {
    (void)kinds;
    watched *file = events->data;
    if (status != 0 || !name || strcmp(name, file->name) == 0) {
        scn_tracked_touch(file->tracked);
        scn_exchange_schedule(file->owner->exchange, file->tracked, SETTLE_MS);
    }
}

static void on_turn(void *user, scn_tracked *tracked, bool explain) {
    watcher *self = user;
    if (scn_tracked_is_orphaned(tracked)) {
        self->search_at = scn_steady_ms();
    } else {
        self->options->on_turn(self->options->user, tracked, explain);
    }
}

static void on_connection(void *user, const scn_error *error) {
    watcher *self = user;
    if (error && (error->status == SCN_DENIED || error->status == SCN_VERSION)) {
        self->failure = *error;
        uv_stop(&self->loop);
    } else if (self->connection != (error ? OFFLINE : ONLINE)) {
        self->connection = error ? OFFLINE : ONLINE;
        self->options->on_connection(self->options->user, error);
    }
}

static void on_closed(uv_handle_t *handle) {
    free(handle->data);
}

static void drop(watched *file) {
    scn_exchange_remove(file->owner->exchange, file->tracked);
    scn_tracked_close(file->tracked);
    free(file->name);
    uv_close((uv_handle_t *)&file->events, on_closed);
}

// A watch on the file itself would end with the first save that renames another over it.
static void add(watcher *self, scn_tracked *tracked) {
    watched *file = scn_alloc(sizeof *file);
    *file = (watched){.owner = self, .tracked = tracked};
    uv_fs_event_init(&self->loop, &file->events);
    file->events.data = file;
    char *target = scn_filepath_resolve(scn_tracked_file(tracked), NULL);
    const char *path = target ? target : scn_tracked_file(tracked);
    char *folder = scn_filepath_folder(path);
    file->name = scn_strdup(scn_filepath_name(path));
    int code = uv_fs_event_start(&file->events, on_event, folder, 0);
    scn_file_events_add(events_of(tracked), SCN_FILE_OTHER, "watching it as the scene \"%s\"",
                        scn_working_get_status(scn_tracked_working(tracked)).name);
    if (code != 0) {
        scn_file_events_add(events_of(tracked), SCN_FILE_OTHER,
                            "the system will not tell of saves (%s), so they are noticed a little "
                            "later",
                            uv_strerror(code));
    }
    free(folder);
    free(target);
    SCN_PUSH(self->files, file);
    scn_exchange_add(self->exchange, tracked);
}

// Its store may only have moved, as into a new .git.
static void drop_orphan(watcher *self, watched *file) {
    const char *path = scn_tracked_file(file->tracked);
    scn_tracked *again = scn_tracked_open(path, &self->working, NULL);
    if (!again) {
        scn_file_events_add(events_of(file->tracked), SCN_FILE_OTHER, "it is no longer tracked%s",
                            scn_file_exists(path) ? "" : ", and has been moved or deleted");
        self->options->on_turn(self->options->user, file->tracked, false);
    }
    scn_tracked_close(again);
    drop(file);
}

static void drop_orphans(watcher *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->files.count; i++) {
        watched *file = self->files.items[i];
        if (scn_tracked_is_orphaned(file->tracked)) {
            drop_orphan(self, file);
        } else {
            self->files.items[kept++] = file;
        }
    }
    self->files.count = kept;
}

// A file that `publish` or `clone` is still busy with is left to them, unless we are just starting.
static bool add_if_new(watcher *self, const char *path, size_t *coming, scn_error *error) {
    for (size_t i = 0; i < self->files.count; i++) {
        if (strcmp(scn_tracked_file(self->files.items[i]->tracked), path) == 0) {
            return true;
        }
    }
    scn_tracked *tracked = scn_tracked_open(path, &self->working, error);
    if (!tracked) {
        return false;
    }
    bool ready = !self->search_at || scn_working_get_status(scn_tracked_working(tracked)).attached;
    *coming += !ready;
    for (size_t i = 0; ready && i < self->files.count; i++) {
        ready = !scn_tracked_is_same(self->files.items[i]->tracked, tracked);
    }
    if (ready) {
        add(self, tracked);
    } else {
        scn_tracked_close(tracked);
    }
    return true;
}

static int64_t next_time(int64_t start, int64_t least_ms) {
    int64_t pause = (scn_steady_ms() - start) * TIME_SHARE;
    return start + (pause > least_ms ? pause : least_ms);
}

// Returns how many files are watched, or soon will be. `error` tells of any that cannot be.
static size_t search(watcher *self, scn_error *error) {
    const scn_watch_options *options = self->options;
    int64_t start = scn_steady_ms();
    scn_arena arena = {0};
    scn_strs paths = {0};
    for (size_t i = 0; i < options->file_count; i++) {
        SCN_PUSH(paths, scn_str_of(options->files[i]));
    }
    if (!options->file_count) {
        scn_own_store_list_files(".", &arena, &paths, error);
    }
    int64_t next = next_time(start, SEARCH_MS);
    drop_orphans(self);
    size_t coming = 0;
    for (size_t i = 0; i < paths.count; i++) {
        scn_error cause;
        if (!add_if_new(self, paths.items[i].ptr, &coming, &cause)) {
            *error = cause;
        }
    }
    free(paths.items);
    scn_arena_free(&arena);
    self->search_at = next;
    return self->files.count + coming;
}

static void poll_files(watcher *self) {
    int64_t start = scn_steady_ms();
    for (size_t i = 0; i < self->files.count; i++) {
        scn_tracked *tracked = self->files.items[i]->tracked;
        if (scn_tracked_is_stale(tracked)) {
            scn_exchange_schedule(self->exchange, tracked, 0);
        }
    }
    int64_t next = next_time(start, POLL_MS);
    self->poll_at = next < start + SEARCH_MS ? next : start + SEARCH_MS;
}

static void on_tick(uv_timer_t *tick) {
    watcher *self = tick->data;
    scn_error ignored;
    if (self->options->should_stop(self->options->user)) {
        uv_stop(&self->loop);
    } else if (scn_steady_ms() >= self->search_at && !search(self, &ignored)) {
        scn_fail(&self->failure, SCN_NOT_FOUND,
                 "there is nothing left to watch, since no file is tracked where it was; if the "
                 "folder has moved, run `scenesync watch` in its new place");
        uv_stop(&self->loop);
    } else if (scn_steady_ms() >= self->poll_at) {
        poll_files(self);
    }
}

bool scn_watch(const scn_invite *invite, const scn_watch_options *options, scn_error *error) {
    watcher self = {.options = options,
                    .working = {.pull_only = options->pull_only, .patient = true}};
    int code = uv_loop_init(&self.loop);
    if (code != 0) {
        return scn_fail(error, SCN_IO, "cannot use the network: %s", uv_strerror(code));
    }
    uv_timer_init(&self.loop, &self.tick);
    self.tick.data = &self;
    uv_timer_start(&self.tick, on_tick, TICK_MS, TICK_MS);
    self.exchange = scn_exchange_start(&self.loop, invite,
                                       &(scn_exchange_options){.user = &self,
                                                               .on_turn = on_turn,
                                                               .on_connection = on_connection,
                                                               .timeout_ms = options->timeout_ms,
                                                               .gather_ms = GATHER_MS});
    if (!search(&self, &self.failure) && !self.failure.status) {
        scn_fail(&self.failure, SCN_NOT_FOUND, SCN_NOTHING_TRACKED);
    }
    if (!self.failure.status) {
        uv_run(&self.loop, UV_RUN_DEFAULT);
    }

    // A last save is taken, and waits for the next sync.
    for (size_t i = 0; i < self.files.count; i++) {
        if (self.connection != NEVER_TRIED) {
            scn_tracked_turn(self.files.items[i]->tracked, SCN_TURN_SYNC, (scn_str){0}, NULL);
        }
        drop(self.files.items[i]);
    }
    scn_exchange_stop(self.exchange);
    free(self.files.items);
    uv_close((uv_handle_t *)&self.tick, NULL);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    uv_loop_close(&self.loop);
    return !self.failure.status || scn_fail(error, self.failure.status, "%s", self.failure.message);
}
