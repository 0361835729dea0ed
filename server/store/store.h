// The server's store: one SQLite database (docs/storage.md). This header is what an operator does
// to it. Each call opens a connection of its own and may take long, so it suits any thread, and all
// but upgrading and restoring may be used while a hub has the store open.
#ifndef SCN_STORE_STORE_H
#define SCN_STORE_STORE_H

#include "common/base/error.h"
#include "common/base/text.h"

#define SCN_TOKEN_SIZE 49 // as text, with its terminator

typedef struct scn_store_options {
    const char *path; // the database; files whose names begin with this path are the store's too
    const char *vfs;  // the name of an SQLite VFS; NULL for the system's
} scn_store_options;

// Brings an older store to the current format, having first kept a backup of it, whose path goes
// into the empty `copy`. It is the one call that needs the store to itself: an older server could
// not go on with it. scn_hub_open does this.
bool scn_store_upgrade(const scn_store_options *options, scn_buf *copy, scn_error *error);

// These make the store if there is none, and refuse an older format with SCN_VERSION.

// Makes an admin's token. A running hub honours it at once.
bool scn_store_add_admin(const scn_store_options *options, const char *user, int64_t now,
                         char token[SCN_TOKEN_SIZE], scn_error *error);
// Keeps something that must come back with a backup, such as the certificate that invites name.
bool scn_store_keep(const scn_store_options *options, const char *name, scn_str bytes,
                    scn_error *error);
// Appends what was kept under `name`; SCN_NOT_FOUND when nothing was.
bool scn_store_kept(const scn_store_options *options, const char *name, scn_buf *bytes,
                    scn_error *error);

// Writes a consistent copy to `file`, which must be absent or empty, and syncs it. A backup is
// itself a store. The caller renames it into place.
bool scn_store_backup(const scn_store_options *options, const char *file, scn_error *error);
// Verifies the backup and then makes the store a copy of it, in the current format and in one
// transaction. The caller sets aside a store that is already there, if it is to be kept.
bool scn_store_restore(const scn_store_options *options, const char *file, scn_error *error);

typedef struct scn_store_report {
    uint64_t scenes;
    uint64_t revisions;
    uint64_t snapshots;
} scn_store_report;

// Checks SQLite's own structure, every snapshot's checksums and every scene's hash chain.
bool scn_store_verify(const scn_store_options *options, scn_store_report *report, scn_error *error);

#endif
