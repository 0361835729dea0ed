#include "client/git/review.h"

#include "client/git/command.h"
#include "client/git/journey.h"

enum {
    // A checkout moves HEAD a moment after it has written the files and the index.
    CHECKOUT_MS = 300,
    // `git stash` makes its entry before it resets the file, so a young one is still waited for.
    YOUNG_STASH_MS = 10000,
};

typedef struct reviewer {
    scn_git *git;
    const scn_git_state *state;
    const scn_git_question *question;
    scn_git_bookmark bookmark;
    scn_git_journey journey;
    scn_git_review *review;
} reviewer;

static scn_str keep(reviewer *r, scn_str text) {
    return scn_str_copy(&r->review->arena, text);
}

static const char *path_at(reviewer *r, scn_str commit) {
    return scn_git_bookmark_path(r->git, &r->bookmark, commit, r->question->path);
}

static scn_str blob_at(reviewer *r, scn_str commit) {
    return scn_git_blob_at(r->git, commit, path_at(r, commit));
}

// Work trees share their stashes, but never a branch.
static bool is_awaited(const scn_git_bookmark *bookmark, const scn_git_journey *journey,
                       const scn_git_stash *stash) {
    scn_str branch = stash->branch.len ? stash->branch : SCN_GIT_DETACHED;
    return bookmark->position.len && !scn_git_bookmark_lists(bookmark->stashes, stash->commit) &&
           (scn_str_equal(branch, bookmark->branch) || scn_str_equal(branch, journey->branch));
}

// Once the file has changed again, by `git stash apply` or by a save, there is nothing to wait for.
static bool is_stashed(reviewer *r) {
    for (size_t i = 0; i < r->state->stashes.count; i++) {
        const scn_git_stash *stash = &r->state->stashes.items[i];
        if (is_awaited(&r->bookmark, &r->journey, stash) &&
            !scn_str_equal(blob_at(r, stash->commit), blob_at(r, stash->parent))) {
            return scn_str_equal(scn_git_find_blob(r->git, r->question->path), r->journey.blob);
        }
    }
    return false;
}

static bool was_seen(const reviewer *r, scn_str blob) {
    for (size_t i = 0; i < r->journey.seen.count; i++) {
        if (scn_str_equal(r->journey.seen.items[i].blob, blob)) {
            return true;
        }
    }
    return false;
}

static bool is_taken(const reviewer *r, scn_str blob) {
    return scn_git_bookmark_lists(r->question->taken, blob);
}

static scn_git_author find_author(reviewer *r) {
    const char *path = r->question->path;
    if (!r->question->changed || !r->bookmark.position.len) {
        return SCN_GIT_SAVED;
    }
    if (r->question->missing) {
        return r->bookmark.blob.len && !r->journey.blob.len ? SCN_GIT_WROTE : SCN_GIT_SAVED;
    }
    scn_str blob = scn_git_find_blob(r->git, path);
    if (!blob.len || (scn_git_journey_committed(&r->journey, blob) && !is_taken(r, blob))) {
        return SCN_GIT_SAVED;
    }
    if (!scn_str_equal(blob, r->journey.blob)) {
        return scn_git_in_history(r->git, path, blob) ? SCN_GIT_RESTORED : SCN_GIT_SAVED;
    }
    // Undoing an edit by hand also gives HEAD's bytes, but then the index has not seen the file.
    // It cannot say so of a file that has left its path.
    bool is_indexed = path_at(r, r->state->commit) == path;
    return was_seen(r, blob) || (is_indexed && !scn_git_touched_since(r->git, path))
               ? SCN_GIT_WROTE
               : SCN_GIT_SAVED;
}

static scn_str index_time(reviewer *r) {
    return scn_str_format(&r->review->arena, "%lld", (long long)r->state->index_time);
}

// `git checkout .` leaves no trace in the reflog. So once git has written its index, an editor may
// have opened the version that HEAD had at the bookmark.
static bool may_have_been_reset(reviewer *r) {
    scn_str blob = r->bookmark.blob;
    return r->question->changed && blob.len && !scn_str_equal(r->bookmark.index, index_time(r)) &&
           !was_seen(r, blob);
}

// Git was asked about the file on disk, so the answer holds only if neither has moved meanwhile.
static bool is_moving(reviewer *r, uint64_t generation) {
    if (r->state->running || scn_git_generation(r->git) != generation) {
        return true;
    }
    if (!r->question->changed || r->question->missing) {
        return false;
    }
    int64_t age = r->question->now - r->state->index_time;
    if (r->review->author == SCN_GIT_RESTORED && age >= 0 && age < CHECKOUT_MS) {
        return true;
    }
    return !scn_git_file_is(r->git, r->question->path, r->question->content);
}

static void find_claim(reviewer *r) {
    scn_git_review *review = r->review;
    bool in_git = r->bookmark.blob.len || r->journey.blob.len;
    if (r->state->operation && in_git) {
        review->claim = SCN_GIT_OPERATION;
        review->reason = scn_str_format(&review->arena, "%s is under way", r->state->operation);
    } else if (r->journey.away && !r->question->resume) {
        scn_buf reason = {0};
        if (r->state->branch.len) {
            scn_buf_add_text(&reason, "it is the version of the branch ");
            scn_buf_add_printable(&reason, r->state->branch);
        } else {
            scn_buf_format(&reason, "it is the version of the commit %.7s", r->state->commit.ptr);
        }
        review->claim = SCN_GIT_OTHER_BRANCH;
        review->reason = scn_buf_move(&reason, &review->arena);
    } else if (!r->question->resume && is_stashed(r)) {
        review->claim = SCN_GIT_STASHED;
        review->reason = SCN_STR("its changes are in a stash");
    } else if (review->author == SCN_GIT_RESTORED) {
        review->reason = SCN_STR("it is a version from git's history");
    }
}

// The list ends at a save of ours that was taken, since the server has that or is about to.
static void add_incoming(reviewer *r, scn_str blob) {
    scn_strs *incoming = &r->review->incoming;
    scn_str last = incoming->count ? incoming->items[incoming->count - 1] : (scn_str){0};
    if (blob.len && !scn_str_equal(last, blob) && !is_taken(r, last)) {
        SCN_PUSH(*incoming, keep(r, blob));
    }
}

static void find_incoming(reviewer *r) {
    scn_str from = r->bookmark.commit;
    scn_str to = r->journey.arrival;
    if (!to.len || !from.len) {
        return;
    }
    scn_str shared = blob_at(r, scn_git_merge_base(r->git, from, to));
    if (scn_str_equal(shared, blob_at(r, to))) {
        return; // HEAD went back, or to where nobody has changed the scene since
    }
    scn_strs commits = {0};
    scn_git_changes(r->git, from, to, path_at(r, to), &commits);
    add_incoming(r, blob_at(r, to));
    for (size_t i = 0; i < commits.count; i++) {
        add_incoming(r, blob_at(r, commits.items[i]));
    }
    add_incoming(r, r->journey.arrival_replaces ? shared : r->bookmark.blob);
    free(commits.items);
}

// Branches that are gone drop out. If that leaves none, as after a rename, this one takes over.
static scn_str list_following(reviewer *r) {
    scn_str branch = r->journey.branch;
    bool joins = r->question->resume || (r->journey.committed_here && r->state->branch.len);
    if (scn_git_bookmark_lists(r->bookmark.following, branch) ||
        (!joins && scn_str_equal(branch, r->bookmark.branch))) {
        return r->bookmark.following;
    }
    scn_buf list = {0};
    for (scn_str rest = r->bookmark.following; rest.len;) {
        scn_str name = scn_git_next_field(&rest, ' ');
        if (scn_str_equal(name, SCN_GIT_DETACHED) || scn_git_has_branch(r->git, name)) {
            scn_buf_format(&list, "%.*s ", SCN_FMT(name));
        }
    }
    if (joins || !list.len) {
        scn_buf_format(&list, "%.*s ", SCN_FMT(branch));
    }
    return scn_buf_move(&list, &r->review->arena);
}

static scn_str next_bookmark(reviewer *r) {
    scn_arena *arena = &r->review->arena;
    scn_buf stashes = {0};
    for (size_t i = 0; i < r->state->stashes.count; i++) {
        const scn_git_stash *stash = &r->state->stashes.items[i];
        if (r->question->resume || !is_awaited(&r->bookmark, &r->journey, stash) ||
            r->question->now - stash->time > YOUNG_STASH_MS) {
            scn_buf_format(&stashes, "%.*s ", SCN_FMT(stash->commit));
        }
    }
    scn_git_bookmark next = {.position = scn_git_position(r->state, 0, arena),
                             .index = index_time(r),
                             .branch = r->journey.branch,
                             .commit = r->state->commit,
                             .blob = r->journey.blob,
                             .following = list_following(r),
                             .stashes = scn_buf_move(&stashes, arena)};
    return scn_git_bookmark_text(&next, arena);
}

bool scn_git_review_file(scn_git *git, const scn_git_question *question, scn_git_review *review,
                         scn_error *error) {
    *review = (scn_git_review){0};
    reviewer r = {.git = git,
                  .state = scn_git_look(git, error),
                  .question = question,
                  .bookmark = scn_git_bookmark_read(question->bookmark),
                  .review = review};
    if (!r.state) {
        return false;
    }
    r.journey = scn_git_journey_of(git, r.state, question->path, &r.bookmark);
    review->head = keep(&r, r.journey.blob);
    review->author = find_author(&r);
    find_claim(&r);
    if (may_have_been_reset(&r)) {
        SCN_PUSH(review->versions, (scn_git_version){.blob = keep(&r, r.bookmark.blob)});
    }
    for (size_t i = 0; i < r.journey.seen.count; i++) {
        scn_git_version version = r.journey.seen.items[i];
        version.blob = keep(&r, version.blob);
        // Once it is taken, it is one more version that a checkout may put back.
        version.committed &= question->unverified || !is_taken(&r, version.blob);
        SCN_PUSH(review->versions, version);
    }
    if (review->claim == SCN_GIT_UNCLAIMED) {
        find_incoming(&r);
        review->bookmark = next_bookmark(&r);
    }
    if (is_moving(&r, r.state->generation)) {
        review->claim = SCN_GIT_RUNNING;
    }
    // In the middle of an operation HEAD is no place to start from.
    if (review->claim != SCN_GIT_UNCLAIMED || r.state->operation) {
        review->bookmark = keep(&r, question->bookmark);
    }
    scn_git_journey_free(&r.journey);
    return true;
}

void scn_git_review_free(scn_git_review *review) {
    free(review->versions.items);
    free(review->incoming.items);
    scn_arena_free(&review->arena);
    *review = (scn_git_review){0};
}

bool scn_git_is_unstashing(scn_git *git, const char *path, scn_str bookmark_text, scn_str base,
                           scn_str side) {
    const scn_git_state *state = scn_git_look(git, NULL);
    if (!state) {
        return false;
    }
    scn_git_bookmark bookmark = scn_git_bookmark_read(bookmark_text);
    scn_git_journey journey = scn_git_journey_of(git, state, path, &bookmark);
    bool found = false;
    for (size_t i = 0; !found && !journey.away && i < state->stashes.count; i++) {
        const scn_git_stash *stash = &state->stashes.items[i];
        found = is_awaited(&bookmark, &journey, stash) &&
                scn_git_blob_is(git, scn_git_blob_at(git, stash->commit, path), side) &&
                scn_git_blob_is(git, scn_git_blob_at(git, stash->parent, path), base);
    }
    scn_git_journey_free(&journey);
    return found;
}
