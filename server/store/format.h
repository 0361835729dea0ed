// Opens connections to the store, and knows its tables in every format that it has had.
#ifndef SCN_STORE_FORMAT_H
#define SCN_STORE_FORMAT_H

#include "common/system/db.h"
#include "server/store/store.h"

// SCN_DB_CREATE gives a connection that writes, and makes the store if there is none. The other
// modes give one that only reads. The caller closes it with scn_db_close.
scn_db *scn_store_connect(const scn_store_options *options, scn_db_mode mode, scn_error *error);
// Writes something of no meaning, to learn whether the disk takes it.
void scn_store_probe(scn_db *db, bool large);

#endif
