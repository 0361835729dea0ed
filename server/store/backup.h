// Copies of the whole store.
#ifndef SCN_STORE_BACKUP_H
#define SCN_STORE_BACKUP_H

#include "server/store/blob.h"
#include "server/store/store.h"

// The file that scn_store_backup would write, made beside the store and removed again.
scn_blob *scn_backup_blob(scn_db *db, const scn_store_options *store, scn_error *error);

#endif
