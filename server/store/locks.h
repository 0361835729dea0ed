// Leases on entities. A lock that was read borrows its text until the next row.
#ifndef SCN_STORE_LOCKS_H
#define SCN_STORE_LOCKS_H

#include "common/system/db.h"

typedef struct scn_lock {
    scn_str entity;
    scn_str name;
    scn_str user;
    int64_t expires;
} scn_lock;

void scn_locks_put(scn_db *db, int64_t scene, const scn_lock *lock);
void scn_locks_remove_expired(scn_db *db, int64_t scene, int64_t now);
void scn_locks_remove_user(scn_db *db, scn_str user); // in every scene
scn_rows *scn_locks_list(scn_db *db, int64_t scene);
bool scn_locks_next(scn_db *db, scn_rows *rows, scn_lock *lock);

#endif
