// Decides when to compare the confirmed scene with the server's, by its checksum. They can differ
// at one cursor only through a fault: a bug in replaying, a release that replays otherwise, or
// damage. It lasts for one connection.
#ifndef SCN_REPLICA_AUDIT_H
#define SCN_REPLICA_AUDIT_H

#include "client/replica/confirmed.h"

// Zero has compared nothing yet.
typedef struct scn_audit {
    bool owed; // revisions have come and it has never compared, so a short run must wait for that
    int64_t next_at;
} scn_audit;

void scn_audit_hear_revision(scn_audit *audit);
// When it next wants to send `checksum`; 0 for never, as things stand.
int64_t scn_audit_deadline(const scn_audit *audit, const scn_confirmed *confirmed);
// Takes the reply, or a refusal. False when it shows that the two scenes differ.
bool scn_audit_take_reply(scn_audit *audit, scn_confirmed *confirmed, const json_t *reply,
                          int64_t now);

#endif
