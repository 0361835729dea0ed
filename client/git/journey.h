// Follows HEAD through the reflog, from a file's bookmark to the present, and works out what that
// did to the file.
//
// The branch on which tracking began follows the team. So does any branch that is reached without
// the file changing, as by `git switch -c feature`, for as long as HEAD stays on it; and for good
// once the scene has been committed there. A checkout that changes the file, to any other branch,
// makes the file that branch's until HEAD comes back.
#ifndef SCN_GIT_JOURNEY_H
#define SCN_GIT_JOURNEY_H

#include "client/git/bookmark.h"
#include "client/git/review.h"

// Owns its list, and borrows its texts from the bookmark and from git.
typedef struct scn_git_journey {
    // Where it ended.
    scn_str branch;
    scn_str blob;
    bool away;             // on a branch that does not follow the team
    bool committed_here;   // the scene has been committed since HEAD came to this branch
    scn_git_versions seen; // those that git wrote, and those that were committed while following
    // The commit that last brought the scene a change while following; or nothing. It either took
    // the place of the bookmark's, as after a reset, or was merged with it.
    scn_str arrival;
    bool arrival_replaces;
} scn_git_journey;

scn_git_journey scn_git_journey_of(scn_git *git, const scn_git_state *state, const char *path,
                                   const scn_git_bookmark *bookmark);
bool scn_git_journey_committed(const scn_git_journey *journey, scn_str blob);
void scn_git_journey_free(scn_git_journey *journey);

#endif
