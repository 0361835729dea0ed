// A working copy: a replica, and the file that an editor saves over. Saves go from the file into
// the replica's outbox, and the replica's view goes back into the file. It is a state machine with
// no disk, git, socket or clock of its own; client/tracked supplies them, as does the simulation.
// One thread uses it at a time, and processes that share its store must take whole turns.
//
//     scn_action action = scn_working_start(working, &(scn_turn){SCN_TURN_SYNC, now});
//     while (action.kind != SCN_ACTION_NONE) {
//         scn_answer answer = carry_out(&action);
//         action = scn_working_continue(working, &answer);
//     }
#ifndef SCN_WORKING_WORKING_H
#define SCN_WORKING_WORKING_H

#include "client/git/review.h"
#include "client/replica/replica.h"
#include "client/saves/hold.h"
#include "client/saves/versions.h"
#include "client/working/events.h"
#include "client/working/terms.h"
#include "common/habits/asset_path.h"
#include "common/habits/needs.h"

typedef struct scn_working scn_working;

// The store is borrowed. `file` only names the file in messages, so it may differ at each opening.
scn_working *scn_working_open(scn_local *store, int64_t key, const char *file,
                              const scn_working_options *options, scn_error *error);
void scn_working_close(scn_working *working); // NULL is allowed
// Frees the scenes that it holds in memory. They are read again when they are needed.
void scn_working_unload(scn_working *working);
// For the owner to connect. Only the working copy may add to its outbox.
scn_replica *scn_working_replica(scn_working *working);
void scn_working_set_assets(scn_working *working, const scn_asset_folder *assets);

// A new working copy is given its scene by one of these, and its turns do the rest. Calling one
// again after an interruption carries on. `schema` may be NULL, to have one picked.
bool scn_working_publish(scn_working *working, const char *name, scn_str content,
                         const scn_schema *schema, int64_t wall_clock, scn_error *error);
bool scn_working_clone(scn_working *working, const char *name, scn_error *error);

// Turns

typedef enum scn_turn_kind {
    SCN_TURN_SYNC,         // take a save, and update the file if the server has nothing more to say
    SCN_TURN_SYNC_OFFLINE, // the same, without waiting for the server
    SCN_TURN_LOOK,         // only find the state
    SCN_TURN_CAPTURE,      // take a save, even one that the server has yet to verify
    SCN_TURN_EDIT,         // write and take `content`, which a command made of the latest version
    SCN_TURN_OVERWRITE,    // write `content`, unless the file has work that the server lacks
} scn_turn_kind;

typedef struct scn_turn {
    scn_turn_kind kind;
    int64_t now; // milliseconds, on a clock that never goes back
    scn_str content;
} scn_turn;

typedef enum scn_copy_kind {
    SCN_COPY_SAVE,
    SCN_COPY_DISCARDED,
    SCN_COPY_DISPLACED,
    SCN_COPY_LOST_SCENE,
    SCN_COPY_DIFF,
} scn_copy_kind;

typedef enum scn_action_kind {
    SCN_ACTION_NONE,       // the turn is over
    SCN_ACTION_READ_FILE,  // answer with `bytes` and `hash`; SCN_CONFLICT while it is being written
    SCN_ACTION_REVIEW_GIT, // answer with `review`, which is NULL outside git
    SCN_ACTION_READ_BLOB,  // answer with the `bytes` of the blob whose id is `content`
    SCN_ACTION_KEEP_COPY,  // keep `content` for the user, and answer with its path in `bytes`
    SCN_ACTION_WRITE_FILE, // put `content` there; SCN_CONFLICT unless it is still as it was read
    SCN_ACTION_FIND_MISSING, // leave in `needs` only those that this disk does not meet
} scn_action_kind;

// Valid until it is answered.
typedef struct scn_action {
    scn_action_kind kind;
    scn_str content;
    scn_file_hash hash;        // WRITE_FILE: of the content
    bool after_crash;          // READ_FILE: a write may have been cut short, so clear up first
    scn_git_question question; // REVIEW_GIT: all but its path and time
    scn_copy_kind copy;
    scn_needs *needs;
} scn_action;

// The file's bytes and the review must last until the turn is over.
typedef struct scn_answer {
    scn_error error; // SCN_OK when the action was carried out
    scn_str bytes;
    scn_file_hash hash;
    const scn_git_review *review;
} scn_answer;

scn_action scn_working_start(scn_working *working, const scn_turn *turn);
scn_action scn_working_continue(scn_working *working, const scn_answer *answer);
// In place of a turn that could not be had, so that the status says why.
void scn_working_skip_turn(scn_working *working, int64_t now, const scn_error *cause);

// Questions about the scene's past, which go to the server beside the replica's own requests

// The next request, or NULL. The caller owns it, and gives `*ticket` back with the reply or
// refusal.
json_t *scn_working_next_request(scn_working *working, int64_t *ticket);
// Returns whether it is worth a turn.
bool scn_working_receive(scn_working *working, int64_t ticket, const json_t *header, scn_str body);
// Requests that have no reply yet will be made again. `user` is who is signed in.
void scn_working_connected(scn_working *working, const char *user);

// What it knows

// As of the last turn. Its texts are valid until the working copy is next used.
typedef struct scn_working_status {
    const char *file;
    const char *name;
    int64_t revision; // 0 until the server has given or taken the scene
    scn_working_state state;
    scn_hold_reason hold;
    // When it is held, with git or paused: why, and what to do. Otherwise NULL.
    const char *explanation;
    scn_error problem; // why the file, or the sync, needs a person; SCN_OK when it does not
    scn_error failure; // why the last turn could not finish; it is the problem too
    bool missing;
    bool attached;    // the first sync has finished
    bool settled;     // there is nothing to do until the file, git or the server changes
    bool asking;      // it waits for replies to its requests
    int64_t deadline; // when it wants a turn though nothing has happened; 0 for never
    size_t sent;      // pieces of work that the server took from this process
    size_t received;  // revisions that it got from others
} scn_working_status;

scn_working_status scn_working_get_status(const scn_working *working);
// What has happened. The caller may add to it, and empties it with scn_file_events_clear.
scn_file_events *scn_working_events(scn_working *working);

// The version that was last taken or written. Borrowed until the next turn.
const scn_scene *scn_working_latest(scn_working *working, scn_error *error);
// Whether the file has had these bytes before.
bool scn_working_knows_file(scn_working *working, scn_file_hash hash);
// Says that a command has changed a file that could not be taken. If that was no editor's save,
// then neither is this.
bool scn_working_edited(scn_working *working, scn_file_hash before, scn_file_hash after,
                        scn_error *error);
// After a turn, appends the changes that the server lacks, and those that the last save omitted.
// A save that SCN_TURN_LOOK has found counts. `omitted` may be NULL.
bool scn_working_unsent(scn_working *working, scn_diff *unsent, scn_diff *omitted,
                        scn_error *error);
// Such as "ben moved Door; cy added Lamp", for changes that have come from the server.
scn_str scn_working_attribute(scn_working *working, const scn_diff *changes, scn_arena *arena);
// Appends where git stood when the file was last synced. False while it is paused. Needs no turn.
bool scn_working_git_bookmark(scn_working *working, scn_buf *bookmark);

#endif
