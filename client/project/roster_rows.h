// The roster's table in the store. Only roster.c uses it, always inside a transaction but for
// migrating.
#ifndef SCN_PROJECT_ROSTER_ROWS_H
#define SCN_PROJECT_ROSTER_ROWS_H

#include "client/project/roster.h"

bool scn_roster_rows_migrate(scn_local *store, scn_error *error);
void scn_roster_rows_put(scn_local *store, const scn_project_member *member);
// Rows for scn_roster_rows_next, which fills the stored fields. Their text lasts until the next
// row.
scn_rows *scn_roster_rows_list(scn_local *store);
bool scn_roster_rows_next(scn_local *store, scn_rows *rows, scn_project_member *row);

#endif
