// After a fork. The restored server's snapshot is taken at once, and all that was kept from before
// is unverified. The server says which of those batches it lacks, and they go to the front of the
// outbox. Each step is one transaction, so that a crash resumes where it stopped.
#ifndef SCN_REPLICA_RECOVERY_H
#define SCN_REPLICA_RECOVERY_H

#include "client/replica/parts.h"

// What the latest `missing` request was about. Zero starts from the oldest entry.
typedef struct scn_recovery {
    int64_t era;
    int64_t after;
    int64_t through;
} scn_recovery;

// Call it before the forked snapshot is taken, with the reply that brought it.
void scn_recovery_begin(const scn_replica_parts *parts, const json_t *reply);
// The next `missing` request; or NULL, once what was lost is in the outbox.
json_t *scn_recovery_next(scn_recovery *recovery, const scn_replica_parts *parts, bool may_edit,
                          int64_t now);
void scn_recovery_take_reply(const scn_recovery *recovery, const scn_replica_parts *parts,
                             const json_t *reply);
// Fills in a `publish` request for a server that has lost the scene.
void scn_recovery_republish(const scn_replica_parts *parts, json_t *request, scn_buf *body);

#endif
