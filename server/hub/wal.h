// When SQLite's write-ahead log is copied into the database, and by which thread. The pool does it,
// so that commits do not wait. But the log starts again only when a commit finds all of it copied,
// so a writer that never rests must now and then copy the last of it itself.
//
// Before 3.51.3, SQLite loses data if the log starts again just as another connection begins to
// copy it. So a copy begins only after a commit that has added to the log since the last copy
// ended. The log is then not all copied, and cannot start again until this copy has done its work.
#ifndef SCN_HUB_WAL_H
#define SCN_HUB_WAL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct scn_wal {
    int64_t step; // so many new pages are worth a copy
    int64_t pages;
    int64_t copied; // how many there were when the last copy began
    enum {
        SCN_WAL_RESTING,
        SCN_WAL_DUE, // the pool's copy must start before the next commit does
        SCN_WAL_COPYING,
    } state;
} scn_wal;

// What a commit may do about the log, which is settled as it starts.
typedef enum scn_wal_duty {
    SCN_WAL_LEAVE, // the pool is copying it
    SCN_WAL_MAY_COPY,
    SCN_WAL_MUST_COPY,
} scn_wal_duty;

scn_wal_duty scn_wal_duty_now(const scn_wal *wal);
// `pages` is the log's length after that commit, or 0 if it added nothing.
void scn_wal_committed(scn_wal *wal, scn_wal_duty duty, int64_t pages);

#endif
