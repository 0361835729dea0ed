// A peer that has a scene open. It is fed from the log, at the pace at which it reads, until it has
// caught up; from then on it gets each revision as that reaches the disk.
#ifndef SCN_HUB_FOLLOWER_H
#define SCN_HUB_FOLLOWER_H

#include "server/hub/request.h"

struct scn_follower {
    scn_peer *peer;
    scn_room *room;
    bool view; // it takes JSON, which the log cannot give
    bool presence;
    bool released;                   // it takes YAML in the first release's forms
    struct scn_previews *previews;   // NULL unless it takes them
    int64_t next;                    // the revision that it is to get next
    bool started;                    // it has been answered
    SCN_VECTOR(scn_outgoing *) held; // events of the view that came before that
    scn_follower **watcher;          // set to NULL when it is removed

    int64_t since;
    json_t *selection;
    scn_buf touched;        // the ids of its last edit, each followed by a NUL
    bool moved;             // the others have yet to hear of it
    scn_outgoing *greeting; // all that as an event for newcomers, or NULL
};

// Replaces the peer's follower of that room, if it has one.
scn_follower *scn_follower_add(scn_peer *peer, scn_room *room, bool view, bool presence);
// Starts its events, after the revision that it was answered with.
void scn_follower_start(scn_follower *follower, int64_t revision);
scn_follower *scn_follower_find(const scn_peer *peer, const scn_room *room);
void scn_follower_remove(scn_follower *follower);
void scn_follower_remove_all(scn_peer *peer);
// Fetches more of the log for it, if it is behind.
void scn_follower_catch_up(scn_follower *follower);

// One revision's event in each form that its room's followers take. The other two are NULL where
// nobody needs them, and `released` also where `current` will do.
typedef struct scn_revision_events {
    scn_outgoing *current;
    scn_outgoing *view;
    scn_outgoing *released;
} scn_revision_events;

// The room's new head.
void scn_broadcast_revision(scn_room *room, const scn_revision_events *events);
// Consumes the header, and adds `scene` to it.
void scn_broadcast(scn_room *room, json_t *header, bool presence_only);
// Tells of its name, and whether it is archived.
void scn_broadcast_listing(scn_room *room);

// Tells a newcomer who is there, and them of the newcomer.
void scn_presence_greet(scn_follower *follower);
void scn_presence_leave(scn_follower *follower);
// Fills `person` and returns it.
json_t *scn_presence_describe(const scn_follower *follower, json_t *person);
void scn_presence_select(scn_follower *follower, const scn_strs *ids);
void scn_presence_touch(scn_follower *follower, const scn_outcome *outcome);
// Lets leases run out, and tells of those who have edited since it last ran.
void scn_presence_sweep(scn_room *room);
json_t *scn_presence_locks(const scn_room *room);
void scn_presence_broadcast_locks(scn_room *room);

#endif
