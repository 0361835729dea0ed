// A working copy's versions in the store: a row for each, so that one more version is one small
// write. A version that is forgotten leaves its signature and its revision behind, by which a save
// that was made from it is still known. Every function belongs in a transaction.
#ifndef SCN_WORKING_VERSION_ROWS_H
#define SCN_WORKING_VERSION_ROWS_H

#include "client/saves/versions.h"
#include "client/store/local.h"

#define SCN_MAX_FORGOTTEN_VERSIONS 50000

// Fills in the list and the facts of `versions`, which has its `latest`. False when they are
// damaged.
bool scn_version_rows_read(scn_local *store, int64_t key, bool has_earlier_save,
                           scn_versions *versions);
// Writes what has changed.
void scn_version_rows_write(scn_local *store, int64_t key, scn_versions *versions);

typedef struct scn_forgotten_version {
    int64_t revision; // 0 when there is none
    bool is_revision; // as in scn_version
    int64_t number;
} scn_forgotten_version;

// The latest forgotten version whose order the save shows.
scn_forgotten_version scn_version_rows_find(scn_local *store, int64_t key, const scn_scene *save);
// Whether any version, remembered or forgotten, was a file with this hash.
bool scn_version_rows_have_file(scn_local *store, int64_t key, scn_file_hash hash);

#endif
