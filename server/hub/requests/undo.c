// Taking revisions back, as a new one: their changes, and what they did to conflicts.
#include "server/hub/merge_note.h"
#include "server/hub/pending.h"
#include "server/hub/requests/handlers.h"
#include "server/store/resolutions.h"

#define MAX_BATCHES 10000

typedef SCN_VECTOR(int64_t) revision_list; // newest first

static bool has_anything_to_undo(const scn_revision *revision) {
    return revision->number > 1 &&
           (revision->changes > 0 || scn_str_is(revision->kind, "resolve") ||
            scn_str_is(revision->kind, "undo") || scn_str_is(revision->kind, "merge"));
}

// Taking back.

// The steps of a drag become one change, from where it ended to where it began. Otherwise an edit
// by someone else that equals one of the steps would be taken for part of it.
static void join_steps(scn_diff *inverse) {
    scn_table latest = {0}; // entity to its last change so far
    scn_change *changes = inverse->changes.items;
    size_t count = 0;
    for (size_t i = 0; i < inverse->changes.count; i++) {
        scn_change *last = scn_table_get(&latest, changes[i].entity);
        if (last && last->kind == SCN_SET && changes[i].kind == SCN_SET &&
            scn_path_equal(last->path, changes[i].path)) {
            last->to = changes[i].to;
        } else {
            changes[count] = changes[i];
            scn_table_put(&latest, changes[count].entity, &changes[count]);
            count++;
        }
    }
    inverse->changes.count = count;
    scn_table_free(&latest);
}

static bool take_back_changes(scn_pending *pending, const revision_list *targets,
                              scn_conflict_list *left, scn_error *error) {
    scn_diff inverse = {0};
    for (size_t i = 0; i < targets->count; i++) {
        scn_revision revision;
        scn_diff effects = {0};
        if (scn_revisions_find(pending->db, pending->room->id, targets->items[i], &revision) &&
            scn_revisions_diff(pending->db, &revision, &effects)) {
            scn_diff_invert(&inverse, &effects);
        }
        scn_diff_free(&effects);
    }
    join_steps(&inverse);
    bool applied = scn_pending_apply(pending, &inverse, left, error);
    scn_diff_free(&inverse);
    return applied;
}

static int newest_first(const void *a, const void *b) {
    return (*(const int64_t *)a < *(const int64_t *)b) -
           (*(const int64_t *)a > *(const int64_t *)b);
}

// The conflicts that a revision closed are opened again. Those that an undo reopened are closed
// again, which makes undoing it a redo. Those that an edit ran into stay, unless `withdraw`; those
// that a merge ran into go, if its source still has their values.
static void take_back_conflicts(scn_pending *pending, const revision_list *targets, bool withdraw) {
    scn_db *db = pending->db;
    int64_t scene = pending->room->id;
    for (size_t i = 0; i < targets->count; i++) {
        scn_revision revision;
        if (!scn_revisions_find(db, scene, targets->items[i], &revision) ||
            revision.notes.len == 0) {
            continue;
        }
        scn_conflict_record record;
        if (withdraw || scn_str_is(revision.kind, "undo") ||
            scn_merge_keeps_its_values(pending->room, &revision, db)) {
            scn_rows *rows = scn_conflicts_opened_by(db, scene, revision.number);
            while (scn_conflicts_next(db, rows, &record)) {
                scn_pending_close_conflict(pending, &record);
            }
        }
        scn_rows *rows = scn_resolutions_of(db, scene, revision.number);
        while (scn_conflicts_next(db, rows, &record)) {
            if (!withdraw || !bsearch(&record.revision, targets->items, targets->count,
                                      sizeof *targets->items, newest_first)) {
                scn_pending_reopen_conflict(pending, &record);
            }
        }
    }
}

static bool did_anything(const scn_pending *pending) {
    return pending->outcome.steps.count + pending->opened.count + pending->closed.count > 0;
}

// Fills the answer, in place of what an earlier try put there.
static bool take_back(scn_pending *pending, const revision_list *targets, bool withdraw,
                      scn_error *error) {
    scn_conflict_list left = {0};
    bool applied = take_back_changes(pending, targets, &left, error);
    // A take of which nothing could be taken back still stands, and so settles its conflicts.
    if (applied && (withdraw || !left.items || pending->outcome.steps.count > 0)) {
        take_back_conflicts(pending, targets, withdraw);
    }
    json_object_clear(scn_pending_answer(pending));
    scn_revision latest;
    if (targets->count > 0 &&
        scn_revisions_find(pending->db, pending->room->id, targets->items[0], &latest)) {
        json_decref(pending->merged);
        pending->merged = scn_merge_note_of_undo(pending->room, &latest);
        pending->revision.undone = targets->items[0];
        pending->headline =
            scn_str_format(&pending->arena, "undid revision %lld", (long long)targets->items[0]);
        scn_set_int(pending->answer, "undone", targets->items[0]);
    }
    scn_conflict_list_move(&left, pending->answer, "left");
    return applied;
}

bool scn_undo_revision(scn_pending *pending, int64_t number, scn_error *error) {
    pending->reopens = true;
    return take_back(pending, &(revision_list){&number, 1, 1}, false, error);
}

// Revisions that the request names.

static bool find_named(scn_pending *pending, revision_list *targets, scn_error *error) {
    scn_revision revision;
    if (!scn_find_revision(pending->request, pending->db, &revision)) {
        return false;
    }
    if (revision.number == 1 || scn_str_is(revision.kind, "schema")) {
        return scn_fail(error, SCN_BAD_INPUT, "revision %lld cannot be undone: %s",
                        (long long)revision.number,
                        revision.number == 1 ? "it published the scene; archive the scene instead"
                                             : "it set the schema; set the earlier one again");
    }
    SCN_PUSH(*targets, revision.number);
    return true;
}

// A batch that made no revision has a receipt for the latest at the time, which is someone else's.
static bool find_by_batches(scn_pending *pending, revision_list *targets, scn_error *error) {
    scn_strs batches = {0};
    scn_table seen = {0};
    bool valid = scn_need_strs(pending->request->header, "batches", &batches, error) &&
                 (batches.count <= MAX_BATCHES ||
                  scn_fail(error, SCN_LIMIT, "one undo takes at most %d batches", MAX_BATCHES));
    for (size_t i = 0; valid && i < batches.count; i++) {
        scn_str batch = batches.items[i];
        scn_receipt receipt;
        scn_revision revision;
        if (!scn_table_put(&seen, batch, pending) &&
            scn_batches_find(pending->db, pending->room->id, scn_batch_of(batch), &receipt) &&
            scn_revisions_find(pending->db, pending->room->id, receipt.revision, &revision) &&
            revision.number > 1 && scn_str_equal(revision.batch, batch)) {
            SCN_PUSH(*targets, revision.number);
        }
    }
    if (targets->count > 1) {
        qsort(targets->items, targets->count, sizeof *targets->items, newest_first);
    }
    scn_table_free(&seen);
    free(batches.items);
    return valid;
}

// The author's own latest.

typedef struct search {
    scn_arena *arena;
    bool further;
    scn_table undone; // revisions that a later undo has taken back
    scn_str skipped;  // the gesture of the last such one
    scn_str gesture;  // of those found
    revision_list found;
} search;

static scn_str key_of(const int64_t *number) {
    return (scn_str){(const char *)number, sizeof *number};
}

static bool is_passed_over(search *state, const scn_revision *revision) {
    if (scn_table_get(&state->undone, key_of(&revision->number))) {
        state->skipped = scn_str_copy(state->arena, revision->gesture);
        return true;
    }
    if (state->skipped.len > 0 && scn_str_equal(revision->gesture, state->skipped)) {
        return true;
    }
    state->skipped = (scn_str){0};
    if (revision->undone) {
        int64_t *number = scn_arena_copy(state->arena, &revision->undone, sizeof *number);
        scn_table_put(&state->undone, key_of(number), number);
    }
    return revision->undone != 0;
}

static bool consider(void *context, const scn_revision *revision, const scn_diff *changes) {
    (void)changes;
    search *state = context;
    if (state->found.count > 0 && !scn_str_equal(revision->gesture, state->gesture)) {
        return false;
    }
    if (!has_anything_to_undo(revision) ||
        (state->found.count == 0 && state->further && is_passed_over(state, revision))) {
        return true;
    }
    if (state->found.count == 0) {
        state->gesture = scn_str_copy(state->arena, revision->gesture);
    }
    SCN_PUSH(state->found, revision->number);
    return state->gesture.len > 0;
}

// Finds the revision, or the gesture, before those found last.
static bool find_earlier(scn_pending *pending, search *state) {
    revision_list *found = &state->found;
    int64_t last =
        found->count ? found->items[found->count - 1] - 1 : pending->request->head.revision;
    scn_revision_filter filter = {pending->room->id, last, .author = pending->revision.author};
    found->count = 0;
    scn_revisions_search(pending->db, &filter, consider, state);
    return found->count > 0;
}

// An undo that finds nothing left makes no revision, so the next would meet the same one. With
// `further` it therefore goes on, to the first that has something left. If none has, and the author
// has not begun to undo, the answer says what became of their latest.
static bool undo_latest(scn_pending *pending, scn_error *error) {
    search state = {&pending->arena,
                    .further = scn_get_bool(pending->request->header, "further", false)};
    json_t *latest = NULL;
    bool applied = true;
    for (bool first = true; applied && !did_anything(pending) && (first || state.further) &&
                            find_earlier(pending, &state);
         first = false) {
        applied = take_back(pending, &state.found, false, error);
        if (first && state.undone.count == 0) {
            latest = json_copy(pending->answer);
        }
    }
    if (applied && !did_anything(pending)) {
        applied =
            latest || scn_fail(error, SCN_NOT_FOUND, "%.*s has no change in this scene to undo",
                               SCN_FMT(pending->revision.author));
        json_object_update(scn_pending_answer(pending), latest);
    }
    json_decref(latest);
    scn_table_free(&state.undone);
    free(state.found.items);
    return applied;
}

static bool decide_undo(scn_pending *pending, scn_error *error) {
    const json_t *header = pending->request->header;
    bool by_batches = scn_has(header, "batches");
    pending->reopens = true;
    if (!by_batches && !scn_has(header, "at")) {
        return undo_latest(pending, error);
    }
    revision_list targets = {0};
    bool undone = (by_batches ? find_by_batches : find_named)(pending, &targets, error) &&
                  take_back(pending, &targets, by_batches, error);
    free(targets.items);
    return undone;
}

void scn_handle_undo(scn_request *request) {
    scn_pending_start(request, "undo", scn_request_scale(request), decide_undo);
}
