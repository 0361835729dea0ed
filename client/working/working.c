// Opening, locking and inspecting a working copy.
#include "client/working/describe.h"
#include "client/working/state.h"

#define LOCK_WAIT_MS 120000

static bool not_tracked(const char *file, scn_error *error) {
    return scn_fail(error, SCN_NOT_FOUND,
                    "%s is not tracked; `scenesync publish` shares a file, and `scenesync clone` "
                    "gets a scene from the server",
                    file);
}

static bool open_replica(scn_working *w, scn_error *error) {
    scn_replica_options options = {.path = w->paths.store,
                                   .pull_only = w->options.pull_only,
                                   .on_event = scn_news_notify,
                                   .context = w};
    w->replica = scn_replica_open(&options, error);
    if (!w->replica || !scn_replica_begin(w->replica, error)) {
        return false;
    }
    scn_record_create_table(scn_replica_store(w->replica));
    return scn_replica_commit(w->replica, error) &&
           scn_file_stat(w->paths.store, &w->store_info, error);
}

scn_working *scn_working_open_store(const char *file, const scn_working_options *options,
                                    bool create, scn_error *error) {
    scn_working *w = scn_alloc(sizeof *w);
    w->paths = scn_working_paths_of(file);
    w->options = options ? *options : (scn_working_options){0};
    w->generation = -1;
    w->reread = true;
    w->conflicts = json_array();
    bool there = scn_file_exists(w->paths.store) ||
                 (create ? scn_working_folder_make(&w->paths, error) : not_tracked(file, error));
    if (there && open_replica(w, error)) {
        return w;
    }
    scn_working_close(w);
    return NULL;
}

scn_working *scn_working_open(const char *file, const scn_working_options *options,
                              scn_error *error) {
    scn_working *w = scn_working_open_store(file, options, false, error);
    if (w && !scn_replica_get_status(w->replica).name[0]) {
        not_tracked(file, error);
        scn_working_close(w);
        return NULL;
    }
    return w;
}

void scn_working_close(scn_working *working) {
    if (!working) {
        return;
    }
    scn_replica_close(working->replica);
    scn_file_lock_release(working->lock);
    scn_record_forget(working);
    scn_news_forget_authors(working);
    free(working->authors.items);
    free(working->own_asides.items);
    free(working->outbox.items);
    scn_arena_free(&working->outbox_texts);
    json_decref(working->conflicts);
    scn_notes_free(&working->notes);
    scn_buf_free(&working->bytes);
    scn_working_paths_free(&working->paths);
    free(working);
}

bool scn_working_is_orphaned(const scn_working *w) {
    scn_file_info info;
    return !scn_file_stat(w->paths.store, &info, NULL) || info.inode != w->store_info.inode;
}

bool scn_working_lock(scn_working *w, scn_error *error) {
    if (w->lock_depth++ == 0 && !scn_working_is_orphaned(w)) {
        w->lock = scn_file_lock_take(w->paths.lock, LOCK_WAIT_MS, error);
    }
    if (scn_working_is_orphaned(w)) {
        not_tracked(w->paths.file, error);
    } else if (w->lock && scn_record_refresh(w, error)) {
        return true;
    } else if (!w->lock && error && error->status == SCN_CONFLICT) {
        scn_fail(error, SCN_IO, "another scenesync is busy with %s; try again when it has ended",
                 w->paths.file);
    }
    scn_working_unlock(w);
    return false;
}

void scn_working_unlock(scn_working *w) {
    if (--w->lock_depth == 0) {
        scn_file_lock_release(w->lock);
        w->lock = NULL;
    }
}

const char *scn_working_word(scn_working *w) {
    const char *file = w->paths.file;
    if (!strpbrk(file, " '&;()<>|*?[]#~")) {
        return file;
    }
    return scn_str_format(&w->notes.arena, "\"%s\"", file).ptr;
}

scn_working_status scn_working_get_status(const scn_working *working) {
    scn_replica_status replica = scn_replica_get_status(working->replica);
    const scn_scene *latest = working->memory.latest;
    return (scn_working_status){
        .file = working->paths.file,
        .name = replica.name,
        .revision = replica.revision,
        .schema = latest ? scn_scene_schema(latest)->name.ptr : NULL,
        .entities = latest ? scn_scene_count(latest) : 0,
        .state = working->state,
        .accident = working->accident,
        .trouble = working->trouble,
        .offered = working->offered,
        .new_here = working->new_here,
        .sent = working->sent,
        .received = working->received,
    };
}

scn_notes scn_working_take_notes(scn_working *working) {
    scn_notes notes = working->notes;
    working->notes = (scn_notes){0};
    return notes;
}

json_t *scn_working_take_conflicts(scn_working *working) {
    json_t *conflicts = working->conflicts;
    working->conflicts = json_array();
    return conflicts;
}

// Appends the changes of the outbox and those that the server refused.
static void gather_unsent(scn_working *w, scn_diff *unsent) {
    scn_diff_append(unsent, &w->record.refused);
    size_t pending = scn_replica_get_status(w->replica).pending;
    for (size_t i = 0; i < pending; i++) {
        scn_diff work = {0};
        if (scn_diff_read(&work, scn_replica_work(w->replica, i).diff, "unsent work", NULL)) {
            scn_diff_append(unsent, &work);
        }
        scn_diff_free(&work);
    }
}

static bool inspect(scn_working *w, scn_working_report *report, scn_error *error) {
    scn_diff unsent = {0};
    scn_diff kept = {0};
    gather_unsent(w, &unsent);
    bool has_save = w->record.has_versions && scn_working_look(w);
    if (has_save && !w->record.no_base && !scn_working_try_candidate(w, error)) {
        scn_diff_free(&unsent);
        return false;
    }
    if (has_save) {
        scn_diff_append(&unsent, &w->candidate.verdict.edits);
    }
    scn_diff_invert(&kept, has_save ? &w->candidate.verdict.lacked : &w->record.lacked);
    report->unsent = unsent.changes.count;
    report->kept = kept.changes.count;
    bool described = report->unsent + report->kept > 0 && scn_record_load_versions(w, error);
    if (described) {
        report->unsent_summary =
            scn_describe(&report->arena, w->memory.latest, unsent.changes.items, report->unsent);
        report->kept_summary =
            scn_describe(&report->arena, w->memory.latest, kept.changes.items, report->kept);
    }
    scn_diff_free(&unsent);
    scn_diff_free(&kept);
    scn_kept_copies(&w->paths, &report->arena, &report->copies);
    report->conflicts = scn_replica_conflicts(w->replica, error);
    return report->conflicts && (described || report->unsent + report->kept == 0);
}

bool scn_working_inspect(scn_working *working, scn_working_report *report, scn_error *error) {
    *report = (scn_working_report){0};
    if (!scn_working_lock(working, error)) {
        return false;
    }
    bool inspected = inspect(working, report, error);
    scn_working_unlock(working);
    return inspected;
}

void scn_working_report_free(scn_working_report *report) {
    json_decref(report->conflicts);
    free(report->copies.items);
    scn_arena_free(&report->arena);
    *report = (scn_working_report){0};
}

// Unsent work is in the file too, unless that has been overwritten since.
static bool keep_unsent(scn_working *w, scn_notes *notes, scn_error *error) {
    if (!scn_working_take_doubted(w, error)) {
        return false;
    }
    scn_diff unsent = {0};
    gather_unsent(w, &unsent);
    size_t count = unsent.changes.count;
    scn_buf text = {0};
    scn_diff_write(&unsent, &text);
    char *copy = count ? scn_keep_copy(&w->paths, SCN_KEPT_DIFF, scn_buf_str(&text), error) : NULL;
    if (copy) {
        scn_notes_add(notes, SCN_NOTE_OTHER,
                      "%zu unsent change%s will not be sent; `scenesync submit` can send %s", count,
                      count == 1 ? "" : "s", copy);
    }
    bool kept = copy || !count;
    free(copy);
    scn_buf_free(&text);
    scn_diff_free(&unsent);
    return kept;
}

bool scn_working_untrack(scn_working *working, scn_notes *notes, scn_error *error) {
    bool removed = scn_working_lock(working, error) && keep_unsent(working, notes, error);
    scn_working_paths paths = working->paths;
    working->paths = (scn_working_paths){0};
    scn_working_close(working);
    removed = removed && scn_working_folder_remove(&paths, error);
    scn_working_paths_free(&paths);
    return removed;
}
