// What a working copy has on record about its file. It lies in the replica's store and shares its
// transactions, so a save becomes the base in the same commit that puts its edits in the outbox.
//
// The store is the truth. What is in memory is a copy, which is dropped when a write fails or
// another process has had a turn; pointers from this module last until then.
#ifndef SCN_WORKING_LEDGER_H
#define SCN_WORKING_LEDGER_H

#include "client/git/review.h"
#include "client/replica/replica.h"
#include "client/working/version_rows.h"

typedef struct scn_ledger scn_ledger;

// Change it freely, and then store the ledger. The ledger owns the texts, which may be NULL.
typedef struct scn_file_record {
    bool has_versions; // false until a clone's scene has come
    bool attached;     // the first sync has finished
    bool no_base;      // `clone` found the file there, and its base is not known yet
    bool reused_path;  // it has taken another level's path, and has not been saved there yet
    bool one_id;       // its editor has written one id for every entity

    scn_file_hash disk; // the file as we last took or wrote it
    bool disk_is_save;  // and so is copied before it is replaced
    bool must_write;    // even if the latest version already means what the view does
    // A write is recorded before it is made, so that a crash on either side of it can be told.
    scn_file_hash writing; // the latest version
    scn_file_hash editing; // what an editing command makes of the latest version
    bool editing_has_own_order;
    int64_t unwritten; // how many of the latest versions may not have reached the disk
    int64_t agreed;    // the replica's position when the file last matched it; 0 for none
    int64_t announced; // the latest revision that the user has been told of

    scn_file_hash unverified; // a save that is stored, and not yet taken
    bool unverified_is_fresh;
    char *unverified_message;
    scn_file_hash fresh; // a save that was said to be fresh, and could not be taken then
    bool like_checkout;  // the last save was a file that we had seen before, with no edit

    // The last hold, for when there is no server to find it again.
    scn_file_hash held;
    int64_t hold;
    char *hold_explanation;

    char *git_bookmark;
    char *git_blobs; // versions that git put in the file since the last save, as blobs.h lists them
    char *git_pulled; // the last blob whose edits were confirmed or discarded
    char *git_taken;  // as in scn_git_question
    bool paused;
    scn_file_hash given_to_git; // what pausing put in the file

    // Of a file that has been switched between a project's branches (switches.h).
    char *branch;   // the one that it follows
    char *branches; // those that its versions are of
    bool arriving;  // it has had no turn on this branch yet
    bool left;      // the ledger has gone to another branch, and this is all that remains
} scn_file_record;

typedef enum scn_ledger_diff {
    SCN_LEDGER_OMITTED,    // what --revert sends
    SCN_LEDGER_SUSPECT,    // what a past revision would have done; a save that repeats it is held
    SCN_LEDGER_LAST_EDITS, // some of those of the last save that had any
    SCN_LEDGER_FORMER_FIELDS, // see scn_former_fields_add
    SCN_LEDGER_DIFFS,
} scn_ledger_diff;

// What a project knows of the paths that a file has had. These need a transaction. The first also
// serves a key that is yet to be started; the others add to `git_blobs` and to `git_bookmark`.
void scn_ledger_note_reused_path(scn_local *store, int64_t key);
void scn_ledger_note_git_versions(scn_local *store, int64_t key, const scn_git_versions *versions);
void scn_ledger_note_former_path(scn_local *store, int64_t key, const char *path_in_git);

// Borrows both. `file` is for messages.
scn_ledger *scn_ledger_open(scn_replica *replica, const char *file);
void scn_ledger_close(scn_ledger *ledger); // NULL is allowed
// Reads the record, if it is not in memory or has changed. Call it before all that follows.
bool scn_ledger_refresh(scn_ledger *ledger, scn_error *error);
void scn_ledger_unload(scn_ledger *ledger);
// Changes whenever the versions may have, so that what was judged by them is judged again.
int64_t scn_ledger_epoch(const scn_ledger *ledger);

scn_file_record *scn_ledger_record(scn_ledger *ledger);
// Replaces one of the record's texts with a copy of `text`.
void scn_ledger_set_text(char **field, scn_str text);
const scn_diff *scn_ledger_get_diff(const scn_ledger *ledger, scn_ledger_diff which);
// For changing it, which the second does by emptying it.
scn_diff *scn_ledger_change_diff(scn_ledger *ledger, scn_ledger_diff which);
scn_diff *scn_ledger_clear_diff(scn_ledger *ledger, scn_ledger_diff which);
// Read when first needed. Before the record `has_versions` they are empty, and may be reset.
scn_versions *scn_ledger_versions(scn_ledger *ledger, scn_error *error);

// Begins a transaction, and ends it by storing all that has changed.
bool scn_ledger_begin(scn_ledger *ledger, scn_error *error);
bool scn_ledger_commit(scn_ledger *ledger, scn_error *error);
// Both at once.
bool scn_ledger_store(scn_ledger *ledger, scn_error *error);

// The bytes of the unverified save, which is a scene, need the versions to have been read. Putting
// and dropping belong in a transaction.
void scn_ledger_put_unverified(scn_ledger *ledger, scn_str bytes);
bool scn_ledger_get_unverified(scn_ledger *ledger, scn_buf *bytes, scn_error *error);
void scn_ledger_drop_unverified(scn_ledger *ledger);

// These need the versions to have been read too. When the store fails they find nothing.
bool scn_ledger_knows_file(scn_ledger *ledger, scn_file_hash hash);
scn_forgotten_version scn_ledger_find_forgotten(scn_ledger *ledger, const scn_scene *save);

#endif
