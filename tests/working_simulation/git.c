#include "tests/working_simulation/git.h"

#include "client/saves/versions.h"
#include "common/base/table.h"
#include "tests/simulation/chance.h"
#include "tests/working_simulation/level.h"

#define MAIN SCN_STR("main")

// A commit's id is its index. Each but a stash has the one before it on main as its parent.
typedef struct snapshot {
    scn_str id;
    scn_str blob;
    bool is_stash;
} snapshot;

struct scn_git {
    scn_buf *file;
    const int64_t *now;
    bool touched;
    SCN_VECTOR(snapshot) commits;
    scn_table blobs; // from an id to a scn_str
    scn_str main;
    scn_git_state state;
    scn_arena arena;
};

static const snapshot *commit_of(const scn_git *git, scn_str id) {
    return &git->commits.items[number_in(id)];
}

static scn_str text_of(const scn_git *git, scn_str blob) {
    return *(const scn_str *)scn_table_get(&git->blobs, blob);
}

static scn_str id_of(scn_git *git, scn_str text) {
    scn_file_hash hash = scn_hash_of(text);
    return scn_str_copy(&git->arena, scn_str_of(hash.text));
}

static scn_str add_commit(scn_git *git, scn_str text, bool is_stash) {
    snapshot made = {scn_str_format(&git->arena, "%zu", git->commits.count), id_of(git, text),
                     is_stash};
    text = scn_str_copy(&git->arena, text);
    scn_table_put(&git->blobs, made.blob, scn_arena_copy(&git->arena, &text, sizeof text));
    SCN_PUSH(git->commits, made);
    git->main = is_stash ? git->main : made.id;
    return made.id;
}

static void write_index(scn_git *git) {
    git->touched = false;
    git->state.index_time = *git->now;
    git->state.generation++;
}

static void check_out(scn_git *git, scn_str id) {
    scn_buf_set_len(git->file, 0);
    scn_buf_add(git->file, text_of(git, commit_of(git, id)->blob));
    write_index(git);
}

static void move_head(scn_git *git, scn_str id, const char *action) {
    scn_git_state *state = &git->state;
    scn_git_move move = {id, scn_str_format(&git->arena, "%lld", (long long)*git->now / 1000),
                         scn_str_of(action)};
    SCN_PUSH(state->moves, move);
    memmove(state->moves.items + 1, state->moves.items, (state->moves.count - 1) * sizeof move);
    state->moves.items[0] = move;
    state->commit = id;
    state->generation++;
}

scn_str git_head_text(const scn_git *git) {
    return text_of(git, commit_of(git, git->state.commit)->blob);
}

static bool is_modified(const scn_git *git) {
    return !scn_str_equal(git_head_text(git), scn_buf_str(git->file));
}

scn_git *git_init(scn_buf *file, const int64_t *now) {
    scn_git *git = scn_alloc(sizeof *git);
    *git = (scn_git){.file = file, .now = now, .state.branch = MAIN};
    move_head(git, add_commit(git, scn_buf_str(file), false), "commit (initial): Begin");
    return git;
}

void git_notice_write(scn_git *git) {
    git->touched = true;
}

bool git_is_on_main(const scn_git *git) {
    return scn_str_equal(git->state.commit, git->main);
}

bool git_is_at_rest(const scn_git *git) {
    return git_is_on_main(git) && !git->state.operation && !git->state.stashes.count;
}

bool git_commit(scn_git *git) {
    if (!is_modified(git)) {
        return false;
    }
    move_head(git, add_commit(git, scn_buf_str(git->file), false), "commit: Edit");
    write_index(git);
    return true;
}

void git_reset_hard(scn_git *git) {
    check_out(git, git->main);
    move_head(git, git->main, "reset: moving to HEAD");
}

bool git_force_checkout_of_older_branch(scn_git *git) {
    const snapshot *old = &git->commits.items[below(git->commits.count)];
    if (old->is_stash || scn_str_equal(old->blob, commit_of(git, git->main)->blob)) {
        return false;
    }
    check_out(git, old->id);
    move_head(git, old->id, "checkout: moving from main to old");
    git->state.branch = SCN_STR("old");
    return true;
}

bool git_stash(scn_git *git) {
    if (!is_modified(git)) {
        return false;
    }
    scn_str id = add_commit(git, scn_buf_str(git->file), true);
    SCN_PUSH(git->state.stashes, (scn_git_stash){id, git->main, MAIN, *git->now});
    git_reset_hard(git);
    return true;
}

void git_begin_rebase(scn_git *git) {
    git_stash(git);
    move_head(git, git->main, "rebase (start): checkout origin/main");
    git->state.operation = "a rebase";
    git->state.branch = (scn_str){0};
}

void git_pull(scn_git *git, scn_str text) {
    bool modified = is_modified(git);
    move_head(git, add_commit(git, text, false), "pull: Fast-forward");
    if (!modified) {
        check_out(git, git->main);
    }
}

void git_come_back(scn_git *git) {
    if (!git_is_on_main(git)) {
        check_out(git, git->main);
        move_head(git, git->main, "checkout: moving from old to main");
    }
    if (git->state.operation) {
        move_head(git, git->main, "rebase (finish): returning to refs/heads/main");
    }
    if (git->state.stashes.count) {
        check_out(git, git->state.stashes.items[--git->state.stashes.count].commit);
        git->touched = true;
    }
    git->state.operation = NULL;
    git->state.branch = MAIN;
}

// What client/git asks

void scn_git_close(scn_git *git) {
    if (git) {
        free(git->commits.items);
        free(git->state.moves.items);
        free(git->state.stashes.items);
        scn_table_free(&git->blobs);
        scn_arena_free(&git->arena);
        free(git);
    }
}

uint64_t scn_git_generation(scn_git *git) {
    return git->state.generation;
}

const scn_git_state *scn_git_look(scn_git *git, scn_error *error) {
    (void)error;
    return &git->state;
}

scn_str scn_git_blob_at(scn_git *git, scn_str commit, const char *path) {
    (void)path;
    return commit.len ? commit_of(git, commit)->blob : (scn_str){0};
}

scn_str scn_git_merge_base(scn_git *git, scn_str a, scn_str b) {
    (void)git;
    return number_in(a) < number_in(b) ? a : b;
}

bool scn_git_has_branch(scn_git *git, scn_str name) {
    (void)git;
    return scn_str_equal(name, MAIN) || scn_str_is(name, "old");
}

void scn_git_changes(scn_git *git, scn_str from, scn_str to, const char *path, scn_strs *commits) {
    (void)path;
    for (size_t i = number_in(to); i > number_in(from); i--) {
        if (!git->commits.items[i].is_stash) {
            SCN_PUSH(*commits, git->commits.items[i].id);
        }
    }
}

scn_str scn_git_find_blob(scn_git *git, const char *path) {
    (void)path;
    scn_str id = id_of(git, scn_buf_str(git->file));
    return scn_table_get(&git->blobs, id) ? id : (scn_str){0};
}

bool scn_git_in_history(scn_git *git, const char *path, scn_str blob) {
    (void)path;
    for (size_t i = 0; i < git->commits.count; i++) {
        if (!git->commits.items[i].is_stash && scn_str_equal(git->commits.items[i].blob, blob)) {
            return true;
        }
    }
    return false;
}

bool scn_git_touched_since(scn_git *git, const char *path) {
    (void)path;
    return git->touched;
}

bool scn_git_file_is(scn_git *git, const char *path, scn_str content) {
    (void)path;
    return scn_str_equal(scn_buf_str(git->file), content);
}

bool scn_git_blob_is(scn_git *git, scn_str blob, scn_str content) {
    return scn_str_equal(text_of(git, blob), content);
}

bool scn_git_read(scn_git *git, const char *path, scn_str blob, scn_buf *content,
                  scn_error *error) {
    (void)path;
    (void)error;
    scn_buf_add(content, text_of(git, blob));
    return true;
}
