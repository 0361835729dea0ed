// Notes in the ledger what git has done to the file: the version that it wrote, the commits that a
// save has in it, and how far its history has been reviewed. The ledger owns all of it, and the
// intake says when.
#ifndef SCN_WORKING_GIT_NOTES_H
#define SCN_WORKING_GIT_NOTES_H

#include "client/working/sighting.h"

// A save has in it all that was committed before it, so git's bringing that back is no new save.
// The caller stores the record. `review` may be NULL.
void scn_git_notes_add_taken(scn_file_record *record, const scn_git_review *review);

// These two store it themselves.

// What git wrote is no edit. It becomes the latest version, which the view then overwrites.
bool scn_git_notes_adopt(scn_ledger *ledger, const char *file, const scn_sighting *seen,
                         scn_error *error);
// A save from the editor has shown what it holds, and that ends the other bases.
bool scn_git_notes_move_bookmark(scn_ledger *ledger, const scn_git_review *review, bool had_save,
                                 scn_error *error);

#endif
