#include "client/tracked/tracked.h"

#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/tracked/disk_file.h"
#include "client/tracked/kept.h"
#include "client/tracked/project_folder.h"
#include "client/tracked/repositories.h"
#include "client/tracked/shared_assets.h"
#include "client/working/tables.h"
#include "common/base/limits.h"

enum {
    LOCK_WAIT_MS = 120000,
    BUSY_WAIT_MS = 5000,
    BUSY_POLL_MS = 25,
    LARGE_FILE_BYTES = 8 << 20,
};

struct scn_tracked {
    scn_own_store location; // with no `store` or `root` when the store is borrowed
    scn_local *store;
    scn_local *project_store; // the same, if it is a project's that was opened for this file
    scn_file_info store_info;
    int64_t store_generation; // as of the last turn
    scn_working *working;
    bool patient;
    bool is_new;
    int64_t busy_since;

    scn_file_lock *lock;
    int lock_depth;
    scn_disk_file disk;
    scn_schema *schema; // for finding the assets
    scn_assets *assets; // shared; NULL between turns, and for an editor with no project file
    scn_git *git;
    uint64_t git_generation; // as of the last turn

    // What the answers of one turn point to.
    scn_git_review review;
    scn_buf answer;
};

static bool not_tracked(const char *file, scn_error *error) {
    return scn_fail(error, SCN_NOT_FOUND,
                    "%s is not tracked; `scenesync publish` shares a file, and `scenesync clone` "
                    "gets a scene from the server",
                    file);
}

// Takes over the location.
static scn_tracked *open_in(scn_own_store location, scn_local *store, int64_t key,
                            const scn_working_options *options, scn_error *error) {
    scn_tracked *t = scn_alloc(sizeof *t);
    t->location = location;
    t->disk.path = location.file;
    t->patient = options && options->patient;
    t->store = store ? store : scn_local_open(location.store, NULL, error);
    if (t->store && (store || scn_file_stat(location.store, &t->store_info, error))) {
        t->working = scn_working_open(t->store, key, location.file, options, error);
    }
    if (!t->working) {
        scn_tracked_close(t);
        return NULL;
    }
    return t;
}

scn_tracked *scn_tracked_open_at(const scn_tracked_place *place, const scn_working_options *options,
                                 scn_error *error) {
    scn_own_store location = {.file = scn_strdup(place->file),
                              .lock = scn_strdup(place->lock),
                              .kept = scn_strdup(place->kept)};
    return open_in(location, place->store, place->key, options, error);
}

scn_tracked *scn_tracked_open_alone(const char *file, const scn_working_options *options,
                                    scn_error *error) {
    scn_own_store location;
    if (!scn_own_store_find(file, &location)) {
        not_tracked(file, error);
        return NULL;
    }
    scn_tracked *t = open_in(location, NULL, SCN_LOCAL_FIRST_KEY, options, error);
    if (t && !scn_working_get_status(t->working).name[0]) {
        not_tracked(file, error);
        scn_tracked_close(t);
        return NULL;
    }
    return t;
}

scn_tracked *scn_tracked_open(const char *file, const scn_working_options *options,
                              scn_error *error) {
    scn_project_folder project;
    int64_t key;
    scn_tracked *t = NULL;
    bool located = scn_project_locate(file, &project, &key, error);
    if (located && key) {
        scn_arena arena = {0};
        scn_tracked_place place = scn_project_place(&project, key, file, &arena);
        t = scn_tracked_open_at(&place, options, error);
        scn_arena_free(&arena);
    }
    if (t) {
        t->project_store = project.store;
        project.store = NULL;
    }
    scn_project_folder_close(&project);
    return located && !key ? scn_tracked_open_alone(file, options, error) : t;
}

void scn_tracked_close(scn_tracked *tracked) {
    if (!tracked) {
        return;
    }
    scn_working_close(tracked->working);
    if (tracked->location.store) {
        scn_local_close(tracked->store);
    }
    scn_local_close(tracked->project_store);
    scn_file_lock_release(tracked->lock);
    scn_disk_file_unload(&tracked->disk);
    scn_schema_release(tracked->schema);
    scn_repository_release(tracked->git);
    scn_own_store_free(&tracked->location);
    free(tracked);
}

scn_working *scn_tracked_working(scn_tracked *tracked) {
    return tracked->working;
}

const char *scn_tracked_file(const scn_tracked *tracked) {
    return tracked->location.file;
}

const char *scn_tracked_kept_folder(const scn_tracked *tracked) {
    return tracked->location.kept;
}

bool scn_tracked_is_new(const scn_tracked *tracked) {
    return tracked->is_new;
}

bool scn_tracked_is_orphaned(const scn_tracked *tracked) {
    scn_file_info info;
    // The store's path may be relative to the current folder, and so outlive a move of the root.
    return tracked->location.store && (!scn_file_exists(tracked->location.root) ||
                                       !scn_file_stat(tracked->location.store, &info, NULL) ||
                                       info.inode != tracked->store_info.inode);
}

bool scn_tracked_is_same(const scn_tracked *a, const scn_tracked *b) {
    return a->location.store && a->store_info.inode == b->store_info.inode &&
           a->store_info.device == b->store_info.device;
}

bool scn_tracked_lock(scn_tracked *tracked, scn_error *error) {
    if (tracked->lock_depth++ == 0 && !scn_tracked_is_orphaned(tracked)) {
        tracked->lock = scn_file_lock_take(tracked->location.lock, LOCK_WAIT_MS, error);
    }
    if (scn_tracked_is_orphaned(tracked)) {
        not_tracked(tracked->location.file, error);
    } else if (tracked->lock) {
        return true;
    } else if (error && error->status == SCN_CONFLICT) {
        scn_fail(error, SCN_IO, "another scenesync is busy with %s; try again when it has ended",
                 tracked->location.file);
    }
    scn_tracked_unlock(tracked);
    return false;
}

void scn_tracked_unlock(scn_tracked *tracked) {
    if (--tracked->lock_depth == 0) {
        scn_file_lock_release(tracked->lock);
        tracked->lock = NULL;
    }
}

// Carrying out actions

static bool keep_copy(scn_tracked *t, scn_copy_kind kind, scn_str content, scn_error *error) {
    char *path = scn_kept_add(t->location.kept, t->location.file, kind, content, error);
    scn_buf_set_len(&t->answer, 0);
    scn_buf_add_text(&t->answer, path);
    free(path);
    return t->answer.len > 0;
}

// A save that lands just as we replace the file is put back. If we crash before that, it is left
// beside the file under a temporary name, where nobody would look.
static bool rescue_displaced(scn_tracked *t, const char *path, scn_error *error) {
    scn_buf bytes = {0};
    bool safe = scn_file_read(path, SCN_MAX_SCENE_BYTES, &bytes, error);
    if (safe && !scn_working_knows_file(t->working, scn_hash_of(scn_buf_str(&bytes)))) {
        safe = keep_copy(t, SCN_COPY_DISPLACED, scn_buf_str(&bytes), error);
        if (safe) {
            scn_file_events_add(
                scn_working_events(t->working), SCN_FILE_REFUSED,
                "a save was made just as scenesync was cut off while updating the "
                "file, and was not sent. Save again if your editor still has it; if "
                "not, copy %s over the file",
                t->answer.ptr);
        }
    }
    scn_buf_free(&bytes);
    return safe && scn_file_remove(path, error);
}

static bool clear_up(scn_tracked *t, scn_error *error) {
    scn_arena arena = {0};
    scn_strs displaced = {0};
    scn_file_clear_up(t->location.file, &arena, &displaced);
    bool cleared = true;
    for (size_t i = 0; cleared && i < displaced.count; i++) {
        cleared = rescue_displaced(t, displaced.items[i].ptr, error);
    }
    free(displaced.items);
    scn_arena_free(&arena);
    return cleared;
}

// The work tree is looked for each time, since `git init` may come at any.
static const scn_git_review *review_git(scn_tracked *t, scn_git_question question,
                                        scn_error *error) {
    scn_git *git = scn_repository_of(t->location.file);
    scn_repository_release(t->git);
    t->git = git;
    char *path = git ? scn_git_path_of(git, t->location.file) : NULL;
    if (!path) {
        return NULL;
    }
    t->git_generation = scn_git_generation(git);
    question.path = path;
    question.now = scn_clock_ms();
    bool reviewed = scn_git_review_file(git, &question, &t->review, error);
    free(path);
    return reviewed ? &t->review : NULL;
}

// A blob that git no longer has is no version of anything.
static void read_blob(scn_tracked *t, scn_str blob) {
    char *path = scn_git_path_of(t->git, t->location.file);
    scn_buf_set_len(&t->answer, 0);
    if (!path || !scn_git_read(t->git, path, blob, &t->answer, NULL)) {
        scn_buf_set_len(&t->answer, 0);
    }
    free(path);
}

static scn_answer carry_out(scn_tracked *t, const scn_action *action) {
    scn_answer answer = {0};
    scn_error *error = &answer.error;
    bool done = true;
    switch (action->kind) {
    case SCN_ACTION_READ_FILE:
        done = (!action->after_crash || clear_up(t, error)) && scn_disk_file_read(&t->disk, error);
        answer.bytes = scn_buf_str(&t->disk.bytes);
        answer.hash = t->disk.hash;
        break;
    case SCN_ACTION_REVIEW_GIT:
        answer.review = review_git(t, action->question, error);
        done = answer.review || !error->status;
        break;
    case SCN_ACTION_READ_BLOB:
        read_blob(t, action->content);
        answer.bytes = scn_buf_str(&t->answer);
        break;
    case SCN_ACTION_FIND_MISSING:
        if (t->assets) {
            scn_assets_keep_missing(t->assets, action->needs);
        } else {
            action->needs->count = 0;
        }
        break;
    case SCN_ACTION_KEEP_COPY:
        done = keep_copy(t, action->copy, action->content, error);
        answer.bytes = scn_buf_str(&t->answer);
        break;
    default:
        done = scn_disk_file_write(&t->disk, action->content, action->hash, error);
    }
    error->status = done ? SCN_OK : error->status;
    return answer;
}

// The engine's project file is read only once there is a scene whose schema names it.
static void find_assets(scn_tracked *t) {
    scn_str text = scn_str_of(scn_replica_get_status(scn_working_replica(t->working)).schema_text);
    if (text.len && (!t->schema || !scn_str_equal(t->schema->text, text))) {
        scn_schema_release(t->schema);
        t->schema = scn_local_read_schema(t->store, text, NULL);
    }
    if (t->schema && t->schema->habits.project_suffix.len) {
        t->assets = scn_shared_assets(t->location.file, t->schema);
    }
    scn_working_set_assets(t->working, t->assets ? scn_assets_folder(t->assets) : NULL);
}

// Reading the stored scene needs room for its text for a moment. For a large file that seems to
// have been saved, that is best over before the file is in memory too.
static void load_first(scn_tracked *t) {
    scn_file_info info;
    if (!t->disk.bytes.len && scn_file_stat(t->location.file, &info, NULL) &&
        info.size > LARGE_FILE_BYTES && info.modified_ns > t->store_info.modified_ns) {
        scn_working_latest(t->working, NULL);
    }
}

static void take_turn(scn_tracked *t, scn_turn_kind kind, scn_str content) {
    load_first(t);
    find_assets(t);
    scn_action action =
        scn_working_start(t->working, &(scn_turn){kind, scn_steady_ms() + 1, content});
    while (action.kind != SCN_ACTION_NONE) {
        scn_answer answer = carry_out(t, &action);
        action = scn_working_continue(t->working, &answer);
    }
    t->assets = NULL;
    scn_working_set_assets(t->working, NULL);
    scn_git_review_free(&t->review);
    scn_buf_free(&t->answer);
    t->answer = (scn_buf){0};
    t->store_generation = scn_local_generation(t->store);
}

static bool waits_for_busy_file(scn_tracked *t) {
    scn_working_status status = scn_working_get_status(t->working);
    if (t->patient || status.state != SCN_WORKING_BUSY || status.failure.status) {
        t->busy_since = 0;
        return false;
    }
    t->busy_since = t->busy_since ? t->busy_since : scn_steady_ms();
    if (scn_steady_ms() - t->busy_since > BUSY_WAIT_MS) {
        return false;
    }
    scn_sleep_ms(BUSY_POLL_MS);
    return true;
}

bool scn_tracked_turn(scn_tracked *tracked, scn_turn_kind kind, scn_str content, scn_error *error) {
    scn_error failure;
    if (!scn_tracked_lock(tracked, &failure)) {
        scn_working_skip_turn(tracked->working, scn_steady_ms() + 1, &failure);
        return scn_fail(error, failure.status, "%s", failure.message);
    }
    do {
        take_turn(tracked, kind, content);
    } while (waits_for_busy_file(tracked));
    scn_tracked_unlock(tracked);
    failure = scn_working_get_status(tracked->working).failure;
    return !failure.status || scn_fail(error, failure.status, "%s", failure.message);
}

void scn_tracked_touch(scn_tracked *tracked) {
    tracked->disk.is_current = false;
}

bool scn_tracked_is_stale(scn_tracked *tracked) {
    if (scn_disk_file_has_changed(&tracked->disk) ||
        (tracked->git && scn_repository_generation(tracked->git) > tracked->git_generation)) {
        return true;
    }
    if (scn_local_begin(tracked->store, NULL)) {
        scn_local_commit(tracked->store, NULL);
    }
    return scn_local_generation(tracked->store) != tracked->store_generation;
}

void scn_tracked_unload(scn_tracked *tracked) {
    scn_working_unload(tracked->working);
    scn_disk_file_unload(&tracked->disk);
    scn_schema_release(tracked->schema);
    tracked->schema = NULL;
}

// Starting and ending

static bool read_patiently(scn_tracked *t, scn_error *error) {
    scn_error cause;
    for (int64_t start = scn_steady_ms(); !scn_disk_file_read(&t->disk, &cause);) {
        if (cause.status != SCN_CONFLICT || scn_steady_ms() - start > BUSY_WAIT_MS) {
            return scn_fail(error, cause.status == SCN_CONFLICT ? SCN_BAD_INPUT : cause.status,
                            "%s", cause.message);
        }
        scn_sleep_ms(BUSY_POLL_MS);
    }
    return true;
}

static bool lock_to_start(scn_tracked *t, scn_error *error) {
    if (!scn_tracked_lock(t, error)) {
        return false;
    }
    t->is_new =
        !scn_working_latest(t->working, NULL) && !scn_working_get_status(t->working).revision;
    return true;
}

bool scn_tracked_start_publish(scn_tracked *tracked, const char *name, const scn_schema *schema,
                               scn_error *error) {
    if (!lock_to_start(tracked, error)) {
        return false;
    }
    bool started = (!tracked->is_new || read_patiently(tracked, error)) &&
                   scn_working_publish(tracked->working, name, scn_buf_str(&tracked->disk.bytes),
                                       schema, scn_clock_ms(), error);
    scn_tracked_unlock(tracked);
    return started;
}

bool scn_tracked_start_clone(scn_tracked *tracked, const char *name, scn_error *error) {
    if (!lock_to_start(tracked, error)) {
        return false;
    }
    bool started = scn_working_clone(tracked->working, name, error);
    scn_tracked_unlock(tracked);
    return started;
}

static scn_tracked *open_or_make(const char *file, scn_error *error) {
    scn_own_store location;
    if (!scn_own_store_find(file, &location) && !scn_own_store_make(file, &location, error)) {
        return NULL;
    }
    return open_in(location, NULL, SCN_LOCAL_FIRST_KEY, NULL, error);
}

// Leaves nothing behind of an attempt that failed.
static scn_tracked *conclude(scn_tracked *t, bool started) {
    if (started) {
        return t;
    }
    scn_file_events ignored = {0};
    if (t->is_new) {
        scn_tracked_untrack(t, &ignored, NULL);
    } else {
        scn_tracked_close(t);
    }
    scn_file_events_clear(&ignored);
    return NULL;
}

scn_tracked *scn_tracked_publish(const char *file, const char *name, const scn_schema *schema,
                                 scn_error *error) {
    scn_file_info info;
    scn_tracked *t = scn_file_stat(file, &info, error) ? open_or_make(file, error) : NULL;
    return t ? conclude(t, scn_tracked_start_publish(t, name, schema, error)) : NULL;
}

scn_tracked *scn_tracked_clone(const char *file, const char *name, scn_error *error) {
    scn_file_info info;
    if (scn_file_stat(file, &info, NULL) && !info.is_file) {
        scn_fail(error, SCN_BAD_INPUT, "%s is not an ordinary file; name the file to write", file);
        return NULL;
    }
    scn_tracked *t = scn_filepath_check_name(file, error) ? open_or_make(file, error) : NULL;
    return t ? conclude(t, scn_tracked_start_clone(t, name, error)) : NULL;
}

// Unsent work is in the file too, unless that has been overwritten since.
static bool keep_unsent(scn_tracked *t, scn_file_events *events, scn_error *error) {
    scn_diff unsent = {0};
    scn_buf text = {0};
    bool kept = scn_tracked_turn(t, SCN_TURN_CAPTURE, (scn_str){0}, error) &&
                scn_working_unsent(t->working, &unsent, NULL, error);
    size_t count = unsent.changes.count;
    if (kept && count) {
        scn_diff_write(&unsent, &text);
        kept = keep_copy(t, SCN_COPY_DIFF, scn_buf_str(&text), error);
    }
    if (kept && count) {
        scn_file_events_add(events, SCN_FILE_OTHER,
                            "%zu unsent change%s will not be sent; `scenesync submit` can send %s",
                            count, count == 1 ? "" : "s", t->answer.ptr);
    }
    scn_buf_free(&t->answer);
    scn_buf_free(&text);
    scn_diff_free(&unsent);
    return kept;
}

// Closes it, and if `removes`, removes its store or its rows.
static bool end(scn_tracked *t, bool removes, scn_error *error) {
    scn_own_store location = t->location;
    scn_local *store = t->store;
    int64_t key = scn_replica_key(scn_working_replica(t->working));
    t->location = (scn_own_store){.store = scn_strdup(location.store)};
    scn_tracked_close(t);
    bool removed = removes;
    if (removes && location.store) {
        removed = scn_own_store_remove(&location, error);
    } else if (removes && (removed = scn_local_begin(store, error))) {
        scn_local_erase(store, key);
        removed = scn_local_commit(store, error);
    }
    scn_own_store_free(&location);
    return removed;
}

bool scn_tracked_untrack(scn_tracked *tracked, scn_file_events *events, scn_error *error) {
    if (tracked->project_store) {
        scn_fail(error, SCN_BAD_INPUT,
                 "%s is one of a project's scenes; to leave it alone, add it to `ignore` in "
                 "scenesync.yaml",
                 tracked->location.file);
        return end(tracked, false, error);
    }
    return end(tracked, scn_tracked_lock(tracked, error) && keep_unsent(tracked, events, error),
               error);
}

bool scn_tracked_move_to(scn_tracked *tracked, const scn_tracked_place *place, scn_error *error) {
    bool copied = scn_tracked_lock(tracked, error) &&
                  scn_working_tables_migrate(place->store, error) &&
                  scn_local_begin(place->store, error);
    if (copied) {
        scn_local_import(place->store, place->key, tracked->store, SCN_LOCAL_FIRST_KEY);
        copied = scn_local_commit(place->store, error);
    }
    char *above = scn_filepath_folder(place->kept);
    if (copied && scn_file_exists(tracked->location.kept) && scn_folder_make(above, NULL)) {
        scn_folder_move(tracked->location.kept, place->kept,
                        NULL); // or else they stay where they are
    }
    free(above);
    return end(tracked, copied, error);
}

bool scn_tracked_git_bookmark(const char *file, scn_buf *bookmark) {
    scn_tracked *t = scn_tracked_open(file, NULL, NULL);
    bool follows = t && scn_working_git_bookmark(t->working, bookmark);
    scn_tracked_close(t);
    return follows;
}
