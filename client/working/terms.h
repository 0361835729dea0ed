// What is asked of a working copy, and the states that it can be in.
#ifndef SCN_WORKING_TERMS_H
#define SCN_WORKING_TERMS_H

#include "common/base/text.h"

// What a person has asked for. It is carried out once, as soon as the file's state is known.
typedef enum scn_decision {
    SCN_DECIDE_NOTHING,
    SCN_DECIDE_CONFIRM, // send what is held
    SCN_DECIDE_DISCARD, // set a held or refused save aside, or write a missing file again
    SCN_DECIDE_REVERT,  // take back what the last save omitted
    SCN_DECIDE_PAUSE,   // take any save, and then give the file back to git
    SCN_DECIDE_RESUME,
} scn_decision;

// Zero is an ordinary sync. All that it points to must outlive the working copy.
typedef struct scn_working_options {
    const char *message; // for the history
    bool fresh;          // the file was changed as it stood, and not by the scene editor
    scn_str base;        // the scene that the file was made from, if `base_name` is set
    const char *base_name;
    scn_decision decision;
    bool pull_only;
    // For `watch`: give a file time to lie still, space out rewrites, and say each thing once.
    bool patient;
} scn_working_options;

typedef enum scn_working_state {
    SCN_WORKING_STARTING,   // the scene has not come yet
    SCN_WORKING_IN_STEP,    // the file holds nothing that we have not taken
    SCN_WORKING_BUSY,       // an editor or git is still writing it
    SCN_WORKING_UNVERIFIED, // it holds what only the server can tell from an old version
    SCN_WORKING_HELD,       // it holds what a person must confirm or discard
    SCN_WORKING_REFUSED,    // it is missing or unreadable, or the schema or the server refuses it
    SCN_WORKING_WITH_GIT,   // it is git's for now, and is neither sent nor overwritten
    SCN_WORKING_PAUSED,
} scn_working_state;

#endif
