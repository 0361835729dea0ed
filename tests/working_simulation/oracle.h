// Every edit that a designer has made, kept apart from the code under test, and what the server may
// therefore hear. An edit's number is the value that it sets, so each value names its edit.
#ifndef SCN_WORKING_SIMULATION_ORACLE_H
#define SCN_WORKING_SIMULATION_ORACLE_H

#include "common/merge/diff.h"
#include "protocol/message.h"
#include "tests/working_simulation/level.h"

typedef enum edit_stage {
    IN_EDITOR,
    IN_FILE,     // it must reach the server, unless its author destroys the file first
    IN_COMMIT,   // a programmer made it in git alone
    OVERWRITTEN, // its author has, but their editor still holds it
    GIVEN_UP,
    REPORTED, // it looked like a stale save, and its author was told that it was not sent
    TAKEN,    // by the working copy, so it must reach the server whatever happens
    ANSWERED, // and the working copy has heard what became of it
} edit_stage;

typedef struct edit {
    const char *author;
    scn_change_kind kind;
    uint64_t id;
    size_t field;
    size_t from;
    edit_stage stage;
    bool pulled;    // it came to its author's file from git, as a colleague's value might
    bool overtakes; // it goes on from an edit of its author's that was not answered yet
    bool offered;   // it has been saved on a branch that follows the team, or confirmed
    bool arrived;   // in a revision, or in a conflict
    bool applied;
} edit;

// Zero knows of no edit.
typedef struct oracle {
    SCN_VECTOR(edit) edits;
    level server;
    bool bases_are_known; // so a conflict needs a value that its editor had not seen
    size_t conflicts;
    size_t reported;
} oracle;

// Makes one edit in `held`, of the kind SCN_SET, SCN_CREATE or SCN_DELETE.
void oracle_edit(oracle *o, const char *author, scn_change_kind kind, level *held,
                 edit_stage stage);
// Moves all the author's edits that are at one stage to another.
void oracle_advance(oracle *o, const char *author, edit_stage from, edit_stage to);
// Whether any of the author's first so many edits is at that stage.
bool oracle_has(const oracle *o, const char *author, edit_stage stage, size_t first);
void oracle_offer(oracle *o, const char *author, edit_stage stage);
// Git's versions have no orders of their own, so beside git a delete may be among what a save
// omits.
void oracle_report(oracle *o, const char *author, const scn_diff *omitted);

// Ends the simulation if the revision holds anything that its author did not do.
void oracle_hear(oracle *o, const scn_message *revision);
void oracle_assert_nothing_is_lost(oracle *o);

#endif
