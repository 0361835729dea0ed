// What happened to a working file, as data for the caller to show. A list owns its notes.
#ifndef SCN_WORKING_NOTE_H
#define SCN_WORKING_NOTE_H

#include "common/base/text.h"

typedef enum scn_note_kind {
    SCN_NOTE_SENT,     // the server has our edits
    SCN_NOTE_RECEIVED, // a colleague's revision
    SCN_NOTE_REOPEN,   // the file now holds what an open editor does not
    SCN_NOTE_KEPT,     // a save lacked something, and that was not taken for an edit
    SCN_NOTE_CONFLICT,
    SCN_NOTE_HELD,    // a save looks like an accident
    SCN_NOTE_REFUSED, // a save cannot be read, or fails its schema
    SCN_NOTE_OTHER,
} scn_note_kind;

typedef struct scn_note {
    scn_note_kind kind;
    scn_str text; // one sentence that is safe for a terminal, without the file's name
} scn_note;

// Zero is an empty list.
typedef struct scn_notes {
    SCN_VECTOR(scn_note) list;
    scn_arena arena;
} scn_notes;

void scn_notes_add(scn_notes *notes, scn_note_kind kind, const char *format, ...) SCN_PRINTF(3, 4);
void scn_notes_free(scn_notes *notes);
// Its name in JSON output, such as "reopen".
const char *scn_note_kind_name(scn_note_kind kind);

#endif
