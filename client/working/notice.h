// What happened to a working file, as data for the caller to show. A list owns its notices.
#ifndef SCN_WORKING_NOTICE_H
#define SCN_WORKING_NOTICE_H

#include "common/base/text.h"

typedef enum scn_notice_kind {
    SCN_NOTICE_SENT,     // the server has our edits
    SCN_NOTICE_RECEIVED, // a colleague's revision
    SCN_NOTICE_REOPEN,   // the file now holds what an open editor does not
    SCN_NOTICE_KEPT,     // a save lacked something, and that was not taken for an edit
    SCN_NOTICE_CONFLICT,
    SCN_NOTICE_HELD,    // a save looks like an accident
    SCN_NOTICE_REFUSED, // a save cannot be read, or fails its schema
    SCN_NOTICE_NOTE,
} scn_notice_kind;

typedef struct scn_notice {
    scn_notice_kind kind;
    scn_str text; // one sentence that is safe for a terminal, without the file's name
} scn_notice;

// Zero is an empty list.
typedef struct scn_notices {
    SCN_VECTOR(scn_notice) list;
    scn_arena arena;
} scn_notices;

void scn_notices_add(scn_notices *notices, scn_notice_kind kind, const char *format, ...)
    SCN_PRINTF(3, 4);
void scn_notices_free(scn_notices *notices);
// Its name in JSON output, such as "reopen".
const char *scn_notice_kind_name(scn_notice_kind kind);

#endif
