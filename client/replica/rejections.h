// What could not be delivered, kept until its author has dealt with it. It owns the table `asides`,
// and holds nothing in memory.
#ifndef SCN_REPLICA_REJECTIONS_H
#define SCN_REPLICA_REJECTIONS_H

#include "client/replica/context.h"

// Returns its id, which is never used again.
int64_t scn_rejections_add(const scn_replica_context *context, bool whole_scene, const char *reason,
                           scn_str body, int64_t now);
void scn_rejections_list(const scn_replica_context *context, scn_arena *arena,
                         scn_rejections *rejections);
bool scn_rejections_read(const scn_replica_context *context, int64_t id, scn_buf *body);
void scn_rejections_drop(const scn_replica_context *context, int64_t id);

#endif
