// A repository with one scene file and one line of commits. It answers the questions of
// client/git/repository.h in git's place, so the real review runs on it.
#ifndef SCN_WORKING_SIMULATION_GIT_H
#define SCN_WORKING_SIMULATION_GIT_H

#include "client/git/repository.h"

// Commits the file as it is, on the branch main. Borrows the file and the clock.
scn_git *git_init(scn_buf *file, const int64_t *now);
// Some other program has written the file.
void git_notice_write(scn_git *git);
scn_str git_head_text(const scn_git *git);

// Whether HEAD is on main, with no stash and no rebase.
bool git_is_at_rest(const scn_git *git);
bool git_is_on_main(const scn_git *git);

// These need it to be at rest. Each that can returns false when it has done nothing.
bool git_commit(scn_git *git);
void git_reset_hard(scn_git *git);
bool git_force_checkout_of_older_branch(scn_git *git);
bool git_stash(scn_git *git);
// It stops on a conflict in code, with the file's changes in its autostash.
void git_begin_rebase(scn_git *git);
// Brings one commit. A file with changes keeps them, as it does through our merge driver.
void git_pull(scn_git *git, scn_str text);

// Checks out main by force, pops the stash or ends the rebase.
void git_come_back(scn_git *git);

#endif
