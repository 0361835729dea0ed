// What the parts of a working copy share; nothing outside this folder includes it. The store is the
// truth, and memory a copy of it that is read again after a failure or another process's turn.
#ifndef SCN_WORKING_STATE_H
#define SCN_WORKING_STATE_H

#include "client/platform/file.h"
#include "client/replica/replica.h"
#include "client/working/folder.h"
#include "client/working/judge.h"
#include "client/working/working.h"

// Of a file's bytes, in hex. Empty stands for no file.
typedef struct scn_file_hash {
    char text[33];
} scn_file_hash;

// What is stored about the file, besides the remembered versions.
typedef struct scn_record {
    bool has_versions; // false until a clone's scene has come
    bool attached;     // `publish` or `clone` has finished
    bool no_base;      // `clone` found the file there, and it matches no revision
    bool one_id;       // its editor has written one id for every entity

    scn_file_hash disk; // the file as we last captured or wrote it
    bool disk_is_save;  // and so is copied before it is replaced
    bool must_write;    // even if the latest version already means what the view does
    // A write is recorded before it is made, so that a crash on either side of it can be told.
    scn_file_hash writing; // the latest version
    scn_file_hash editing; // what an editing command makes of the latest version
    int64_t unwritten;     // how many of the latest versions may not have reached the disk
    int64_t agreed;        // the replica's position when the file last matched it; 0 for none

    scn_file_hash doubted; // a save that is stored, and not yet taken
    bool doubted_fresh;
    char *doubted_message;
    scn_file_hash fresh; // a save that was said to be fresh, and could not be taken then

    scn_diff lacked;    // what --revert sends
    bool like_checkout; // the last save was a file that we had seen before, with no edit
    scn_diff suspect;   // what a past revision would have done; a save that repeats it is held
    scn_diff refused;   // by the server; it goes again with the next sync or save
    char *refusal;
} scn_record;

// A save that has been judged and not yet taken.
typedef struct scn_candidate {
    scn_file_hash hash;
    scn_save save;
    scn_verdict verdict;
    scn_error refusal; // in place of a scene and a verdict
} scn_candidate;

typedef struct scn_work_summary {
    int64_t work;
    scn_str text;
} scn_work_summary;

struct scn_working {
    scn_working_paths paths;
    scn_working_options options;
    scn_replica *replica;
    scn_file_info store_info;
    scn_file_lock *lock;
    int lock_depth;

    int64_t generation; // of the stored record that this is a copy of; -1 for none
    scn_record record;
    scn_memory memory;      // read when first needed
    scn_buf text;           // what the latest version and a doubted save are stored as patches of
    scn_scene *agreed_file; // two scenes that were last found to mean the same
    scn_scene *agreed_view;

    // The file, as it was last read.
    scn_buf bytes;
    scn_file_hash hash;
    scn_file_info info;
    bool reread;        // even if its times say that nothing has happened
    int64_t changed_at; // on the steady clock
    bool seen_unfinished;
    bool cleared_up;

    scn_file_state state;
    scn_accident accident;
    scn_error trouble;
    scn_candidate candidate;
    scn_file_hash answered; // the server has said whether this save is a past revision
    int64_t past_revision;  // which one; 0 for none

    scn_notes notes;
    json_t *conflicts;
    SCN_VECTOR(scn_work_summary) outbox;
    scn_arena outbox_texts;
    SCN_VECTOR(char *) authors;     // of each revision since the file was last written
    SCN_VECTOR(int64_t) own_asides; // our work that the server has just refused
    size_t dropped;                 // components that the last save lost, already reported
    size_t sent;
    size_t received;
    bool offered;
    bool new_here;
};

// working.c
// Opens the store, making it if `create`. It may hold no scene yet.
scn_working *scn_working_open_store(const char *file, const scn_working_options *options,
                                    bool create, scn_error *error);
// Keeps other processes out and brings the record up to date. Calls nest. Fails with SCN_NOT_FOUND
// when the file has been untracked meanwhile.
bool scn_working_lock(scn_working *w, scn_error *error);
void scn_working_unlock(scn_working *w);
bool scn_working_is_orphaned(const scn_working *w);
// The file's name as a word of a command.
const char *scn_working_word(scn_working *w);

// record.c
void scn_record_create_table(scn_local *store);
bool scn_record_refresh(scn_working *w, scn_error *error);
bool scn_record_load_versions(scn_working *w, scn_error *error);
// Stores the record. With `versions`, also those, given the bytes of the latest. A failure forgets
// what memory held.
bool scn_record_store(scn_working *w, const scn_str *versions, scn_error *error);
// The same, and ends the transaction in which the record was changed.
bool scn_record_commit(scn_working *w, const scn_str *versions, scn_error *error);
// These three belong in a transaction, and need the versions loaded, except to remove.
void scn_record_put_doubted(scn_working *w, scn_str bytes);
bool scn_record_get_doubted(scn_working *w, scn_buf *bytes, scn_error *error);
void scn_record_remove_doubted(scn_working *w);
void scn_record_forget(scn_working *w);
scn_file_hash scn_hash_of(scn_str bytes);
bool scn_hash_equal(scn_file_hash a, scn_file_hash b);

// news.c
void scn_news_notify(void *working, const scn_replica_event *notice);
// The latest revision that someone else made.
int64_t scn_news_foreign_revision(scn_working *w);
// Says what the outbox holds while it still does.
bool scn_news_summarise_outbox(scn_working *w, scn_error *error);
void scn_news_of_save(scn_working *w, const scn_verdict *verdict);
void scn_news_of_write(scn_working *w, const scn_diff *changes);
void scn_news_of_unsent(scn_working *w, scn_str reason, const char *copy);
// Why the server takes nothing for now, and what becomes of our work. Zero when it does.
scn_error scn_news_stuck(const scn_working *w);
void scn_news_forget_authors(scn_working *w);
// Deals with what the replica has set aside.
bool scn_news_take_asides(scn_working *w, scn_error *error);

// examine.c
// Reads the file into `bytes` and `hash`. Fails with SCN_CONFLICT while it is being written.
bool scn_working_read(scn_working *w, scn_error *error);
// Reads `bytes` as a later version of this scene. The result may have been `*paired`.
scn_scene *scn_working_parse(scn_working *w, scn_str bytes, bool *paired, scn_error *error);
// Makes them the candidate.
bool scn_working_examine(scn_working *w, scn_str bytes, scn_file_hash hash, bool fresh,
                         scn_error *error);
// Whether the candidate is an accident, as far as is known without asking.
scn_accident scn_working_accident(scn_working *w);
bool scn_working_needs_answer(scn_working *w);
void scn_candidate_free(scn_candidate *candidate);

// capture.c
// Sets the state, and `trouble` with it. Failing is for trouble with the working copy itself.
bool scn_working_capture(scn_working *w, scn_error *error);
// Sets the state as capturing would. Returns whether there is a candidate that could be taken.
bool scn_working_look(scn_working *w);
bool scn_working_take(scn_working *w, scn_str bytes, const char *message, scn_error *error);
bool scn_working_take_doubted(scn_working *w, scn_error *error);

// queue.c
// Puts edits in the outbox, joined with what waits there. `after` is the scene that they led to.
bool scn_working_enqueue(scn_working *w, const scn_diff *edits, scn_scene *after,
                         const char *message, scn_error *error);
// Sets the state and `trouble` if the outbox would not take the candidate's edits. Stores nothing.
bool scn_working_try_candidate(scn_working *w, scn_error *error);
// Just after a capture, offers again what the server refused, since the cause may have passed.
bool scn_working_retry(scn_working *w, scn_error *error);
// Gives the options' message to unsent work that has none.
bool scn_working_label(scn_working *w, scn_error *error);

// update.c
// Writes the view to the file, if the state allows it. Fails with SCN_CONFLICT when a save has
// landed since the last capture.
bool scn_working_update(scn_working *w, scn_error *error);
// Replaces the file that was last read, keeping a copy if that was a save.
bool scn_working_replace_file(scn_working *w, scn_str content, scn_error *error);

// leftovers.c
// Clears up after a write that a crash cut short, and keeps a save that it had displaced.
bool scn_working_clear_up(scn_working *w, scn_error *error);

// attach.c
// Starts the remembered versions from the scene that a clone has received.
bool scn_working_attach_clone(scn_working *w, scn_error *error);

// decide.c
bool scn_working_confirm(scn_working *w, scn_error *error);
bool scn_working_discard(scn_working *w, scn_error *error);
bool scn_working_revert(scn_working *w, scn_error *error);
void scn_working_suspect(scn_working *w, const scn_diff *edits);

#endif
