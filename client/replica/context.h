// What every part of one replica is given: where its rows are, and who hears its events. It never
// changes. The store is the truth, and what a part holds in memory is a copy, which `_load` reads
// again after a failure or another process's turn. Parts are called inside a transaction, and their
// failures fail it.
#ifndef SCN_REPLICA_CONTEXT_H
#define SCN_REPLICA_CONTEXT_H

#include "client/replica/replica.h"

typedef struct scn_replica_context {
    scn_replica_options options; // with `store` and `key` filled in
    scn_db *db;
} scn_replica_context;

// The replica's key, as a statement's parameter.
#define SCN_KEY(context) SCN_INT((context)->options.key)

// Does nothing in a transaction that has failed.
void scn_replica_emit(const scn_replica_context *context, scn_replica_event event);
// Steps to the replica's row of `replicas`, or else fails the transaction.
bool scn_replica_row(const scn_replica_context *context, scn_rows *rows);
// A stored header. One that cannot be read fails the transaction, and gives an empty object.
json_t *scn_stored_json(const scn_replica_context *context, scn_str text);
// Makes `*field`, which is owned and may be NULL, a copy of `text`. True if that is a change.
bool scn_replace_text(char **field, scn_str text);

#endif
