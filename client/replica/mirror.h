// A mirror of the scene's open conflicts, so that they can be shown with no server. It owns the
// table `conflicts`. Revisions keep it up to date; after a snapshot it is stale until the server
// has listed them all, a page at a time.
#ifndef SCN_REPLICA_MIRROR_H
#define SCN_REPLICA_MIRROR_H

#include "client/replica/context.h"

typedef struct scn_mirror scn_mirror;

scn_mirror *scn_mirror_new(const scn_replica_context *context);
void scn_mirror_load(scn_mirror *mirror);
void scn_mirror_free(scn_mirror *mirror);

// The caller owns the array.
json_t *scn_mirror_list(const scn_mirror *mirror);
bool scn_mirror_is_stale(const scn_mirror *mirror);
void scn_mirror_set_stale(scn_mirror *mirror, bool stale);
// Follows a revision that is being stored. Returns what it resolved, as `recovered` spells that, or
// NULL.
json_t *scn_mirror_follow(scn_mirror *mirror, const json_t *event);

// Makes a `conflicts` request one for the next page.
void scn_mirror_request_page(scn_mirror *mirror, json_t *request);
// `is_current` is false when the store has come further than this connection, and then a whole list
// is dropped, since it would undo what another process has mirrored.
void scn_mirror_take_page(scn_mirror *mirror, const json_t *reply, bool is_current);
// For every revision on this connection, since one may overtake the list that is being read.
void scn_mirror_overhear(scn_mirror *mirror, const json_t *event);
void scn_mirror_drop_listing(scn_mirror *mirror);

#endif
