// The replica's side of the protocol: publish if need be, open, follow. It owns what lasts for one
// connection, and borrows the stored parts. Whenever it is in doubt it opens the scene again from
// the stored cursor and sends the outbox again, both of which are always safe.
#ifndef SCN_REPLICA_SUBSCRIPTION_H
#define SCN_REPLICA_SUBSCRIPTION_H

#include "client/replica/parts.h"
#include "client/replica/preview_stream.h"

typedef struct scn_subscription scn_subscription;

scn_subscription *scn_subscription_new(const scn_replica_parts *parts);
void scn_subscription_free(scn_subscription *self);

void scn_subscription_connect(scn_subscription *self, bool may_edit);
void scn_subscription_name_server(scn_subscription *self, const scn_invite *invite);
void scn_subscription_set_features(scn_subscription *self, unsigned features);
void scn_subscription_disconnect(scn_subscription *self);

// These three start again from `open`: at the next chance; at once, whatever had made it pause; and
// after a pause that doubles each time.
void scn_subscription_reopen(scn_subscription *self);
void scn_subscription_restart(scn_subscription *self);
void scn_subscription_fail(scn_subscription *self, const scn_error *reason, int64_t now);
// As scn_replica_deadline.
int64_t scn_subscription_deadline(const scn_subscription *self);
// Fills in `caught_up`, `settled` and `stuck`.
void scn_subscription_describe(const scn_subscription *self, scn_replica_status *status);
const scn_preview_stream *scn_subscription_previews(const scn_subscription *self);

// The first of each pair needs no transaction, and says whether the second is worth one.
bool scn_subscription_wants(const scn_subscription *self, const json_t *header);
void scn_subscription_receive(scn_subscription *self, const json_t *header, scn_str body,
                              int64_t now);
bool scn_subscription_may_send(scn_subscription *self, int64_t now);
// With `hold_outbox`, no batch is sent. `*body` lasts until the next call.
json_t *scn_subscription_next(scn_subscription *self, int64_t id, bool hold_outbox, int64_t now,
                              scn_str *body);

#endif
