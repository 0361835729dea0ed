// Finds whom a message on one connection is for: a reply by the id of its request, and an event by
// its scene. It borrows the receivers, which are opaque to it.
#ifndef SCN_REPLICA_ROUTER_H
#define SCN_REPLICA_ROUTER_H

#include "common/base/table.h"

// Zero knows nobody.
typedef struct scn_router {
    scn_table requests; // by the bytes of the id
    scn_table scenes;   // by uid
} scn_router;

void scn_router_free(scn_router *router);

void scn_router_expect(scn_router *router, int64_t id, void *receiver);
// Each id is answered once. NULL when nobody expects it.
void *scn_router_take_reply(scn_router *router, int64_t id);
// For those of one receiver, or with NULL for all.
void scn_router_forget_requests(scn_router *router, const void *receiver);

// `uid` is borrowed until it is left. Its scene must have no receiver yet.
void scn_router_join(scn_router *router, scn_str uid, void *receiver);
void scn_router_leave(scn_router *router, scn_str uid);
void *scn_router_find(const scn_router *router, scn_str uid);

#endif
