// Going back, always as a new revision: undo and restore.
#include "server/hub/pending.h"
#include "server/hub/requests/handlers.h"

// Finds the revisions to take back, among the author's own and newest first.
typedef struct undo_search {
    scn_arena *arena;
    bool further;
    scn_table undone; // revisions that a later undo has taken back
    scn_str skipped;  // the gesture of the last such one
    scn_str gesture;  // of those found
    SCN_VECTOR(int64_t) found;
} undo_search;

static scn_str key_of(const int64_t *number) {
    return (scn_str){(const char *)number, sizeof *number};
}

static bool is_passed_over(undo_search *state, const scn_revision *revision) {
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
    undo_search *state = context;
    if (state->found.count > 0 && !scn_str_equal(revision->gesture, state->gesture)) {
        return false;
    }
    if (revision->number == 1 || revision->changes == 0 ||
        (state->found.count == 0 && state->further && is_passed_over(state, revision))) {
        return true;
    }
    if (state->found.count == 0) {
        state->gesture = scn_str_copy(state->arena, revision->gesture);
    }
    SCN_PUSH(state->found, revision->number);
    return state->gesture.len > 0;
}

static bool find_targets(scn_pending *pending, undo_search *state, scn_error *error) {
    scn_request *request = pending->request;
    scn_revision revision;
    if (!scn_has(request->header, "at")) {
        scn_revision_filter filter = {pending->room->id, request->head.revision,
                                      .author = pending->revision.author};
        scn_revisions_search(pending->db, &filter, consider, state);
        return state->found.count > 0 ||
               scn_fail(error, SCN_NOT_FOUND, "%.*s has no change in this scene to undo",
                        SCN_FMT(filter.author));
    }
    if (!scn_find_revision(request, pending->db, &revision)) {
        return false;
    }
    if (revision.number == 1 || scn_str_is(revision.kind, "schema")) {
        return scn_fail(error, SCN_BAD_INPUT, "revision %lld cannot be undone: %s",
                        (long long)revision.number,
                        revision.number == 1 ? "it published the scene; archive the scene instead"
                                             : "it set the schema; set the earlier one again");
    }
    SCN_PUSH(state->found, revision.number);
    return true;
}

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

static void invert(scn_pending *pending, const undo_search *state, scn_diff *inverse) {
    for (size_t i = 0; i < state->found.count; i++) {
        scn_revision revision;
        scn_diff effects = {0};
        if (scn_revisions_find(pending->db, pending->room->id, state->found.items[i], &revision) &&
            scn_revisions_diff(pending->db, &revision, &effects)) {
            scn_diff_invert(inverse, &effects);
        }
        scn_diff_free(&effects);
    }
    join_steps(inverse);
}

static bool decide_undo(scn_pending *pending, scn_error *error) {
    undo_search state = {&pending->arena,
                         .further = scn_get_bool(pending->request->header, "further", false)};
    scn_diff inverse = {0};
    scn_conflict_list left = {0};
    bool undone = find_targets(pending, &state, error) && state.found.items;
    if (undone) {
        invert(pending, &state, &inverse);
        undone = scn_pending_apply(pending, &inverse, &left, error);
        pending->revision.undone = state.found.items[0];
        pending->headline =
            scn_str_format(&pending->arena, "undid revision %lld", (long long)state.found.items[0]);
        scn_set_int(scn_pending_answer(pending), "undone", state.found.items[0]);
        scn_conflict_list_move(&left, pending->answer, "left");
    }
    scn_diff_free(&inverse);
    scn_table_free(&state.undone);
    free(state.found.items);
    return undone;
}

void scn_handle_undo(scn_request *request) {
    scn_pending_start(request, "undo", scn_request_scale(request), decide_undo);
}

static bool decide_restore(scn_pending *pending, scn_error *error) {
    scn_scene *scene = pending->room->scene;
    scn_revision revision;
    if (!scn_has(pending->request->header, "at")) {
        return scn_fail(error, SCN_BAD_INPUT, "`restore` needs `at`: a revision or a checkpoint");
    }
    if (!scn_find_revision(pending->request, pending->db, &revision)) {
        return false;
    }
    scn_scene *past = scn_scenes_rebuild(pending->db, pending->room->id, revision.number, scene);
    if (!past) {
        return false;
    }
    scn_diff diff = {0};
    scn_diff_scenes(&diff, scene, past, SCN_DIFF_EXACT);
    bool restored = scn_pending_apply(pending, &diff, NULL, error);
    pending->headline =
        scn_str_format(&pending->arena, "restored revision %lld", (long long)revision.number);
    scn_diff_free(&diff);
    scn_scene_free(past);
    return restored;
}

void scn_handle_restore(scn_request *request) {
    scn_pending_start(request, "restore", scn_request_scale(request), decide_restore);
}
