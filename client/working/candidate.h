// A file that has changed, from reading it to taking it: what it was made from, whether the server
// must be asked, and whether it must be held. Its verdict is always what taking it would send, so
// a hold shows exactly what confirming does.
#ifndef SCN_WORKING_CANDIDATE_H
#define SCN_WORKING_CANDIDATE_H

#include "client/saves/judge.h"
#include "client/working/blobs.h"
#include "client/working/inquiry.h"
#include "client/working/ledger.h"

typedef struct scn_candidate scn_candidate;

// Nothing here need outlive scn_candidate_new, but `file` and `assets`.
typedef struct scn_candidate_source {
    const char *file;
    scn_str bytes;
    scn_file_hash hash;
    bool fresh;
    scn_str base; // the text of what it was made from, if `base_name` is set
    const char *base_name;
    const scn_asset_folder *assets;
    const scn_git_review *review; // both are NULL outside git
    const scn_git_blobs *blobs;
} scn_candidate_source;

typedef enum scn_candidate_state {
    SCN_CANDIDATE_REFUSED, // it cannot be read, or would not load
    SCN_CANDIDATE_UNVERIFIED,
    SCN_CANDIDATE_HELD,
    SCN_CANDIDATE_READY,
} scn_candidate_state;

// Both are borrowed. It is of use only while the ledger keeps its epoch. NULL when the store fails.
scn_candidate *scn_candidate_new(scn_replica *replica, scn_ledger *ledger,
                                 const scn_candidate_source *source, scn_error *error);
void scn_candidate_free(scn_candidate *candidate); // NULL is allowed
// Whether it is still what scn_candidate_new would make of that source, whose blobs may be unread.
bool scn_candidate_is_of(const scn_candidate *candidate, const scn_candidate_source *source);

// Goes on from what the server has answered.
scn_candidate_state scn_candidate_assess(scn_candidate *candidate);
// Its questions; NULL when it has none. A held save may have some, to learn whose work is at stake.
scn_inquiry *scn_candidate_inquiry(scn_candidate *candidate);
const scn_error *scn_candidate_refusal(const scn_candidate *candidate);
scn_hold_reason scn_candidate_hold(const scn_candidate *candidate);
const scn_verdict *scn_candidate_verdict(const scn_candidate *candidate);
// Whether the server only has to rule out an accident, so that it can be taken if that cannot wait.
bool scn_candidate_has_base(const scn_candidate *candidate);

// Puts its edits in the outbox and makes it the latest version, in one commit. When the outbox will
// not have them, that becomes its refusal; any other failure is the store's.
bool scn_candidate_take(scn_candidate *candidate, const char *message, scn_error *error);

#endif
