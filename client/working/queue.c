// Putting edits in the outbox, together with what waits there and what the server has refused.
#include "client/working/state.h"
#include "client/working/unsent.h"

static const char *join_messages(scn_arena *arena, const char *earlier, const char *later) {
    if (!earlier || !later || scn_str_ends(scn_str_of(earlier), later))
        return earlier ? earlier : later;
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

bool scn_working_enqueue(scn_working *w, const scn_diff *edits, scn_scene *after,
                         const char *message, scn_error *error) {
    scn_record *record = &w->record;
    scn_diff all = {0};
    if (!scn_join_edits(&all, &record->refused, edits, after))
        scn_diff_append(&all, edits); // the refused work is still among the kept copies
    bool added = add_or_join(w, &all, after, message, error);
    scn_diff_free(&all);
    if (!added)
        return scn_error_context(error, "%s", w->paths.file);
    scn_diff_free(&record->refused);
    free(record->refusal);
    record->refused = (scn_diff){0};
    record->refusal = NULL;
    record->agreed = 0;
    return true;
}

bool scn_working_label(scn_working *w, scn_error *error) {
    if (!w->options.message)
        return true;
    if (!scn_replica_begin(w->replica, error))
        return false;
    bool labelled = true;
    for (size_t i = 0; labelled && i < scn_replica_get_status(w->replica).pending; i++) {
        scn_work work = scn_replica_work(w->replica, i);
        scn_work_options options = {.message = w->options.message, .unchecked = true};
        scn_diff diff = {0};
        if (!work.frozen && !work.recovered && !work.message &&
            scn_diff_read(&diff, work.diff, "unsent work", NULL))
            labelled = scn_replica_replace(w->replica, work.id, &diff, &options, error);
        scn_diff_free(&diff);
    }
    return scn_replica_commit(w->replica, error) && labelled;
}
