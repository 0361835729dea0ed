#include "client/workspace/checkout.h"

#include "client/git/command.h"
#include "client/git/journey.h"
#include "client/platform/process.h"
#include "common/base/table.h"

#define BOOKMARK_FILE "git bookmark"
#define RECENT_MOVES 20 // of HEAD; each may cost a run of git
#define LEAVING "checkout: moving from "

struct scn_checkout {
    scn_git *git; // NULL outside git
    scn_local *store;
    char *prefix; // from the top of the work tree to the root, with its slash
    uint64_t generation;
    char *commit;
    bool running;
    scn_buf claim;
    scn_buf path;
    scn_table ignored; // whether git ignores each folder that was asked about
    scn_arena arena;   // for that table
};

scn_checkout *scn_checkout_open(const char *root, scn_local *store) {
    scn_checkout *checkout = scn_alloc(sizeof *checkout);
    checkout->store = store;
    checkout->git = scn_git_open(root);
    scn_buf file = {0};
    scn_buf_format(&file, "%s/x", root);
    checkout->prefix = checkout->git ? scn_git_path_of(checkout->git, file.ptr) : NULL;
    scn_buf_free(&file);
    if (checkout->prefix) {
        checkout->prefix[strlen(checkout->prefix) - 1] = '\0';
    } else {
        scn_git_close(checkout->git);
        checkout->git = NULL;
    }
    return checkout;
}

void scn_checkout_close(scn_checkout *checkout) {
    scn_git_close(checkout->git);
    scn_buf_free(&checkout->claim);
    scn_buf_free(&checkout->path);
    scn_table_free(&checkout->ignored);
    scn_arena_free(&checkout->arena);
    free(checkout->commit);
    free(checkout->prefix);
    free(checkout);
}

static const char *from_top(scn_checkout *checkout, scn_str path) {
    checkout->path.len = 0;
    scn_buf_format(&checkout->path, "%s%.*s", checkout->prefix, SCN_FMT(path));
    return checkout->path.ptr;
}

const char *scn_checkout_path(scn_checkout *checkout, scn_str path) {
    return checkout->git ? from_top(checkout, path) : NULL;
}

bool scn_checkout_is_stale(scn_checkout *checkout) {
    return checkout->git &&
           (checkout->running || scn_git_generation(checkout->git) != checkout->generation);
}

// One bookmark serves every path, since it is moved on only while none of them is away.
static bool is_away(scn_checkout *checkout, const scn_git_state *state, scn_git_bookmark bookmark,
                    const scn_strs *paths) {
    bool away = false;
    for (size_t i = 0; !away && i < paths->count; i++) {
        const char *path = from_top(checkout, paths->items[i]);
        bookmark.blob = scn_git_blob_at(checkout->git, bookmark.commit, path);
        scn_git_journey journey = scn_git_journey_of(checkout->git, state, path, &bookmark);
        away = journey.away;
        scn_git_journey_free(&journey);
    }
    return away;
}

// The first branch follows the team for good, and so does one that has been worked on meanwhile.
static void move_bookmark(scn_checkout *checkout, const scn_git_state *state,
                          const scn_git_bookmark *old, bool resume, scn_arena *arena) {
    scn_git_bookmark next = {.position = scn_git_position(state, 0, arena),
                             .branch = state->branch.len > 0 ? state->branch : SCN_GIT_DETACHED,
                             .commit = state->commit,
                             .following = old->following};
    bool committed =
        state->moves.count > 0 && scn_str_starts(state->moves.items[0].action, "commit");
    if ((resume || old->following.len == 0 || (committed && state->branch.len > 0)) &&
        !scn_git_bookmark_lists(old->following, next.branch)) {
        next.following =
            scn_str_format(arena, "%.*s%.*s ", SCN_FMT(old->following), SCN_FMT(next.branch));
    }
    scn_local_put_file(checkout->store, 0, BOOKMARK_FILE, scn_git_bookmark_text(&next, arena));
}

void scn_checkout_look(scn_checkout *checkout, const scn_strs *paths, bool resume) {
    const scn_git_state *state = checkout->git ? scn_git_look(checkout->git, NULL) : NULL;
    checkout->claim.len = 0;
    if (!state) {
        return;
    }
    checkout->generation = state->generation;
    checkout->running = state->running;
    free(checkout->commit);
    checkout->commit = scn_str_dup(state->commit);
    if (state->running || state->operation) {
        scn_buf_format(&checkout->claim, "%s is under way",
                       state->operation ? state->operation : "a git command");
        return;
    }
    scn_buf text = {0};
    scn_arena arena = {0};
    scn_local_get_file(checkout->store, 0, BOOKMARK_FILE, &text);
    scn_git_bookmark bookmark = scn_git_bookmark_read(scn_buf_str(&text));
    bool has_moved = !scn_str_equal(bookmark.position, scn_git_position(state, 0, &arena)) ||
                     !scn_str_equal(bookmark.commit, state->commit) ||
                     (state->branch.len > 0 && !scn_str_equal(bookmark.branch, state->branch));
    if (has_moved && !resume && is_away(checkout, state, bookmark, paths)) {
        scn_buf_add_text(&checkout->claim, "git has another branch checked out");
    } else if (has_moved || resume) {
        move_bookmark(checkout, state, &bookmark, resume, &arena);
    }
    scn_arena_free(&arena);
    scn_buf_free(&text);
}

const char *scn_checkout_claim(const scn_checkout *checkout) {
    return checkout->claim.len > 0 ? checkout->claim.ptr : NULL;
}

bool scn_checkout_is_running(const scn_checkout *checkout) {
    return checkout->running;
}

scn_str scn_checkout_blob(scn_checkout *checkout, scn_str path) {
    return checkout->git && path.len > 0
               ? scn_git_blob_at(checkout->git, scn_str_of(checkout->commit),
                                 from_top(checkout, path))
               : (scn_str){0};
}

bool scn_checkout_is_unchanged(scn_checkout *checkout, scn_str path) {
    scn_str blob = scn_checkout_blob(checkout, path);
    return blob.len > 0 &&
           scn_str_equal(blob, scn_git_find_blob(checkout->git, from_top(checkout, path)));
}

void scn_checkout_other_versions(scn_checkout *checkout, scn_str path, scn_git_versions *versions) {
    const scn_git_state *state = checkout->git ? scn_git_look(checkout->git, NULL) : NULL;
    scn_buf text = {0};
    scn_local_get_file(checkout->store, 0, BOOKMARK_FILE, &text);
    scn_str following = scn_git_bookmark_read(scn_buf_str(&text)).following;
    const char *file = from_top(checkout, path);
    for (size_t i = 0; state && i < RECENT_MOVES && i + 1 < state->moves.count; i++) {
        const scn_git_move *move = &state->moves.items[i];
        if (!scn_str_starts(move->action, LEAVING)) {
            continue;
        }
        scn_str rest = scn_str_slice(move->action, strlen(LEAVING), move->action.len);
        scn_str left = scn_git_next_field(&rest, ' ');
        scn_str blob = scn_git_blob_at(checkout->git, move[1].commit, file);
        if (!scn_git_bookmark_lists(following, left) && !scn_str_equal(left, state->branch) &&
            !scn_str_equal(blob, scn_git_blob_at(checkout->git, move->commit, file))) {
            SCN_PUSH(*versions, (scn_git_version){blob, .other_branch = true});
        }
    }
    scn_buf_free(&text);
}

static bool ignores(scn_checkout *checkout, scn_str path) {
    const char *folder = from_top(checkout, path);
    bool *ignored = scn_table_get(&checkout->ignored, scn_str_of(folder));
    if (!ignored) {
        // Not through client/git: this command refuses the literal paths that it asks for.
        scn_process_result result = {0};
        const char *const *words = SCN_GIT_WORDS("git", "check-ignore", "-q", "--", folder);
        ignored = scn_arena_alloc(&checkout->arena, sizeof *ignored);
        *ignored = folder[0] && scn_process_run(words, scn_git_top(checkout->git), &result, NULL) &&
                   result.exit_code == 0;
        scn_table_put(&checkout->ignored, scn_str_copy(&checkout->arena, scn_str_of(folder)),
                      ignored);
        scn_buf_free(&result.output);
        scn_buf_free(&result.errors);
    }
    return *ignored;
}

// If git ignores the whole project, that says nothing of one folder in it.
bool scn_checkout_ignores_folder_of(scn_checkout *checkout, scn_str path) {
    while (path.len > 0 && path.ptr[path.len - 1] != '/') {
        path.len--;
    }
    return checkout->git && path.len > 0 && !ignores(checkout, SCN_STR("")) &&
           ignores(checkout, path);
}
