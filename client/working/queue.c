// Putting edits in the outbox, together with what waits there and what the server has refused.
#include "client/working/state.h"
#include "client/working/unsent.h"

static const char *join_messages(scn_arena *arena, const char *earlier, const char *later) {
    if (!earlier || !later || scn_str_ends(scn_str_of(earlier), later)) {
        return earlier ? earlier : later;
    }
    return scn_str_format(arena, "%s; %s", earlier, later).ptr;
}

static bool join_with_last(scn_working *w, const scn_diff *edits, scn_scene *after,
                           const char *message) {
    size_t pending = scn_replica_get_status(w->replica).pending;
    scn_work last = pending ? scn_replica_work(w->replica, pending - 1) : (scn_work){0};
    scn_diff earlier = {0};
    scn_diff both = {0};
    scn_error ignored;
    bool joined = pending && !last.frozen && !last.recovered &&
                  scn_diff_read(&earlier, last.diff, "unsent work", NULL) &&
                  scn_join_edits(&both, &earlier, edits, after);
    scn_work_options options = {.message = join_messages(&both.arena, last.message, message)};
    joined = joined && scn_replica_replace(w->replica, last.id, &both, &options, &ignored);
    scn_diff_free(&earlier);
    scn_diff_free(&both);
    return joined;
}

// Edits that pass a limit when joined may still go by themselves.
static bool add_or_join(scn_working *w, const scn_diff *edits, scn_scene *after,
                        const char *message, scn_error *error) {
    return !edits->changes.count || join_with_last(w, edits, after, message) ||
           scn_replica_add(w->replica, edits, &(scn_work_options){.message = message}, NULL, error);
}

static bool report_dropped(scn_working *w, const scn_error *reason, scn_error *error) {
    scn_buf text = {0};
    scn_diff_write(&w->record.refused, &text);
    char *copy = scn_keep_copy(&w->paths, SCN_KEPT_DIFF, scn_buf_str(&text), error);
    scn_buf_free(&text);
    if (!copy) {
        return false;
    }
    scn_news_of_unsent(w, scn_str_of(reason->message), copy);
    free(copy);
    return true;
}

// For edits that do not follow from the refused work. That goes first, or is reported as left out.
static bool add_in_turn(scn_working *w, const scn_diff *edits, const char *message,
                        scn_error *error) {
    scn_work_options options = {.message = message};
    scn_error reason;
    int64_t first = 0;
    int64_t second = 0;
    bool retried = scn_replica_add(w->replica, &w->record.refused, NULL, &first, &reason);
    bool added = scn_replica_add(w->replica, edits, &options, &second, error);
    if (added && (retried || report_dropped(w, &reason, error))) {
        return true;
    }
    if (added || retried) {
        scn_replica_replace(w->replica, added ? second : first, NULL, NULL, &reason);
    }
    return false;
}

bool scn_working_enqueue(scn_working *w, const scn_diff *edits, scn_scene *after,
                         const char *message, scn_error *error) {
    scn_record *record = &w->record;
    scn_diff all = {0};
    bool added = scn_join_edits(&all, &record->refused, edits, after)
                     ? add_or_join(w, &all, after, message, error)
                     : add_in_turn(w, edits, message, error);
    scn_diff_free(&all);
    if (!added) {
        return scn_error_context(error, "%s", w->paths.file);
    }
    scn_diff_free(&record->refused);
    free(record->refusal);
    record->refusal = NULL;
    record->agreed = 0;
    return true;
}

bool scn_working_try_candidate(scn_working *w, scn_error *error) {
    const scn_diff *edits = &w->candidate.verdict.edits;
    const scn_scene *view = scn_replica_view(w->replica, error);
    if (!view) {
        return false;
    }
    scn_scene *trial = scn_scene_copy(view);
    scn_diff all = {0};
    scn_outcome outcome = {0};
    bool joined = scn_join_edits(&all, &w->record.refused, edits, w->candidate.save.scene);
    if (!scn_apply(trial, joined ? &all : edits, NULL, &outcome, &w->trouble)) {
        scn_error_context(&w->trouble, "%s", w->paths.file);
        w->state = SCN_FILE_REFUSED;
    }
    scn_outcome_free(&outcome);
    scn_diff_free(&all);
    scn_scene_free(trial);
    return true;
}

static bool retry(scn_working *w, scn_error *error) {
    if (!w->record.refusal || w->state != SCN_FILE_REFUSED || w->reread ||
        !scn_hash_equal(w->hash, w->record.disk)) {
        return true;
    }
    if (!scn_record_load_versions(w, error) || !scn_replica_begin(w->replica, error)) {
        return false;
    }
    scn_error still_refused;
    bool queued = scn_working_enqueue(w, &(scn_diff){0}, w->memory.latest, w->options.message,
                                      &still_refused);
    if (!scn_record_commit(w, NULL, error)) {
        return false;
    }
    if (queued) {
        w->state = SCN_FILE_TAKEN;
        w->trouble = (scn_error){0};
    }
    return true;
}

bool scn_working_retry(scn_working *w, scn_error *error) {
    if (!w->record.refusal) {
        return true;
    }
    if (!scn_working_lock(w, error)) {
        return false;
    }
    bool retried = retry(w, error);
    scn_working_unlock(w);
    return retried;
}

bool scn_working_label(scn_working *w, scn_error *error) {
    if (!w->options.message) {
        return true;
    }
    if (!scn_replica_begin(w->replica, error)) {
        return false;
    }
    bool labelled = true;
    for (size_t i = 0; labelled && i < scn_replica_get_status(w->replica).pending; i++) {
        scn_work work = scn_replica_work(w->replica, i);
        scn_work_options options = {.message = w->options.message, .unchecked = true};
        scn_diff diff = {0};
        if (!work.frozen && !work.recovered && !work.message &&
            scn_diff_read(&diff, work.diff, "unsent work", NULL)) {
            labelled = scn_replica_replace(w->replica, work.id, &diff, &options, error);
        }
        scn_diff_free(&diff);
    }
    return scn_replica_commit(w->replica, error) && labelled;
}
