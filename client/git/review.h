// Tells what git has done to one tracked file since we last synced it, so that what git wrote is
// never taken for an edit. It gives the same answer whether it is asked after each git command or
// once after many, since it goes through the reflog from a bookmark that the caller keeps.
#ifndef SCN_GIT_REVIEW_H
#define SCN_GIT_REVIEW_H

#include "client/git/repository.h"

// Why the file is git's for now. It is then neither sent nor overwritten.
typedef enum scn_git_claim {
    SCN_GIT_UNCLAIMED,
    SCN_GIT_RUNNING,      // a command is at work: say nothing, and ask again in a moment
    SCN_GIT_OPERATION,    // a rebase, merge, cherry-pick, revert or bisect is under way
    SCN_GIT_STASHED,      // its changes are in a stash, which needs the file as it is to be popped
    SCN_GIT_OTHER_BRANCH, // it is the version of a branch that does not follow the team
} scn_git_claim;

// Who put the present bytes in the file.
typedef enum scn_git_author {
    SCN_GIT_SAVED,    // a person did, even if they have been committed, or stashed and popped
    SCN_GIT_WROTE,    // git wrote HEAD's version, or removed a file that HEAD lacks: it is no edit
    SCN_GIT_RESTORED, // they are another commit's, as after `git checkout old -- FILE`: ask
} scn_git_author;

typedef struct scn_git_question {
    const char *path; // from the top of the work tree, with forward slashes
    scn_str bookmark; // from the last review that was acted on; empty at first
    // Blobs that were committed since then, and that were taken with a save; a space after each.
    scn_str taken;
    bool unverified; // that save is only stored so far, so none of them can be a base yet
    // Whether the file differs from what it was at the bookmark, and then how.
    bool changed;
    bool missing;
    scn_str content;
    // `resume`: this branch follows the team from now on, and no stash is waited for.
    bool resume;
    int64_t now; // milliseconds since 1970
} scn_git_question;

// A version that git put in the file. An editor may have opened it, and may save it much later.
// Or one that was committed from the file: a save, sent or not, on which later versions build.
typedef struct scn_git_version {
    scn_str blob; // for scn_git_read
    bool other_branch;
    bool committed;
} scn_git_version;

typedef SCN_VECTOR(scn_git_version) scn_git_versions;

// Owns its parts.
typedef struct scn_git_review {
    scn_git_claim claim;
    scn_git_author author;
    // For a person: "a rebase is under way", "it is the version of the branch old", or for
    // SCN_GIT_RESTORED "it is a version from git's history".
    scn_str reason;
    scn_str head;              // the file's blob in HEAD; empty when it has none
    scn_git_versions versions; // since the bookmark, oldest first
    // When a pull or a merge has changed the scene: the blob that it brought, and then those before
    // it, newest first, down to the one that we knew. The edits that were made only in git are the
    // diff to the first from the first that the server has had, or else from the last.
    scn_strs incoming;
    // Store it once all of this has been acted on. While there is a claim it is the old one, so the
    // next review tells everything again.
    scn_str bookmark;
    scn_arena arena;
} scn_git_review;

// Free the review either way. A file that has not changed costs no process of its own.
bool scn_git_review_file(scn_git *git, const scn_git_question *question, scn_git_review *review,
                         scn_error *error);
void scn_git_review_free(scn_git_review *review);

// For the merge driver: whether git is putting back a stashed file that was following the team.
// `base` and `side` are the contents of the merge's base and of their side.
bool scn_git_is_unstashing(scn_git *git, const char *path, scn_str bookmark, scn_str base,
                           scn_str side);

#endif
