// The parts of one replica. The replica owns them, and lends them to the two state machines
// that take the server's messages: the subscription and the recovery.
#ifndef SCN_REPLICA_PARTS_H
#define SCN_REPLICA_PARTS_H

#include "client/replica/confirmed.h"
#include "client/replica/drag.h"
#include "client/replica/mirror.h"
#include "client/replica/outbox.h"

typedef struct scn_replica_parts {
    const scn_replica_context *context;
    scn_identity *identity;
    scn_journal *journal;
    scn_confirmed *confirmed;
    scn_outbox *outbox;
    scn_mirror *mirror;
    scn_drag *drag;
} scn_replica_parts;

#endif
