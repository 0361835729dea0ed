// Conflicts as they travel in headers.
#ifndef SCN_PROTOCOL_CONFLICT_H
#define SCN_PROTOCOL_CONFLICT_H

#include "common/merge/conflict.h"
#include "protocol/json.h"

// A conflict, and what the server knows of it. What is not known is zero, and left out of JSON.
typedef struct scn_conflict_record {
    scn_conflict conflict;
    int64_t id;
    int64_t revision; // that raised it
    int64_t reopened; // the undo that opened it again
    int64_t time;
    scn_str author;
    scn_str current_author;
} scn_conflict_record;

json_t *scn_conflict_to_json(const scn_conflict_record *record);
// The record borrows its text from `object`. A kind from a newer server reads as "changed".
bool scn_conflict_from_json(const json_t *object, scn_conflict_record *record, scn_error *error);

#endif
