// The working copies' tables in a client's store, and how earlier formats become today's.
#ifndef SCN_WORKING_TABLES_H
#define SCN_WORKING_TABLES_H

#include "client/saves/versions.h"
#include "client/store/local.h"

// Call it outside any transaction. It costs one query when there is nothing to do.
bool scn_working_tables_migrate(scn_local *store, scn_error *error);

// Format 0 kept its versions in one blob and its texts as patches. They cannot be converted without
// reading the scene, so that waits until a working copy first needs them. Both belong in a
// transaction. The second reads them as `like` is read, and removes them; false when they are
// damaged.
bool scn_working_tables_have_patches(scn_local *store, int64_t key);
bool scn_working_tables_take_patches(scn_local *store, int64_t key, const scn_scene *like,
                                     scn_versions *versions, scn_buf *unverified);

#endif
