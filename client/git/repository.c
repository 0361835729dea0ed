#include "client/git/repository.h"

#include "client/git/command.h"
#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "common/base/number.h"
#include "common/base/table.h"

#define MOST_MOVES "--max-count=500"
#define MOST_CHANGES "--max-count=50"

// A lock this old was left by a crash, or is held while someone writes a commit's message.
#define STALE_LOCK_MS 30000

// Git tells where these are. We never read them: their times say when to ask git again, and some
// are there only while an operation is under way.
static const struct {
    const char *name;
    const char *operation;
} signs[] = {
    {"index", NULL},
    {"index.lock", NULL},
    {"HEAD", NULL},
    {"logs/HEAD", NULL},
    {"logs/refs/stash", NULL},
    {"reftable", NULL},
    {"rebase-merge", "a rebase"},
    {"rebase-apply", "a rebase"},
    {"MERGE_HEAD", "a merge"},
    {"MERGE_AUTOSTASH", "a merge"},
    {"CHERRY_PICK_HEAD", "a cherry-pick"},
    {"REVERT_HEAD", "a revert"},
    {"sequencer", "a cherry-pick or revert"},
    {"BISECT_LOG", "a bisect"},
};

enum {
    INDEX = 0,
    INDEX_LOCK = 1,
    SIGNS = SCN_COUNT(signs),
};

struct scn_git {
    scn_arena names;
    const char *top;
    const char *sign_paths[SIGNS];
    scn_file_info sign_infos[SIGNS]; // zero for one that is absent
    uint64_t generation;

    // The last look, and what has been learnt since.
    scn_git_state state;
    scn_table blobs; // from "COMMIT:PATH" to a blob, and from "COMMIT:FOLDER/" to `git` once listed
    scn_arena arena;
};

static const char *terminated(scn_git *git, scn_str text) {
    return scn_str_copy(&git->arena, text).ptr;
}

// What git prints, or nothing if it fails.
static scn_str ask(scn_git *git, const char *const *words) {
    scn_str text;
    scn_git_text(git->top, words, &git->arena, &text, NULL);
    return text;
}

static const char *take_path(scn_git *git, const char *folder, scn_str *lines) {
    char *line = scn_str_dup(scn_git_next_field(lines, '\n'));
    char *joined = scn_filepath_is_absolute(line) ? NULL : scn_filepath_join(folder, line);
    char *resolved = scn_filepath_resolve(joined ? joined : line, NULL);
    const char *path = scn_str_copy(&git->names, scn_str_of(resolved ? resolved : line)).ptr;
    free(resolved);
    free(joined);
    free(line);
    return path;
}

scn_git *scn_git_open(const char *folder) {
    const char *words[2 * SIGNS + 3] = {"rev-parse", "--show-toplevel"};
    for (size_t i = 0; i < SIGNS; i++) {
        words[2 + 2 * i] = "--git-path";
        words[3 + 2 * i] = signs[i].name;
    }
    scn_git *git = scn_alloc(sizeof *git);
    scn_str lines;
    if (!scn_git_text(folder, words, &git->names, &lines, NULL)) {
        scn_git_close(git);
        return NULL;
    }
    git->top = take_path(git, folder, &lines);
    for (size_t i = 0; i < SIGNS; i++) {
        git->sign_paths[i] = take_path(git, folder, &lines);
    }
    git->generation = 1;
    return git;
}

static void forget(scn_git *git) {
    free(git->state.moves.items);
    free(git->state.stashes.items);
    git->state = (scn_git_state){0};
    scn_table_free(&git->blobs);
    git->blobs = (scn_table){0};
    scn_arena_reset(&git->arena);
}

void scn_git_close(scn_git *git) {
    if (!git) {
        return;
    }
    forget(git);
    scn_arena_free(&git->arena);
    scn_arena_free(&git->names);
    free(git);
}

const char *scn_git_top(const scn_git *git) {
    return git->top;
}

char *scn_git_path_of(const scn_git *git, const char *file) {
    char *whole = scn_filepath_resolve(file, NULL);
    scn_strs parts = {0};
    scn_arena arena = {0};
    while (whole && strlen(whole) > strlen(git->top) && *scn_filepath_name(whole)) {
        SCN_PUSH(parts, scn_str_copy(&arena, scn_str_of(scn_filepath_name(whole))));
        char *above = scn_filepath_folder(whole);
        free(whole);
        whole = above;
    }
    scn_buf path = {0};
    for (size_t i = parts.count; whole && strcmp(whole, git->top) == 0 && i-- > 0;) {
        scn_buf_format(&path, "%s%s", parts.items[i].ptr, i ? "/" : "");
    }
    scn_arena_free(&arena);
    free(parts.items);
    free(whole);
    return path.ptr;
}

uint64_t scn_git_generation(scn_git *git) {
    for (size_t i = 0; i < SIGNS; i++) {
        scn_file_info info;
        if (!scn_file_stat(git->sign_paths[i], &info, NULL)) {
            info = (scn_file_info){0};
        }
        if (!scn_file_unchanged(&git->sign_infos[i], &info)) {
            git->sign_infos[i] = info;
            git->generation++;
        }
    }
    return git->generation;
}

static int64_t sign_time(const scn_git *git, size_t sign) {
    return git->sign_infos[sign].modified_ns / 1000000;
}

static void read_moves(scn_git *git) {
    scn_str lines =
        ask(git, SCN_GIT_WORDS("log", "--walk-reflogs", "--no-show-signature", MOST_MOVES,
                               "--date=unix", "--format=%H %gd %gs", "HEAD", "--"));
    while (lines.len) {
        scn_git_move move = {.action = scn_git_next_field(&lines, '\n')};
        move.commit = scn_git_next_field(&move.action, ' ');
        move.time = scn_git_next_field(&move.action, ' ');
        SCN_PUSH(git->state.moves, move);
    }
}

static void read_stashes(scn_git *git, const char *const *words) {
    for (scn_str lines = ask(git, words); lines.len;) {
        scn_str line = scn_git_next_field(&lines, '\n');
        uint64_t seconds = 0;
        scn_parse_u64(scn_git_next_field(&line, ' '), &seconds);
        scn_git_stash stash = {.time = (int64_t)seconds * 1000};
        stash.commit = scn_git_next_field(&line, ' ');
        stash.parent = scn_git_next_field(&line, ' ');
        scn_git_next_field(&line, '\t');
        // "WIP on main: ...", "On main: ..." or "WIP on (no branch): ..."
        scn_str place = scn_git_next_field(&line, ':');
        while (place.len && !scn_str_ends(place, "(no branch)")) {
            stash.branch = scn_git_next_field(&place, ' ');
        }
        SCN_PUSH(git->state.stashes, stash);
    }
}

#define STASH_LOG "log", "--no-show-signature", "--ignore-missing", "--format=%ct %H %P%x09%s"

static bool read_state(scn_git *git, scn_error *error) {
    scn_git_state *state = &git->state;
    // Alone of these questions it always has an answer, so it tells a git that does not work.
    scn_str unmerged;
    if (!scn_git_text(git->top, SCN_GIT_WORDS("ls-files", "--unmerged"), &git->arena, &unmerged,
                      error)) {
        return false;
    }
    for (size_t i = 0; i < SIGNS && !state->operation; i++) {
        state->operation = sign_time(git, i) ? signs[i].operation : NULL;
    }
    if (!state->operation && unmerged.len) {
        state->operation = "a merge";
    }
    state->commit = ask(git, SCN_GIT_WORDS("rev-parse", "--quiet", "--verify", "HEAD"));
    scn_str ref = ask(git, SCN_GIT_WORDS("symbolic-ref", "--quiet", "HEAD"));
    if (scn_str_starts(ref, "refs/heads/")) {
        state->branch = scn_str_slice(ref, strlen("refs/heads/"), ref.len);
    }
    state->index_time = sign_time(git, INDEX);
    read_moves(git);
    read_stashes(git, SCN_GIT_WORDS(STASH_LOG, "--walk-reflogs", MOST_CHANGES, "refs/stash", "--"));
    if (state->operation) {
        read_stashes(git, SCN_GIT_WORDS(STASH_LOG, "--no-walk", "MERGE_AUTOSTASH",
                                        "rebase-merge/autostash", "rebase-apply/autostash", "--"));
    }
    return true;
}

const scn_git_state *scn_git_look(scn_git *git, scn_error *error) {
    uint64_t generation = scn_git_generation(git);
    if (generation != git->state.generation) {
        forget(git);
        if (!read_state(git, error)) {
            return NULL;
        }
        git->state.generation = generation;
    }
    int64_t locked = sign_time(git, INDEX_LOCK);
    git->state.running = locked && scn_clock_ms() - locked < STALE_LOCK_MS;
    return &git->state;
}

char *scn_git_stashed_path(scn_git *git, const char *file) {
    const scn_git_state *state = scn_git_look(git, NULL);
    if (!state || state->stashes.count == 0) {
        return NULL;
    }
    scn_str blob = ask(git, SCN_GIT_WORDS("hash-object", "--no-filters", "--", file));
    const char *object = scn_str_format(&git->arena, "--find-object=%.*s", SCN_FMT(blob)).ptr;
    scn_str paths = {0};
    for (size_t i = 0; !paths.len && i < state->stashes.count; i++) {
        const scn_git_stash *stash = &state->stashes.items[i];
        paths = ask(git,
                    SCN_GIT_WORDS("diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", object,
                                  terminated(git, stash->parent), terminated(git, stash->commit)));
    }
    return paths.len ? scn_str_dup(scn_git_next_field(&paths, '\0')) : NULL;
}

// One folder at a time: scenes lie together, and the whole of a game's tree is large.
static void list_folder(scn_git *git, scn_str commit, scn_str folder) {
    scn_str entries = ask(git, SCN_GIT_WORDS("ls-tree", "-z", terminated(git, commit), "--",
                                             folder.len ? terminated(git, folder) : "."));
    while (entries.len) {
        scn_str path = scn_git_next_field(&entries, '\0'); // MODE TYPE ID<tab>PATH
        scn_git_next_field(&path, ' ');
        bool is_blob = scn_str_is(scn_git_next_field(&path, ' '), "blob");
        scn_str id = scn_git_next_field(&path, '\t');
        if (is_blob) {
            scn_table_put(&git->blobs,
                          scn_str_format(&git->arena, "%.*s:%.*s", SCN_FMT(commit), SCN_FMT(path)),
                          scn_arena_copy(&git->arena, &id, sizeof id));
        }
    }
}

scn_str scn_git_blob_at(scn_git *git, scn_str commit, const char *path) {
    if (!commit.len) {
        return (scn_str){0};
    }
    const char *slash = strrchr(path, '/');
    size_t folder_length = slash ? (size_t)(slash - path) + 1 : 0;
    scn_buf key = {0};
    scn_buf_format(&key, "%.*s:%s", SCN_FMT(commit), path);
    scn_str folder_key = {key.ptr, commit.len + 1 + folder_length};
    if (!scn_table_get(&git->blobs, folder_key)) {
        scn_table_put(&git->blobs, scn_str_copy(&git->arena, folder_key), git);
        list_folder(git, commit, (scn_str){path, folder_length});
    }
    const scn_str *blob = scn_table_get(&git->blobs, scn_buf_str(&key));
    scn_buf_free(&key);
    return blob ? *blob : (scn_str){0};
}

scn_str scn_git_merge_base(scn_git *git, scn_str a, scn_str b) {
    return ask(git, SCN_GIT_WORDS("merge-base", terminated(git, a), terminated(git, b)));
}

bool scn_git_has_branch(scn_git *git, scn_str name) {
    const char *ref = scn_str_format(&git->arena, "refs/heads/%.*s", SCN_FMT(name)).ptr;
    return scn_git_run(git->top, SCN_GIT_WORDS("show-ref", "--quiet", "--verify", ref), NULL, NULL);
}

void scn_git_changes(scn_git *git, scn_str from, scn_str to, const char *path, scn_strs *commits) {
    const char *range = scn_str_format(&git->arena, "%.*s..%.*s", SCN_FMT(from), SCN_FMT(to)).ptr;
    scn_str lines =
        ask(git, SCN_GIT_WORDS("rev-list", "--topo-order", MOST_CHANGES, range, "--", path));
    while (lines.len) {
        SCN_PUSH(*commits, scn_git_next_field(&lines, '\n'));
    }
}

scn_str scn_git_find_blob(scn_git *git, const char *path) {
    scn_str id = ask(git, SCN_GIT_WORDS("hash-object", "--", path));
    bool known =
        id.len && scn_git_run(git->top, SCN_GIT_WORDS("cat-file", "-e", id.ptr), NULL, NULL);
    return known ? id : (scn_str){0};
}

bool scn_git_in_history(scn_git *git, const char *path, scn_str blob) {
    const char *object = scn_str_format(&git->arena, "--find-object=%.*s", SCN_FMT(blob)).ptr;
    return ask(git, SCN_GIT_WORDS("log", "--no-show-signature", "--max-count=1", "--format=%H",
                                  "-m", "--no-patch", object, "--branches", "--tags", "--remotes",
                                  "HEAD", "--", path))
               .len > 0;
}

bool scn_git_touched_since(scn_git *git, const char *path) {
    return ask(git, SCN_GIT_WORDS("diff-files", "--name-only", "--", path)).len > 0;
}

bool scn_git_file_is(scn_git *git, const char *path, scn_str content) {
    char *file = scn_filepath_join(git->top, path);
    bool same = scn_file_holds(file, content);
    free(file);
    return same;
}

bool scn_git_blob_is(scn_git *git, scn_str blob, scn_str content) {
    scn_buf stored = {0};
    bool same = scn_git_run(git->top, SCN_GIT_WORDS("cat-file", "blob", terminated(git, blob)),
                            &stored, NULL) &&
                scn_str_equal(scn_buf_str(&stored), content);
    scn_buf_free(&stored);
    return same;
}

bool scn_git_read(scn_git *git, const char *path, scn_str blob, scn_buf *content,
                  scn_error *error) {
    const char *option = scn_str_format(&git->arena, "--path=%s", path).ptr;
    return scn_git_run(git->top,
                       SCN_GIT_WORDS("cat-file", "--filters", option, terminated(git, blob)),
                       content, error);
}
