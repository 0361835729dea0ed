#include "server/hub/wal.h"

#include <assert.h>

#define MOST_STEPS 8

static bool is_too_long(const scn_wal *wal) {
    return wal->pages >= MOST_STEPS * wal->step;
}

scn_wal_duty scn_wal_duty_now(const scn_wal *wal) {
    if (wal->state != SCN_WAL_RESTING) {
        return SCN_WAL_LEAVE;
    }
    return is_too_long(wal) ? SCN_WAL_MUST_COPY : SCN_WAL_MAY_COPY;
}

void scn_wal_committed(scn_wal *wal, scn_wal_duty duty, int64_t pages) {
    if (pages == 0) {
        return;
    }
    wal->copied = pages > wal->pages ? wal->copied : 0;
    wal->pages = pages;
    if (duty != SCN_WAL_LEAVE && pages - wal->copied >= wal->step && !is_too_long(wal)) {
        assert(wal->state == SCN_WAL_RESTING);
        wal->state = SCN_WAL_DUE;
        wal->copied = pages;
    }
}
