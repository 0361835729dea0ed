#include "client/replica/audit.h"

// Each comparison reads the whole scene on both sides, so a large one is compared less often.
#define LEAST_PAUSE_MS 5000
#define BYTES_PER_MS_OF_PAUSE 2000

void scn_audit_hear_revision(scn_audit *audit) {
    audit->owed = audit->next_at == 0;
}

int64_t scn_audit_deadline(const scn_audit *audit, const scn_confirmed *confirmed) {
    if (!audit->owed && scn_confirmed_unverified_bytes(confirmed) == 0) {
        return 0;
    }
    return audit->next_at ? audit->next_at : 1;
}

bool scn_audit_take_reply(scn_audit *audit, scn_confirmed *confirmed, const json_t *reply,
                          int64_t now) {
    audit->owed = false;
    audit->next_at = now + LEAST_PAUSE_MS +
                     (int64_t)(scn_confirmed_unverified_bytes(confirmed) / BYTES_PER_MS_OF_PAUSE);
    // If either side has moved on meanwhile, there is nothing to compare until the next time.
    scn_cursor cursor;
    return !scn_has(reply, "checksum") || !scn_cursor_get(reply, &cursor, NULL) ||
           !scn_cursor_equal(&cursor, scn_confirmed_cursor(confirmed)) ||
           scn_confirmed_verify(confirmed, scn_get_str(reply, "checksum"));
}
