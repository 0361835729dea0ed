// Questions to the server about a scene's past, and what the answers show. It only makes requests
// and takes replies; its owner carries them. A refusal is an answer too: a server that lacks the
// scene, or has trimmed its history, has no such past.
#ifndef SCN_WORKING_INQUIRY_H
#define SCN_WORKING_INQUIRY_H

#include "client/replica/replica.h"

#define SCN_MOST_SCENES_ASKED 8

typedef struct scn_inquiry scn_inquiry;

// Any of the three parts may be zero. The scenes are copied.
typedef struct scn_questions {
    // Which revision is each of these, if any?
    const scn_scene *scenes[SCN_MOST_SCENES_ASKED];
    size_t scene_count;
    // What was this revision?
    int64_t fetch;
    // Is `save` nearer to an earlier revision than to `base`, which was made from `base_revision`?
    // The search gives up soon after it has stopped getting nearer, or later when `thorough`.
    const scn_scene *save;
    const scn_scene *base;
    int64_t base_revision;
    bool thorough;
} scn_questions;

// The inquiry owns the scenes.
typedef struct scn_findings {
    int64_t revisions[SCN_MOST_SCENES_ASKED]; // 0 for none
    scn_scene *fetched;                       // NULL when the server has it no longer
    scn_scene *nearest; // the base with its latest revisions taken back; NULL when none is nearer
    int64_t nearest_revision;
    bool nearest_lacks_others; // whether someone else's revision is among those
} scn_findings;

// The replica must have its scene, and outlive the inquiry.
scn_inquiry *scn_inquiry_new(scn_replica *replica, const scn_questions *questions,
                             scn_error *error);
void scn_inquiry_free(scn_inquiry *inquiry); // NULL is allowed

// As scn_working_next_request and its kin. No two inquiries share a ticket.
json_t *scn_inquiry_next_request(scn_inquiry *inquiry, int64_t *ticket);
// `user` is who asks. Returns whether this was the last reply.
bool scn_inquiry_receive(scn_inquiry *inquiry, int64_t ticket, const json_t *header, scn_str body,
                         const char *user);
void scn_inquiry_ask_again(scn_inquiry *inquiry);

// NULL until every question has its answer.
const scn_findings *scn_inquiry_findings(const scn_inquiry *inquiry);
// Records who made the revisions that the search has read. It belongs in a transaction.
void scn_inquiry_store_authors(const scn_inquiry *inquiry);

#endif
