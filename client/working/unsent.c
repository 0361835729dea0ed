// A row of refused work names the replica's rejection until the user has a copy, and then gets the
// diff from it.
#include "client/working/unsent.h"

#include "client/saves/join.h"
#include "client/working/locked.h"

typedef SCN_VECTOR(scn_diff) pieces;

static scn_db *db_of(const scn_replica *replica) {
    return scn_local_db(scn_replica_store(replica));
}

#define KEY_OF(replica) SCN_INT(scn_replica_key(replica))

static void add_row(scn_replica *replica, int64_t rejection, const scn_error *reason,
                    scn_str diff) {
    scn_db_run(
        db_of(replica),
        "INSERT INTO working_refused (replica, number, rejection, reason, diff, abandoned)"
        " SELECT ?1, coalesce(max(number), 0) + 1, nullif(?2, 0), ?3, nullif(?4, x''), ?2 = 0"
        " FROM working_refused WHERE replica = ?1",
        SCN_VALUES(KEY_OF(replica), SCN_INT(rejection), SCN_STRING(reason->message),
                   SCN_BLOB(diff)));
}

void scn_unsent_on_event(scn_replica *replica, const scn_replica_event *event) {
    if (event->kind == SCN_REPLICA_REFUSED && !event->recovered) {
        add_row(replica, event->rejection, event->error, (scn_str){0});
    } else if (event->kind == SCN_REPLICA_ACCEPTED && !event->recovered) {
        scn_locked_add(replica, event->body, json_object_get(event->header, "conflicts"));
    }
}

static const char *join_messages(scn_arena *arena, const char *earlier, const char *later) {
    if (!earlier || !later || scn_str_ends(scn_str_of(earlier), later)) {
        const char *only = earlier ? earlier : later;
        return only ? scn_str_copy(arena, scn_str_of(only)).ptr : NULL;
    }
    return scn_str_format(arena, "%s; %s", earlier, later).ptr;
}

static bool join_with_last(scn_replica *replica, const scn_diff *edits, scn_scene *after,
                           const char *message) {
    size_t pending = scn_replica_get_status(replica).pending;
    scn_work last = pending ? scn_replica_work(replica, pending - 1) : (scn_work){0};
    scn_diff earlier = {0};
    scn_diff both = {0};
    scn_error ignored;
    bool joined = pending && !last.frozen && !last.recovered &&
                  scn_diff_read(&earlier, last.diff, "unsent work", NULL) &&
                  scn_join_edits(&both, &earlier, edits, after);
    scn_work_options options = {.message = join_messages(&both.arena, last.message, message)};
    joined = joined && scn_replica_replace(replica, last.id, &both, &options, &ignored);
    scn_diff_free(&earlier);
    scn_diff_free(&both);
    return joined;
}

// Edits that pass a limit when joined may still go by themselves.
static bool add_or_join(scn_replica *replica, const scn_diff *edits, scn_scene *after,
                        const char *message, scn_error *error) {
    return !edits->changes.count || join_with_last(replica, edits, after, message) ||
           scn_replica_add(replica, edits, &(scn_work_options){.message = message}, NULL, error);
}

static bool is_any_in_flight(scn_replica *replica) {
    for (size_t i = 0; i < scn_replica_get_status(replica).pending; i++) {
        scn_work work = scn_replica_work(replica, i);
        if (work.frozen || work.recovered) {
            return true;
        }
    }
    return scn_db_number(db_of(replica),
                         "SELECT 1 FROM working_refused WHERE replica = ? AND diff IS NULL",
                         SCN_VALUES(KEY_OF(replica)));
}

static void add_piece(scn_replica *replica, pieces *list, scn_str text) {
    scn_diff added = {0};
    if (scn_diff_read(&added, text, "unsent work", NULL)) {
        SCN_PUSH(*list, added);
    } else {
        scn_db_damaged(db_of(replica), "some unsent work cannot be read");
    }
}

static void read_refused(scn_replica *replica, pieces *list) {
    scn_db *db = db_of(replica);
    scn_rows *row = scn_db_query(db,
                                 "SELECT diff FROM working_refused"
                                 " WHERE replica = ? AND diff IS NOT NULL AND NOT abandoned"
                                 " ORDER BY number",
                                 SCN_VALUES(KEY_OF(replica)));
    while (scn_db_next(db, row)) {
        add_piece(replica, list, scn_column_str(row, 0));
    }
}

static void free_pieces(pieces *list) {
    for (size_t i = 0; i < list->count; i++) {
        scn_diff_free(&list->items[i]);
    }
    free(list->items);
}

static void abandon(scn_replica *replica, const scn_diff *diff, const scn_error *reason) {
    scn_buf text = {0};
    scn_diff_write(diff, &text);
    add_row(replica, 0, reason, scn_buf_str(&text));
    scn_buf_free(&text);
}

// Joins the edits with the pieces that they follow from, and returns how many are left before
// those.
static size_t join_from_last(scn_diff *all, const pieces *before, scn_scene *after) {
    size_t apart = before->count;
    scn_diff longer = {0};
    for (; apart > 0 && scn_join_edits(&longer, &before->items[apart - 1], all, after); apart--) {
        scn_diff_free(all);
        *all = longer;
        longer = (scn_diff){0};
    }
    return apart;
}

static bool fits_behind(scn_replica *replica, const scn_diff *before, size_t count,
                        const scn_diff *edits, scn_error *error) {
    const scn_scene *confirmed = scn_replica_confirmed(replica, error);
    if (!confirmed) {
        return false;
    }
    scn_scene *trial = scn_scene_copy(confirmed);
    bool fits = true;
    for (size_t i = 0; i <= count; i++) {
        scn_outcome outcome = {0};
        fits = scn_apply(trial, i < count ? &before[i] : edits, NULL, &outcome, error);
        scn_outcome_free(&outcome);
    }
    scn_scene_free(trial);
    return fits;
}

// The outbox is filled anew: first what goes by itself or is left out, and then the edits.
static bool requeue(scn_replica *replica, const scn_diff *before, size_t count,
                    const scn_diff *edits, const char *message, scn_error *error) {
    scn_unsent_discard_refused(replica);
    bool added = true;
    while (added && scn_replica_get_status(replica).pending) {
        added = scn_replica_replace(replica, scn_replica_work(replica, 0).id, NULL, NULL, error);
    }
    for (size_t i = 0; added && i < count; i++) {
        scn_error reason;
        if (!scn_replica_add(replica, &before[i], NULL, NULL, &reason)) {
            abandon(replica, &before[i], &reason);
        }
    }
    added = added &&
            (!edits->changes.count ||
             scn_replica_add(replica, edits, &(scn_work_options){.message = message}, NULL, error));
    return added || scn_db_fail(db_of(replica), error);
}

// What was queued after the refused work must not go before it.
static bool add_with_refused(scn_replica *replica, pieces *before, const scn_diff *edits,
                             scn_scene *after, const char *message, scn_error *error) {
    scn_arena arena = {0};
    const char *messages = NULL;
    for (size_t i = 0; i < scn_replica_get_status(replica).pending; i++) {
        scn_work work = scn_replica_work(replica, i);
        add_piece(replica, before, work.diff);
        messages = join_messages(&arena, messages, work.message);
    }
    messages = join_messages(&arena, messages, message);
    scn_diff all = {0};
    scn_diff_append(&all, edits);
    size_t apart = join_from_last(&all, before, after);
    bool added = fits_behind(replica, before->items, apart, &all, error) &&
                 requeue(replica, before->items, apart, &all, messages, error);
    scn_diff_free(&all);
    scn_arena_free(&arena);
    return added;
}

bool scn_unsent_add(scn_replica *replica, const scn_diff *edits, scn_scene *after,
                    const char *message, scn_error *error) {
    scn_diff rebased = {0};
    edits = scn_locked_rebase(replica, edits, &rebased) ? &rebased : edits;
    pieces before = {0};
    if (!is_any_in_flight(replica)) {
        read_refused(replica, &before);
    }
    bool added = before.count ? add_with_refused(replica, &before, edits, after, message, error)
                              : add_or_join(replica, edits, after, message, error);
    free_pieces(&before);
    scn_diff_free(&rebased);
    return added;
}

bool scn_unsent_would_fit(scn_replica *replica, const scn_diff *edits, scn_scene *after,
                          scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    bool fits = scn_unsent_add(replica, edits, after, NULL, error);
    scn_replica_roll_back(replica);
    return fits;
}

bool scn_unsent_label(scn_replica *replica, const char *message, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    bool labelled = true;
    for (size_t i = 0; labelled && i < scn_replica_get_status(replica).pending; i++) {
        scn_work work = scn_replica_work(replica, i);
        scn_work_options options = {.message = message, .unchecked = true};
        scn_diff diff = {0};
        if (!work.frozen && !work.recovered && !work.message &&
            scn_diff_read(&diff, work.diff, "unsent work", NULL)) {
            labelled = scn_replica_replace(replica, work.id, &diff, &options, error);
        }
        scn_diff_free(&diff);
    }
    return scn_replica_commit(replica, error) && labelled;
}

bool scn_unsent_gather(scn_replica *replica, scn_diff *changes, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    pieces list = {0};
    read_refused(replica, &list);
    for (size_t i = 0; i < scn_replica_get_status(replica).pending; i++) {
        add_piece(replica, &list, scn_replica_work(replica, i).diff);
    }
    for (size_t i = 0; i < list.count; i++) {
        scn_diff_append(changes, &list.items[i]);
    }
    free_pieces(&list);
    return scn_replica_commit(replica, error);
}

bool scn_unsent_get_refusal(scn_replica *replica, scn_refusal *refusal, scn_error *error) {
    *refusal = (scn_refusal){0};
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_db *db = db_of(replica);
    scn_rows *row = scn_db_query(
        db,
        "SELECT reason FROM working_refused WHERE replica = ? AND NOT abandoned ORDER BY number",
        SCN_VALUES(KEY_OF(replica)));
    if (scn_db_next(db, row)) {
        scn_fail(&refusal->reason, SCN_SCHEMA, "%.*s", SCN_FMT(scn_column_str(row, 0)));
        refusal->exists = true;
        refusal->can_retry = !is_any_in_flight(replica);
    }
    scn_db_stop(row);
    return scn_replica_commit(replica, error);
}

void scn_unsent_discard_refused(scn_replica *replica) {
    scn_db_run(db_of(replica), "DELETE FROM working_refused WHERE replica = ? AND NOT abandoned",
               SCN_VALUES(KEY_OF(replica)));
}

static void find_abandoned(scn_replica *replica, scn_undelivered *work) {
    scn_db *db = db_of(replica);
    scn_rows *row = scn_db_query(
        db, "SELECT number, reason, diff FROM working_refused WHERE replica = ? AND abandoned",
        SCN_VALUES(KEY_OF(replica)));
    if (scn_db_next(db, row)) {
        *work = (scn_undelivered){true, scn_column_int(row, 0), .abandoned = true};
        scn_buf_add(&work->reason, scn_column_str(row, 1));
        scn_buf_add(&work->body, scn_column_str(row, 2));
    }
    scn_db_stop(row);
}

bool scn_unsent_next_undelivered(scn_replica *replica, scn_undelivered *work, scn_error *error) {
    scn_undelivered_free(work);
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    scn_arena arena = {0};
    scn_rejections rejections = {0};
    bool read = scn_replica_rejections(replica, &arena, &rejections, error);
    if (read && rejections.count) {
        const scn_rejection *first = &rejections.items[0];
        *work = (scn_undelivered){true, first->id, .whole_scene = first->whole_scene};
        scn_buf_add(&work->reason, first->reason);
        read = scn_replica_read_rejection(replica, first->id, &work->body, error);
    } else {
        find_abandoned(replica, work);
    }
    free(rejections.items);
    scn_arena_free(&arena);
    return scn_replica_commit(replica, error) && read;
}

bool scn_unsent_copied(scn_replica *replica, const scn_undelivered *work, bool *waits,
                       scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return false;
    }
    *waits = false;
    bool dropped = true;
    if (work->abandoned) {
        scn_db_run(db_of(replica), "DELETE FROM working_refused WHERE replica = ? AND number = ?",
                   SCN_VALUES(KEY_OF(replica), SCN_INT(work->number)));
    } else {
        *waits = scn_db_run(
            db_of(replica),
            "UPDATE working_refused SET diff = ?, rejection = NULL"
            " WHERE replica = ? AND rejection = ?",
            SCN_VALUES(SCN_BLOB(scn_buf_str(&work->body)), KEY_OF(replica), SCN_INT(work->number)));
        dropped = scn_replica_drop_rejection(replica, work->number, error);
    }
    return scn_replica_commit(replica, error) && dropped;
}

void scn_undelivered_free(scn_undelivered *work) {
    scn_buf_free(&work->reason);
    scn_buf_free(&work->body);
    *work = (scn_undelivered){0};
}
