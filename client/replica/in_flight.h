// The batches that were sent on this connection and are still in the outbox. Several travel at
// once, each naming the one before it in `after`, so that the server takes none out of order when
// it has refused one. It borrows the outbox and the journal.
#ifndef SCN_REPLICA_IN_FLIGHT_H
#define SCN_REPLICA_IN_FLIGHT_H

#include "client/replica/journal.h"
#include "client/replica/outbox.h"

typedef struct scn_in_flight scn_in_flight;

scn_in_flight *scn_in_flight_new(scn_outbox *outbox, scn_journal *journal);
void scn_in_flight_free(scn_in_flight *in_flight);
// Forgets them all, so that they are sent again.
void scn_in_flight_clear(scn_in_flight *in_flight);

// The next batch to send, as the request `id` but with no `scene` yet; NULL when there is none.
json_t *scn_in_flight_next(scn_in_flight *in_flight, int64_t id, scn_str *body);
bool scn_in_flight_awaits(const scn_in_flight *in_flight, int64_t id);

// The server has taken the batch of request `id`. It stays in the outbox until it is acknowledged.
void scn_in_flight_accepted(scn_in_flight *in_flight, int64_t id, const json_t *reply);
// It has not. False when the same batch may pass later, and so stays to be sent after a pause.
bool scn_in_flight_refused(scn_in_flight *in_flight, int64_t id, const scn_error *refusal,
                           int64_t now);
// Takes out of the outbox the accepted batches whose revisions, up to `revision`, are stored.
void scn_in_flight_acknowledge(scn_in_flight *in_flight, int64_t revision, int64_t now);

#endif
