// A batch on its way to becoming a revision. Every request that changes a scene supplies one
// function that works out its diff; the rest is shared: exactly-once, locks, conflicts, the write,
// the broadcast and the answer.
#ifndef SCN_HUB_PENDING_H
#define SCN_HUB_PENDING_H

#include "server/hub/events.h"
#include "server/hub/follower.h"
#include "server/hub/request.h"

#define SCN_MAX_BATCH_BYTES 128
#define SCN_MAX_REVISION_MESSAGE_BYTES 4096 // a revision's message

typedef struct scn_pending scn_pending;

// Runs on the pool with the room held, and calls scn_pending_apply as often as it needs.
typedef bool scn_decide_fn(scn_pending *pending, scn_error *error);

struct scn_pending {
    scn_request *request;
    scn_room *room;
    scn_db *db; // while it is being decided on the pool; otherwise NULL
    scn_decide_fn *decide;
    scn_arena arena;
    scn_batch batch;
    bool atomic;
    bool dry_run;
    bool reopens;             // the conflicts that it opens are old ones
    const scn_error *refusal; // by the project's quota, or NULL
    bool viewed;              // someone follows the JSON view
    bool released;            // someone follows in the first release's forms
    bool linked;              // the scene has its links
    bool needs_store;         // it cannot be decided on the loop after all

    // Of a merge: what its diff starts from, and the history that names the conflicts' authors.
    const scn_scene *base;
    scn_scene_span source;

    // What was decided.
    scn_revision revision;
    scn_str headline; // begins the summary
    scn_outcome outcome;
    SCN_VECTOR(scn_conflict_record) opened;
    SCN_VECTOR(int64_t) closed;
    scn_table conflict_keys; // where it has opened or closed one
    int64_t last_conflict;   // 0 until an id is needed
    int64_t new_conflicts;
    int64_t reopened_conflicts; // those of `opened` that are back under their old ids
    size_t lookups;
    scn_schema *schema;  // a new one
    scn_schema *learned; // the scene's, if its changes have taught the dialect something
    json_t *answer;      // further fields of the reply, or NULL
    json_t *merged;      // its note of that name (merge_note.h), or NULL

    // What is to be stored and sent.
    bool duplicate;
    bool makes_revision;
    bool large; // it is stored in slices, and cannot be rolled back in memory
    size_t log_bytes;
    size_t scene_bytes;
    size_t stored_bytes;
    scn_usage usage; // to be stored with it, unless zero
    int64_t highest; // of its run, with this batch
    scn_buf texts;   // the revision's own copies of its batch, gesture, message and summary
    scn_receipt receipt;
    scn_blob *blob;
    scn_staging staging;
    SCN_VECTOR(scn_index_entry) index_entries;
    SCN_VECTOR(scn_entity *) tombstones;
    size_t tombstones_stored;
    size_t opened_staged;
    scn_revision_events events;
    scn_request *snapshot; // prepared to follow it, or NULL
};

// Takes the request, which holds its room, to its end. `kind` is NULL for an edit.
void scn_pending_start(scn_request *request, const char *kind, scn_job_kind scale,
                       scn_decide_fn *decide);
scn_pending *scn_pending_new(scn_request *request);

// Applies a diff and adds what took effect to the pending revision. Its conflicts are opened or,
// where `left` is not NULL, only listed there.
bool scn_pending_apply(scn_pending *pending, const scn_diff *diff, scn_conflict_list *left,
                       scn_error *error);
// Applies a diff that wins its conflicts, wholly or not at all. `left`, which may be NULL, gets
// what stood in its way.
bool scn_pending_take(scn_pending *pending, const scn_diff *diff, scn_conflict_list *left,
                      bool *taken, scn_error *error);
json_t *scn_pending_answer(scn_pending *pending);

// Copies the record. It takes the place of its author's open conflict there, if there is one.
void scn_pending_open_conflict(scn_pending *pending, const scn_conflict_record *record);
// The same for one that was resolved, which keeps its id, author and age.
void scn_pending_reopen_conflict(scn_pending *pending, const scn_conflict_record *record);
void scn_pending_close_conflict(scn_pending *pending, const scn_conflict_record *record);
// A copy that lasts as long as the pending revision.
scn_conflict_record scn_pending_keep(scn_pending *pending, scn_conflict_record record);
// Whoever last set that place, or empty when that is not known. Needs only `room` and `db`.
scn_str scn_pending_last_author(scn_pending *pending, scn_str entity, scn_str path,
                                bool or_publisher);
// A conflict of this pending revision's author, with the name of whoever it is with.
scn_conflict_record scn_pending_describe(scn_pending *pending, const scn_conflict *conflict);
// Reopens and closes the conflicts that the `recovered` field says a lost revision did.
bool scn_pending_recover_conflicts(scn_pending *pending, const json_t *recovered, scn_error *error);

// Turns what was decided into what is stored and sent.
void scn_pending_finalise(scn_pending *pending);
// Takes a finalised revision's request to its end.
scn_step_fn scn_pending_store;
// The steps of that, for a request that stores several revisions at once. Staging stores what
// nothing sees yet, a share in each transaction, and returns true with the last.
bool scn_pending_stage(scn_pending *pending, scn_db *db);
void scn_pending_write(scn_pending *pending, scn_commit *commit);
void scn_pending_publish(scn_pending *pending);
// Reads a request's batch, message and gesture, and who made it and when.
bool scn_read_revision_fields(scn_request *request, scn_revision *revision, bool needs_batch);
// An entity in a summary: by its name if it has one, and kept short.
void scn_write_label(scn_buf *out, scn_str name, scn_str id);
// What a conflict holds, such as " (Transform.Scale: [2, 2, 1])", and kept short.
void scn_write_waiting_value(scn_buf *out, const scn_conflict *conflict);
// In names, for the log.
void scn_write_summary(scn_buf *out, const scn_diff *effects);

#endif
