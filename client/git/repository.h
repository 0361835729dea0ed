// What git says of one work tree, learnt by running git. Answers are kept until git next does
// something, so that a thousand files cost hardly more than one. One thread uses it at a time.
// Commits and blobs go by their ids in hex, and paths are from the top of the work tree.
#ifndef SCN_GIT_REPOSITORY_H
#define SCN_GIT_REPOSITORY_H

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct scn_git scn_git;

// The work tree that holds `folder`. NULL when there is none, or git is not installed.
scn_git *scn_git_open(const char *folder);
void scn_git_close(scn_git *git); // NULL is allowed
const char *scn_git_top(const scn_git *git);
// A file's path from the top, to be released with free(); NULL when it lies outside the work tree.
char *scn_git_path_of(const scn_git *git, const char *file);

// Changes whenever git may have done something, and is never 0. It costs a few calls of stat.
uint64_t scn_git_generation(scn_git *git);

// One entry of the reflog of HEAD.
typedef struct scn_git_move {
    scn_str commit;
    scn_str time;
    scn_str action; // such as "checkout: moving from main to old"
} scn_git_move;

typedef struct scn_git_stash {
    scn_str commit;
    scn_str parent;
    scn_str branch; // on which it was made; empty for a detached HEAD
    int64_t time;   // in milliseconds since 1970
} scn_git_stash;

typedef struct scn_git_state {
    uint64_t generation;
    scn_str commit;                    // empty before the first
    scn_str branch;                    // empty when HEAD is detached
    const char *operation;             // what is under way, such as "a rebase"; or NULL
    bool running;                      // a git command is changing the index right now
    int64_t index_time;                // when one last did
    SCN_VECTOR(scn_git_move) moves;    // the latest first
    SCN_VECTOR(scn_git_stash) stashes; // with the one that a pull makes by itself
} scn_git_state;

// Takes a new look if git has done something. It, and every text that the functions below return,
// is valid until the next call of this. NULL when git fails.
const scn_git_state *scn_git_look(scn_git *git, scn_error *error);

// The path of a file that a stash has changed to the bytes of `file`, to be released with free();
// NULL when there is none. It takes a look.
char *scn_git_stashed_path(scn_git *git, const char *file);

// These answer "no", or with nothing, for a commit that git does not have.
scn_str scn_git_blob_at(scn_git *git, scn_str commit, const char *path);
scn_str scn_git_merge_base(scn_git *git, scn_str a, scn_str b);
bool scn_git_has_branch(scn_git *git, scn_str name);
// Appends the latest commits that changed the path and lead to `to` but not to `from`.
void scn_git_changes(scn_git *git, scn_str from, scn_str to, const char *path, scn_strs *commits);

// The id that `git add` would give the file now. Empty if git has no such blob.
scn_str scn_git_find_blob(scn_git *git, const char *path);
// Whether the path has had that blob on any branch or tag.
bool scn_git_in_history(scn_git *git, const char *path, scn_str blob);
// Whether the file has been written since git last wrote, added or compared it.
bool scn_git_touched_since(scn_git *git, const char *path);
bool scn_git_file_is(scn_git *git, const char *path, scn_str content);
bool scn_git_blob_is(scn_git *git, scn_str blob, scn_str content);
// Appends a blob as a checkout would write it at that path, line endings included.
bool scn_git_read(scn_git *git, const char *path, scn_str blob, scn_buf *content, scn_error *error);

#endif
