// Stores a snapshot or a revision from the server in all the parts that it concerns. Both fail,
// changing nothing, when the message cannot be used.
#ifndef SCN_REPLICA_INTAKE_H
#define SCN_REPLICA_INTAKE_H

#include "client/replica/parts.h"

// `cursor` is the message's own. A snapshot that is a `repair` replaces a scene which was found to
// differ from the server's.
bool scn_intake_snapshot(const scn_replica_parts *parts, const scn_cursor *cursor,
                         const json_t *reply, scn_str body, bool repair, int64_t now,
                         scn_error *error);
bool scn_intake_revision(const scn_replica_parts *parts, const scn_cursor *cursor,
                         const json_t *event, scn_str body, int64_t now, scn_error *error);

#endif
