// A tracked file with its working copy. Saves are captured from the file into the replica's outbox,
// and the replica's view is written back to it. sync.h and watch.h bring the server into it. One
// thread uses it at a time; processes take turns through a lock.
#ifndef SCN_WORKING_WORKING_H
#define SCN_WORKING_WORKING_H

#include "client/working/accident.h"
#include "client/working/note.h"

#include <jansson.h>

typedef struct scn_working scn_working;

// Zero is an ordinary sync. The message is borrowed.
typedef struct scn_working_options {
    const char *message; // for the history
    bool fresh;          // a change was made to the file as it stood, and not by the scene editor
    bool pull_only;
    bool patient; // never block: wait for a save that may be unfinished by calling again
} scn_working_options;

// Fails with SCN_NOT_FOUND when the file is not tracked. `options` may be NULL.
scn_working *scn_working_open(const char *file, const scn_working_options *options,
                              scn_error *error);
// These start to track a file, and the first sync does the rest. Calling one again after an
// interruption carries on. `schema` may be NULL, to have one picked.
scn_working *scn_working_publish(const char *file, const char *name, const scn_schema *schema,
                                 scn_error *error);
scn_working *scn_working_clone(const char *file, const char *name, scn_error *error);
void scn_working_close(scn_working *working); // NULL is allowed
// Closes it, and stops tracking the file. Unsent work is kept as a diff, and `notes` say where.
bool scn_working_untrack(scn_working *working, scn_notes *notes, scn_error *error);

// What the file holds.
typedef enum scn_file_state {
    SCN_FILE_TAKEN,    // nothing that we have not captured
    SCN_FILE_IN_DOUBT, // a save that may be a past revision, which only the server can tell
    SCN_FILE_BUSY,     // a save that is still being written
    SCN_FILE_HELD,
    SCN_FILE_REFUSED, // it is missing, cannot be read or fails its schema
} scn_file_state;

// Valid until the working copy is next used.
typedef struct scn_working_status {
    const char *file;
    const char *name;
    int64_t revision; // 0 until the server has given or taken the scene
    const char *schema;
    size_t entities; // 0 when there has been no need to read the scene
    scn_file_state state;
    scn_accident accident; // why it is held
    scn_error trouble;     // why the file, or the sync, needs a person; SCN_OK when it does not
    bool offered;          // this process has been connected, so the server may know of it
    bool new_here;         // `publish` or `clone` has just begun to track it
    size_t sent;           // pieces of work that the server took from this process
    size_t received;       // revisions that it got from others
} scn_working_status;

scn_working_status scn_working_get_status(const scn_working *working);
// What has happened since they were last taken. The caller frees both.
scn_notes scn_working_take_notes(scn_working *working);
json_t *scn_working_take_conflicts(scn_working *working);

// What `status` shows. Owns its parts.
typedef struct scn_working_report {
    size_t unsent; // changes, counting those of a save that was not captured yet
    scn_str unsent_summary;
    size_t kept; // changes that the last save lacked
    scn_str kept_summary;
    json_t *conflicts; // open ones, as of the last connection
    scn_strs copies;   // of saves that we replaced or set aside, oldest first
    scn_arena arena;
} scn_working_report;

// Looks at the file and changes nothing. The status then tells its state. Free the report either
// way.
bool scn_working_inspect(scn_working *working, scn_working_report *report, scn_error *error);
void scn_working_report_free(scn_working_report *report);

#endif
