// Opens connections to the store, and knows its tables in every format that it has had.
#ifndef SCN_STORE_FORMAT_H
#define SCN_STORE_FORMAT_H

#include "common/system/db.h"
#include "server/store/store.h"

// SCN_DB_CREATE gives a connection that writes, and makes the store if there is none. The other
// modes give one that only reads. An older format is refused with SCN_VERSION: see
// scn_store_upgrade. The caller closes it with scn_db_close.
scn_db *scn_store_connect(const scn_store_options *options, scn_db_mode mode, scn_error *error);
// The same, but it leaves the store as it finds it, and takes an older format. `*older` is then
// that format, and otherwise 0.
scn_db *scn_store_inspect(const scn_store_options *options, scn_db_mode mode, int64_t *older,
                          scn_error *error);
// Makes an inspected connection one that writes, and its store one of the current format.
bool scn_store_migrate(scn_db *db, scn_error *error);
// Writes something of no meaning, to learn whether the disk takes it.
void scn_store_probe(scn_db *db, bool large);

#endif
