// A working copy's work that the server lacks: what waits in the outbox, and what the server has
// refused. Refused work is kept in order, and goes again together with the next save, which may
// mend it. All of it lies in the store, so any process may send what another was refused.
#ifndef SCN_WORKING_UNSENT_H
#define SCN_WORKING_UNSENT_H

#include "client/replica/replica.h"

// For the replica's events, inside their transaction.
void scn_unsent_on_event(scn_replica *replica, const scn_replica_event *event);

// Puts the refused work and then `edits` in the outbox, joined with what waits there. `after` is
// the scene that they led to. It belongs in a transaction. If they do not fit, no work has moved.
bool scn_unsent_add(scn_replica *replica, const scn_diff *edits, scn_scene *after,
                    const char *message, scn_error *error);
// Whether that would succeed. Stores nothing.
bool scn_unsent_would_fit(scn_replica *replica, const scn_diff *edits, scn_scene *after,
                          scn_error *error);
// Gives the message to work that has none.
bool scn_unsent_label(scn_replica *replica, const char *message, scn_error *error);
bool scn_unsent_gather(scn_replica *replica, scn_diff *changes, scn_error *error);

typedef struct scn_refusal {
    bool exists;
    bool can_retry; // nothing is in flight, which it might overtake
    scn_error reason;
} scn_refusal;

bool scn_unsent_get_refusal(scn_replica *replica, scn_refusal *refusal, scn_error *error);
// It belongs in a transaction.
void scn_unsent_discard_refused(scn_replica *replica);

// Work of which the user is to have a copy. Zero is none.
typedef struct scn_undelivered {
    bool exists;
    int64_t number;
    bool abandoned;   // it was refused, and does not fit the scene any more
    bool whole_scene; // the body is a scene that a restored server lost, and not a diff
    scn_buf reason;
    scn_buf body;
} scn_undelivered;

bool scn_unsent_next_undelivered(scn_replica *replica, scn_undelivered *work, scn_error *error);
// Once the copy is kept. `*waits` says whether it will be offered again.
bool scn_unsent_copied(scn_replica *replica, const scn_undelivered *work, bool *waits,
                       scn_error *error);
void scn_undelivered_free(scn_undelivered *work);

#endif
