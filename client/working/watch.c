#include "client/working/watch.h"

#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/working/exchange.h"
#include "client/working/state.h"

#include <uv.h>

#define TICK_MS 200
#define SETTLE_MS 10     // after an event, so that a save's burst of them is one look
#define BUSY_POLL_MS 20  // closing a file makes no event
#define BUSY_SLOW_MS 250 // once it has been busy for a second
#define RESCAN_MS 2000   // events can be lost, and network drives make none
#define WRITE_GAP_MS 100 // so that a colleague's drag does not rewrite the file on every frame
#define TROUBLE_MS 1000  // a file that is saved by deleting it first is missing for a moment
#define SEARCH_SHARE 200 // looking for newly tracked files gets one part in so many of the time

typedef struct watcher watcher;

typedef struct watched {
    watcher *owner;
    scn_working *working;
    char *name; // within the folder that is watched
    uv_fs_event_t events;
    uv_timer_t timer;
    int handles;
    bool waiting;   // for its timer, and so not to be hurried
    bool retry_due; // for work that the server refused
    bool archived;
    int64_t busy_since;
    int64_t written_at;
    scn_error failure; // of our own last attempt
    int64_t trouble_since;
    scn_file_hash told; // of the trouble that was last reported
} watched;

struct watcher {
    uv_loop_t loop;
    uv_timer_t tick;
    const scn_invite *invite;
    const scn_watch_options *options;
    SCN_VECTOR(watched *) files;
    scn_exchange *exchange;
    int64_t search_at;
    enum {
        NEVER_TRIED,
        ONLINE,
        OFFLINE
    } connection;
    scn_error failure;
};

static void on_timer(uv_timer_t *timer);

static void come_back(watched *file, int64_t after_ms) {
    file->waiting = after_ms < RESCAN_MS;
    uv_update_time(&file->owner->loop);
    uv_timer_start(&file->timer, on_timer, (uint64_t)after_ms, 0);
}

// Tells of trouble once, and only when it has lasted.
static void tell_user(watched *file) {
    scn_working *w = file->working;
    scn_error stuck = scn_news_stuck(w);
    if (!w->trouble.status && w->state != SCN_FILE_HELD) {
        w->trouble = file->failure.status ? file->failure : stuck;
    }
    bool troubled = w->state == SCN_FILE_HELD || (w->trouble.status && w->state != SCN_FILE_BUSY);
    scn_file_hash trouble = {0};
    if (troubled) {
        trouble = w->state == SCN_FILE_HELD ? w->hash : scn_hash_of(scn_str_of(w->trouble.message));
    }
    int64_t now = scn_steady_ms();
    file->trouble_since = !troubled ? 0 : file->trouble_since ? file->trouble_since : now;
    bool is_new = troubled && !scn_hash_equal(trouble, file->told);
    if (is_new && !w->hash.text[0] && now - file->trouble_since < TROUBLE_MS) {
        is_new = false;
    } else if (w->state != SCN_FILE_BUSY) {
        file->told = trouble;
    }
    const scn_watch_options *options = file->owner->options;
    if (is_new || w->notes.list.count || json_array_size(w->conflicts)) {
        options->on_news(options->user, w, is_new);
    }
    scn_notes_free(&w->notes);
}

// Returns how long it may be left alone.
static int64_t write_back(watched *file) {
    scn_working *w = file->working;
    scn_replica_status status = scn_replica_get_status(w->replica);
    if (file->owner->connection != OFFLINE && !status.settled && !status.stuck.status) {
        return RESCAN_MS;
    }
    int64_t early = file->written_at + WRITE_GAP_MS - scn_steady_ms();
    if (early > 0) {
        return early;
    }
    scn_file_hash before = w->hash;
    if (!scn_working_update(w, &file->failure) && file->failure.status == SCN_CONFLICT) {
        file->failure = (scn_error){0};
        w->reread = true;
        return BUSY_POLL_MS;
    }
    if (!scn_hash_equal(before, w->hash)) {
        file->written_at = scn_steady_ms();
    }
    return RESCAN_MS;
}

// Trying at every look would repeat a refusal without end, so it takes a start, a save or the
// scene's return from the archive.
static bool retry_if_due(watched *file) {
    bool was_archived = file->archived;
    file->archived = scn_replica_get_status(file->working->replica).archived;
    bool due = file->retry_due || (was_archived && !file->archived);
    file->retry_due = due && file->working->state == SCN_FILE_BUSY;
    return !due || scn_working_retry(file->working, &file->failure);
}

static void tend(watched *file) {
    scn_working *w = file->working;
    if (scn_working_is_orphaned(w)) {
        file->owner->search_at = scn_steady_ms();
        return;
    }
    int64_t wait = RESCAN_MS;
    file->failure = (scn_error){0};
    if (scn_working_capture(w, &file->failure) && retry_if_due(file)) {
        scn_exchange_advance(file->owner->exchange, w);
        wait = write_back(file);
    }
    int64_t now = scn_steady_ms();
    file->busy_since = w->state != SCN_FILE_BUSY ? 0 : file->busy_since ? file->busy_since : now;
    if (file->busy_since) {
        wait = now - file->busy_since < 1000 ? BUSY_POLL_MS : BUSY_SLOW_MS;
    }
    tell_user(file);
    come_back(file, wait);
}

static void on_timer(uv_timer_t *timer) {
    tend(timer->data);
}

static void on_event(uv_fs_event_t *events, const char *name, int kinds, int status) {
    (void)kinds;
    watched *file = events->data;
    if (status == 0 && name && strcmp(name, file->name) != 0) {
        return;
    }
    file->working->reread = file->retry_due = true;
    come_back(file, SETTLE_MS);
}

static void on_progress(void *user, scn_working *working) {
    const watcher *self = user;
    for (size_t i = 0; i < self->files.count; i++) {
        if (self->files.items[i]->working == working && !self->files.items[i]->waiting) {
            come_back(self->files.items[i], 0);
        }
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
    watched *file = handle->data;
    if (--file->handles == 0) {
        free(file);
    }
}

static void drop(watched *file) {
    scn_working_close(file->working);
    free(file->name);
    uv_close((uv_handle_t *)&file->events, on_closed);
    uv_close((uv_handle_t *)&file->timer, on_closed);
}

// A watch on the file itself would end with the first save that renames another over it.
static void add(watcher *self, scn_working *working) {
    watched *file = scn_alloc(sizeof *file);
    *file = (watched){.owner = self, .working = working, .handles = 2, .retry_due = true};
    uv_fs_event_init(&self->loop, &file->events);
    uv_timer_init(&self->loop, &file->timer);
    file->events.data = file->timer.data = file;
    char *target = scn_filepath_resolve(working->paths.file, NULL);
    char *folder = scn_filepath_folder(target ? target : working->paths.file);
    file->name = scn_strdup(scn_filepath_name(target ? target : working->paths.file));
    int code = uv_fs_event_start(&file->events, on_event, folder, 0);
    scn_notes_add(&working->notes, SCN_NOTE_OTHER, "watching it as the scene \"%s\"",
                  scn_replica_get_status(working->replica).name);
    if (code != 0) {
        scn_notes_add(&working->notes, SCN_NOTE_OTHER,
                      "the system will not tell of saves (%s), so they may take %d s to be noticed",
                      uv_strerror(code), RESCAN_MS / 1000);
    }
    free(folder);
    free(target);
    SCN_PUSH(self->files, file);
    come_back(file, 0);
}

static void disconnect(watcher *self) {
    if (self->exchange) {
        scn_exchange_stop(self->exchange);
    }
    self->exchange = NULL;
}

static void drop_untracked(watcher *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->files.count; i++) {
        watched *file = self->files.items[i];
        if (!scn_working_is_orphaned(file->working)) {
            self->files.items[kept++] = file;
            continue;
        }
        disconnect(self);
        scn_notes_add(&file->working->notes, SCN_NOTE_OTHER, "it is no longer tracked");
        self->options->on_news(self->options->user, file->working, false);
        drop(file);
    }
    self->files.count = kept;
}

// A file that `publish` or `clone` is still busy with is left to them, unless we are just starting.
static bool add_if_new(watcher *self, const char *path, scn_error *error) {
    for (size_t i = 0; i < self->files.count; i++) {
        if (strcmp(self->files.items[i]->working->paths.file, path) == 0) {
            return true;
        }
    }
    scn_working_options options = {.pull_only = self->options->pull_only, .patient = true};
    scn_working *working = scn_working_open(path, &options, error);
    if (!working) {
        return false;
    }
    bool ready =
        !self->search_at || (scn_record_refresh(working, NULL) && working->record.attached);
    for (size_t i = 0; ready && i < self->files.count; i++) {
        ready = self->files.items[i]->working->store_info.inode != working->store_info.inode ||
                self->files.items[i]->working->store_info.device != working->store_info.device;
    }
    if (ready) {
        disconnect(self);
        add(self, working);
    } else {
        scn_working_close(working);
    }
    return true;
}

static bool search(watcher *self, scn_error *error) {
    const scn_watch_options *options = self->options;
    int64_t start = scn_steady_ms();
    drop_untracked(self);
    scn_arena arena = {0};
    scn_strs paths = {0};
    for (size_t i = 0; i < options->file_count; i++) {
        SCN_PUSH(paths, scn_str_of(options->files[i]));
    }
    bool found = options->file_count || scn_working_find_files(".", &arena, &paths, error);
    int64_t pause = (scn_steady_ms() - start) * SEARCH_SHARE;
    for (size_t i = 0; i < paths.count; i++) {
        found = add_if_new(self, paths.items[i].ptr, error) && found;
    }
    free(paths.items);
    scn_arena_free(&arena);
    self->search_at = start + (pause > RESCAN_MS ? pause : RESCAN_MS);

    if (!self->exchange) {
        SCN_VECTOR(scn_working *) copies = {0};
        for (size_t i = 0; i < self->files.count; i++) {
            SCN_PUSH(copies, self->files.items[i]->working);
        }
        scn_exchange_options callbacks = {.user = self,
                                          .on_progress = on_progress,
                                          .on_connection = on_connection,
                                          .timeout_ms = options->timeout_ms};
        self->exchange =
            scn_exchange_start(&self->loop, self->invite, copies.items, copies.count, &callbacks);
        free(copies.items);
    }
    return found;
}

static void on_tick(uv_timer_t *tick) {
    watcher *self = tick->data;
    scn_error ignored;
    if (self->options->should_stop(self->options->user)) {
        uv_stop(&self->loop);
    } else if (scn_steady_ms() >= self->search_at) {
        search(self, &ignored);
    }
}

bool scn_watch(const scn_invite *invite, const scn_watch_options *options, scn_error *error) {
    watcher self = {.invite = invite, .options = options};
    int code = uv_loop_init(&self.loop);
    if (code != 0) {
        return scn_fail(error, SCN_IO, "cannot use the network: %s", uv_strerror(code));
    }
    uv_timer_init(&self.loop, &self.tick);
    self.tick.data = &self;
    uv_timer_start(&self.tick, on_tick, TICK_MS, TICK_MS);
    if (search(&self, &self.failure) && !self.files.count) {
        scn_fail(&self.failure, SCN_NOT_FOUND, SCN_NOTHING_TRACKED);
    }
    if (!self.failure.status) {
        uv_run(&self.loop, UV_RUN_DEFAULT);
    }

    disconnect(&self);
    for (size_t i = 0; i < self.files.count; i++) {
        scn_error ignored;
        if (self.connection != NEVER_TRIED) {
            scn_working_capture(self.files.items[i]->working, &ignored);
        }
        drop(self.files.items[i]);
    }
    free(self.files.items);
    uv_close((uv_handle_t *)&self.tick, NULL);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    uv_loop_close(&self.loop);
    return !self.failure.status || scn_fail(error, self.failure.status, "%s", self.failure.message);
}
