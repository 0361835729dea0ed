// Names for revisions. A checkpoint that was read borrows its text until the next row.
#ifndef SCN_STORE_CHECKPOINTS_H
#define SCN_STORE_CHECKPOINTS_H

#include "common/system/db.h"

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

#endif
