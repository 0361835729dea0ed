// The conflicts that each revision closed, kept whole, so that history can show a dismissed value
// and an undo can open its conflict again.
#ifndef SCN_STORE_RESOLUTIONS_H
#define SCN_STORE_RESOLUTIONS_H

#include "common/system/db.h"

// Copies the open conflict `id`, which `revision` is about to close.
void scn_resolutions_add(scn_db *db, int64_t scene, int64_t revision, int64_t id);
// Rows for scn_conflicts_next, by id.
scn_rows *scn_resolutions_of(scn_db *db, int64_t scene, int64_t revision);
bool scn_resolutions_concern(scn_db *db, int64_t scene, int64_t revision, scn_str entity);
// The migration that makes the table fills it from the events in the log.
void scn_resolutions_from_log(scn_db *db);

#endif
