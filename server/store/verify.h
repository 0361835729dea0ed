// The checks behind scn_store_verify and a restore.
#ifndef SCN_STORE_VERIFY_H
#define SCN_STORE_VERIFY_H

#include "common/system/db.h"
#include "server/store/store.h"

// The store is of the current format.
bool scn_verify(scn_db *db, scn_store_report *report, scn_error *error);

#endif
