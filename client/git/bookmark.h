// Where git stood when a file was last in step with it. It is stored as three lines of words,
// to which a move of the file adds a fourth.
#ifndef SCN_GIT_BOOKMARK_H
#define SCN_GIT_BOOKMARK_H

#include "client/git/repository.h"

// In place of a branch, when HEAD is on none. Git gives no branch this name.
#define SCN_GIT_DETACHED SCN_STR("HEAD")

// Borrows its texts. All are empty for a file that has no bookmark yet.
typedef struct scn_git_bookmark {
    scn_str position; // in the reflog
    scn_str index;    // when that was last written
    scn_str branch;
    scn_str commit;
    scn_str blob;
    scn_str following; // the branches that follow the team, with a space after each
    scn_str stashes;   // those that we no longer wait for, in the same way
    scn_str former;    // the path that the file had, if it has been moved since; it ends the text
} scn_git_bookmark;

scn_git_bookmark scn_git_bookmark_read(scn_str text);
scn_str scn_git_bookmark_text(const scn_git_bookmark *bookmark, scn_arena *arena);
// Where a commit has the file that is now at `path`. The bookmark's text must end with a zero.
const char *scn_git_bookmark_path(scn_git *git, const scn_git_bookmark *bookmark, scn_str commit,
                                  const char *path);
// Whether `following` or `stashes` has the word.
bool scn_git_bookmark_lists(scn_str list, scn_str word);

// Names the place in the reflog just after the move with this index. Entries have no identity, and
// old ones expire, so it is a hash of the last few.
scn_str scn_git_position(const scn_git_state *state, size_t index, scn_arena *arena);

#endif
