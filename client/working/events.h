// What has happened to a working file, as data for the caller to show. A list owns its events.
#ifndef SCN_WORKING_EVENTS_H
#define SCN_WORKING_EVENTS_H

#include "common/base/text.h"

#include <jansson.h>

typedef enum scn_file_event_kind {
    SCN_FILE_SENT,     // the server has our edits
    SCN_FILE_RECEIVED, // a colleague's revision
    SCN_FILE_REOPEN,   // the file now holds what an open editor does not
    SCN_FILE_KEPT,     // a save omitted something, and that was not taken for an edit
    SCN_FILE_HELD,     // a save waits for a decision
    SCN_FILE_REFUSED,  // work did not reach the server
    SCN_FILE_MISSING,  // the scene has come to name a script or an asset that this disk lacks
    SCN_FILE_OTHER,
} scn_file_event_kind;

typedef struct scn_file_event {
    scn_file_event_kind kind;
    scn_str text; // one sentence that is safe for a terminal, without the file's name
} scn_file_event;

// Zero is an empty list.
typedef struct scn_file_events {
    SCN_VECTOR(scn_file_event) list;
    json_t *conflicts;     // those that our work has opened, as the protocol spells them; or NULL
    size_t conflict_count; // which is more than the array has, when the server left some out
    scn_arena arena;
} scn_file_events;

void scn_file_events_add(scn_file_events *events, scn_file_event_kind kind, const char *format, ...)
    SCN_PRINTF(3, 4);
void scn_file_events_clear(scn_file_events *events);
// Its name in JSON output, such as "reopen".
const char *scn_file_event_name(scn_file_event_kind kind);

// A name as one word of a command that the user is to paste. Release it with free().
char *scn_command_word(const char *text);

#endif
