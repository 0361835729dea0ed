// What people leave on a scene besides edits: open conflicts, checkpoints and locks. A record that
// was read borrows its text until the next row.
#ifndef SCN_STORE_MARKS_H
#define SCN_STORE_MARKS_H

#include "protocol/conflict.h"
#include "server/store/log.h"

// Adds the conflict, or replaces the one with its id.
void scn_conflicts_put(scn_db *db, int64_t scene, const scn_conflict_record *record);
void scn_conflicts_remove(scn_db *db, int64_t scene, int64_t id);
// Ids are never used again. A conflict whose id is past the last one is not there yet, and is
// replaced when that id is next given out.
int64_t scn_conflicts_last_id(scn_db *db, int64_t scene);
void scn_conflicts_set_last_id(scn_db *db, int64_t scene, int64_t id);
// Rows for scn_conflicts_next: by a range of ids, or the one of an author at a place.
scn_rows *scn_conflicts_between(scn_db *db, int64_t scene, int64_t first, int64_t last);
scn_rows *scn_conflicts_at(scn_db *db, int64_t scene, scn_str author, scn_str entity, scn_str path);
bool scn_conflicts_next(scn_db *db, scn_rows *rows, scn_conflict_record *record);

typedef struct scn_checkpoint {
    scn_str label;
    int64_t revision;
    scn_str author;
    int64_t time;
} scn_checkpoint;

void scn_checkpoints_add(scn_db *db, int64_t scene, const scn_checkpoint *checkpoint);
// Its revision, or 0.
int64_t scn_checkpoints_find(scn_db *db, int64_t scene, scn_str label);
// Rows for scn_checkpoints_next: those on the revisions from `first` to `last`, oldest first.
scn_rows *scn_checkpoints_between(scn_db *db, int64_t scene, int64_t first, int64_t last);
bool scn_checkpoints_next(scn_db *db, scn_rows *rows, scn_checkpoint *checkpoint);

typedef struct scn_lock {
    scn_str entity;
    scn_str name;
    scn_str user;
    int64_t expires;
} scn_lock;

void scn_locks_put(scn_db *db, int64_t scene, const scn_lock *lock);
void scn_locks_remove_expired(scn_db *db, int64_t scene, int64_t now);
scn_rows *scn_locks_list(scn_db *db, int64_t scene);
bool scn_locks_next(scn_db *db, scn_rows *rows, scn_lock *lock);

#endif
