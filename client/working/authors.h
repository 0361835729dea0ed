// Who last changed each place of a scene, as far as this working copy has seen. It lets events and
// holds name people, with no server at hand.
#ifndef SCN_WORKING_AUTHORS_H
#define SCN_WORKING_AUTHORS_H

#include "client/replica/replica.h"

// For the replica's events, inside their transaction.
void scn_authors_on_event(scn_replica *replica, const scn_replica_event *event);
// For a revision from before this copy's time. It belongs in a transaction.
void scn_authors_add_past(scn_replica *replica, const char *author, int64_t revision,
                          const scn_diff *effects);

// The latest revision that this copy did not make.
int64_t scn_authors_foreign_revision(scn_replica *replica);

typedef enum scn_author_kind {
    SCN_AUTHOR_NAMED,
    SCN_AUTHOR_TEAM,    // it came with a snapshot, which names nobody
    SCN_AUTHOR_SELF,    // this copy
    SCN_AUTHOR_UNKNOWN, // nobody has changed the place since the revision that was asked about
} scn_author_kind;

// The changes at places that one author was the last to change. They are borrowed.
typedef struct scn_author_share {
    scn_author_kind kind;
    scn_str name; // such as "ben", "the team", "you" or "someone"
    SCN_VECTOR(scn_change) changes;
} scn_author_share;

// Zero is empty. Owns its parts.
typedef struct scn_author_shares {
    SCN_VECTOR(scn_author_share) list;
    scn_arena arena;
} scn_author_shares;

// Shares the changes out among those who changed their places after the revision `since`. With
// `everyone`, a change of a whole entity is in the share of each who has changed some part of it.
void scn_authors_share(scn_replica *replica, const scn_change *changes, size_t count, int64_t since,
                       bool everyone, scn_author_shares *shares);
void scn_author_shares_free(scn_author_shares *shares);

#endif
