// Each scene's open conflicts. A record that was read borrows its text until the next row.
#ifndef SCN_STORE_CONFLICTS_H
#define SCN_STORE_CONFLICTS_H

#include "protocol/conflict.h"
#include "server/store/revisions.h"

// Adds the conflict, or replaces the one with its id.
void scn_conflicts_put(scn_db *db, int64_t scene, const scn_conflict_record *record);
void scn_conflicts_remove(scn_db *db, int64_t scene, int64_t id);
// Ids are never used again. A conflict whose id is past the last one is not there yet, and is
// replaced when that id is next given out.
int64_t scn_conflicts_last_id(scn_db *db, int64_t scene);
void scn_conflicts_set_last_id(scn_db *db, int64_t scene, int64_t id);
// Rows for scn_conflicts_next: by a range of ids, or the one of an author at a place.
scn_rows *scn_conflicts_between(scn_db *db, int64_t scene, int64_t first, int64_t last);
scn_rows *scn_conflicts_at(scn_db *db, int64_t scene, scn_str author, scn_str entity, scn_str path);
// Those that a revision raised or reopened, and that nothing has taken the place of since.
scn_rows *scn_conflicts_opened_by(scn_db *db, int64_t scene, int64_t revision);
bool scn_conflicts_next(scn_db *db, scn_rows *rows, scn_conflict_record *record);

#endif
