// The roster's table in the store. Only roster.c and parking.c use it, always inside a transaction
// but for migrating.
#ifndef SCN_PROJECT_ROSTER_ROWS_H
#define SCN_PROJECT_ROSTER_ROWS_H

#include "client/project/roster.h"

#define SCN_MEMBER_COLUMNS                                                                         \
    "replica, uid, here, path, archived, time, author, wish, wish_archived, wish_time,"            \
    " wish_author, adopting, rest"
#define SCN_MEMBER_COLUMN_COUNT 13
#define SCN_PLACE_VALUES(place)                                                                    \
    SCN_STRING((place).path), SCN_INT((place).archived), SCN_INT((place).time),                    \
        SCN_STRING((place).author)
#define SCN_MEMBER_VALUES(member)                                                                  \
    SCN_INT((member)->key), SCN_STRING((member)->uid), SCN_STRING((member)->here),                 \
        SCN_PLACE_VALUES((member)->listed), SCN_PLACE_VALUES((member)->wish),                      \
        SCN_INT((member)->adopting), SCN_STRING((member)->rest)

bool scn_roster_rows_migrate(scn_local *store, scn_error *error);
void scn_roster_rows_put(scn_local *store, const scn_project_member *member);
// Rows for scn_roster_rows_next, which fills the stored fields. Their text lasts until the next
// row.
scn_rows *scn_roster_rows_list(scn_local *store);
bool scn_roster_rows_next(scn_local *store, scn_rows *rows, scn_project_member *row);

#endif
