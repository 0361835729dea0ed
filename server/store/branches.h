// The scenes that a branch begins with. Each costs one small row of `forks`, and is *untouched*
// until something is first stored for it: only then does it get its rows in `scenes` and `paths`.
#ifndef SCN_STORE_BRANCHES_H
#define SCN_STORE_BRANCHES_H

#include "protocol/branch_names.h"
#include "server/store/projects.h"

// Forks every scene of main that is not archived, as this transaction sees it or as it was at the
// record's `label`, under the ids from its `first_scene` on. Fails, writing nothing, for a label
// that main lacks.
bool scn_branches_fork(scn_db *db, const scn_project_record *branch, scn_error *error);

// It borrows its text until the next row.
typedef struct scn_untouched {
    scn_uid uid;
    scn_path_change place; // of the kind "fork", with the path, author and time that main had
    int64_t revision;
} scn_untouched;

// Rows for scn_branches_next_untouched: of one scene or, for 0, of all.
scn_rows *scn_branches_untouched(scn_db *db, int64_t branch, int64_t scene);
bool scn_branches_next_untouched(scn_db *db, scn_rows *rows, scn_untouched *found);
// Gives them their rows. Scenes that have them already are passed over.
void scn_branches_touch(scn_db *db, int64_t branch, int64_t scene);

// The path that a scene had when its branch was made; empty if it came later. It is borrowed until
// the next call.
scn_str scn_branches_first_path(scn_db *db, int64_t main, int64_t scene);

#endif
