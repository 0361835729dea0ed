// The way in: given what the disk and git say of the file, it finds the working copy's state, and
// takes a save if there is one that can be taken. It owns what waits meanwhile for the server or
// for a person.
#ifndef SCN_WORKING_INTAKE_H
#define SCN_WORKING_INTAKE_H

#include "client/working/candidate.h"
#include "client/working/pacing.h"
#include "client/working/reporter.h"
#include "client/working/sighting.h"
#include "client/working/terms.h"

typedef struct scn_intake scn_intake;

// All borrowed.
typedef struct scn_intake_parts {
    scn_replica *replica;
    scn_ledger *ledger;
    scn_reporter *reporter;
    scn_pacing *pacing;
    const scn_working_options *options;
    const char *file;
    const char *word; // the file's name for commands
} scn_intake_parts;

typedef struct scn_condition {
    scn_working_state state;
    scn_hold_reason hold;
    scn_buf explanation;
    scn_error problem;
    bool server_refused; // that is the problem, and the file holds nothing else
    // An unverified save that the file no longer holds, and that cannot be taken. Nothing goes on
    // until the user has a copy of it.
    scn_buf stranded;
} scn_condition;

scn_intake *scn_intake_new(const scn_intake_parts *parts);
void scn_intake_free(scn_intake *intake); // NULL is allowed
void scn_intake_unload(scn_intake *intake);

// Adds the blobs that scn_intake_run will need to the sighting.
void scn_intake_want_blobs(scn_intake *intake, scn_sighting *seen);
// These fail only for an error of the store. One of the file is in the condition.
bool scn_intake_run(scn_intake *intake, const scn_sighting *seen, scn_error *error);
scn_condition *scn_intake_condition(scn_intake *intake);
scn_inquiry *scn_intake_inquiry(scn_intake *intake); // NULL unless it waits for replies
void scn_intake_ask_again(scn_intake *intake);
// What taking the save that was found would do; NULL when there is none.
const scn_verdict *scn_intake_verdict(const scn_intake *intake);

// Each follows a run, and calls for another.
bool scn_intake_confirm(scn_intake *intake, scn_error *error);
bool scn_intake_revert(scn_intake *intake, scn_error *error);
// Offers again what the server has refused. `*queued` says whether it fits the scene by now.
bool scn_intake_retry(scn_intake *intake, bool *queued, scn_error *error);
// Once the user has a copy of the save, or of the stranded one.
bool scn_intake_discard(scn_intake *intake, const scn_sighting *seen, scn_error *error);
bool scn_intake_drop_stranded(scn_intake *intake, scn_error *error);

#endif
