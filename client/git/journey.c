#include "client/git/journey.h"

typedef enum move_kind {
    MOVE_COMMIT, // leaves the file as it is
    MOVE_CHECKOUT,
    MOVE_RESET,
    MOVE_MERGE, // also a pull, a rebase, a cherry-pick and whatever else writes the file
    MOVE_STEP,  // of a rebase, whose end is a move too
} move_kind;

typedef struct traveller {
    scn_git *git;
    const char *path;
    const scn_git_bookmark *bookmark;
    scn_str left; // the last branch on which the file followed the team
    scn_git_journey journey;
} traveller;

// Git writes these in English, whatever the user's language.
static move_kind kind_of(scn_str action) {
    const char *colon = action.len ? memchr(action.ptr, ':', action.len) : NULL;
    scn_str command = scn_str_slice(action, 0, colon ? (size_t)(colon - action.ptr) : 0);
    static const char *const commits[] = {"commit", "commit (amend)", "commit (initial)", NULL};
    if (scn_str_among(command, commits)) {
        return MOVE_COMMIT;
    }
    if (scn_str_is(command, "checkout")) {
        return MOVE_CHECKOUT;
    }
    if (scn_str_is(command, "reset")) {
        return MOVE_RESET;
    }
    return scn_str_ends(command, "(start)") || scn_str_ends(command, "(pick)") ? MOVE_STEP
                                                                               : MOVE_MERGE;
}

static scn_str last_word(scn_str text) {
    size_t start = text.len;
    while (start && text.ptr[start - 1] != ' ') {
        start--;
    }
    return scn_str_slice(text, start, text.len);
}

bool scn_git_journey_committed(const scn_git_journey *journey, scn_str blob) {
    for (size_t i = 0; i < journey->seen.count; i++) {
        if (journey->seen.items[i].committed && scn_str_equal(journey->seen.items[i].blob, blob)) {
            return true;
        }
    }
    return false;
}

static void enter_branch(traveller *t, scn_str branch, bool file_changes) {
    scn_git_journey *journey = &t->journey;
    if (!journey->away) {
        t->left = journey->branch;
    }
    // Each detached HEAD is a place of its own, unless tracking began on one, as in a submodule.
    bool returns = scn_git_bookmark_lists(t->bookmark->following, branch) ||
                   (scn_str_equal(branch, t->left) && !scn_str_equal(branch, SCN_GIT_DETACHED));
    journey->away = !returns && (journey->away || file_changes);
    journey->branch = branch;
    journey->committed_here = false;
}

static void see(scn_git_journey *journey, scn_str blob) {
    for (size_t i = 0; i < journey->seen.count; i++) {
        if (scn_str_equal(journey->seen.items[i].blob, blob)) {
            journey->seen.items[i].other_branch &= journey->away;
            return;
        }
    }
    SCN_PUSH(journey->seen, (scn_git_version){blob, .other_branch = journey->away});
}

static void move_to(traveller *t, move_kind kind, scn_str commit, scn_str branch) {
    scn_git_journey *journey = &t->journey;
    const char *path = scn_git_bookmark_path(t->git, t->bookmark, commit, t->path);
    scn_str blob = scn_git_blob_at(t->git, commit, path);
    bool file_changes = !scn_str_equal(blob, journey->blob);
    bool was_away = journey->away;
    journey->blob = blob;
    if (kind == MOVE_CHECKOUT) {
        enter_branch(t, branch, file_changes);
    }
    if (!blob.len || (!file_changes && was_away == journey->away)) {
        return;
    }
    if (kind == MOVE_COMMIT && !journey->away) {
        SCN_PUSH(journey->seen, (scn_git_version){blob, .committed = true});
        journey->committed_here = true;
    } else if (!scn_git_journey_committed(journey, blob)) {
        see(journey, blob);
        if (!journey->away) {
            journey->arrival = scn_str_equal(blob, t->bookmark->blob) ? (scn_str){0} : commit;
            journey->arrival_replaces = kind != MOVE_MERGE;
        }
    }
}

// How many moves there have been since the bookmark. None, if the reflog no longer tells.
static size_t count_new_moves(const scn_git_state *state, scn_str position) {
    scn_arena arena = {0};
    size_t count = 0;
    while (count <= state->moves.count &&
           !scn_str_equal(scn_git_position(state, count, &arena), position)) {
        count++;
    }
    scn_arena_free(&arena);
    return count <= state->moves.count ? count : 0;
}

static void replay(traveller *t, const scn_git_state *state, scn_str present_branch) {
    size_t count = count_new_moves(state, t->bookmark->position);
    size_t last_checkout = 0;
    while (last_checkout < count &&
           kind_of(state->moves.items[last_checkout].action) != MOVE_CHECKOUT) {
        last_checkout++;
    }
    scn_str reached = t->bookmark->commit;
    for (size_t i = count; i-- > 0;) {
        const scn_git_move *move = &state->moves.items[i];
        move_kind kind = kind_of(move->action);
        // An entry has the name that was typed, which may be a tag's. A rebase is on no branch.
        bool is_present = i == last_checkout && !state->operation;
        if (kind != MOVE_STEP) {
            move_to(t, kind, move->commit, is_present ? present_branch : last_word(move->action));
            reached = move->commit;
        }
    }
    // What the reflog does not tell: it may be off, and `git rebase A B` changes branch unseen.
    if (state->operation) {
        return;
    }
    if (!scn_str_equal(t->journey.branch, present_branch)) {
        move_to(t, MOVE_CHECKOUT, state->commit, present_branch);
    } else if (!scn_str_equal(reached, state->commit)) {
        move_to(t, MOVE_RESET, state->commit, present_branch);
    }
}

scn_git_journey scn_git_journey_of(scn_git *git, const scn_git_state *state, const char *path,
                                   const scn_git_bookmark *bookmark) {
    scn_str branch = state->branch.len ? state->branch : SCN_GIT_DETACHED;
    if (!bookmark->position.len) {
        return (scn_git_journey){.branch = branch,
                                 .blob = scn_git_blob_at(git, state->commit, path)};
    }
    traveller t = {.git = git,
                   .path = path,
                   .bookmark = bookmark,
                   .journey = {.branch = bookmark->branch, .blob = bookmark->blob}};
    replay(&t, state, branch);
    return t.journey;
}

void scn_git_journey_free(scn_git_journey *journey) {
    free(journey->seen.items);
}
