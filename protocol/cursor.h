// A place in one scene's history: a revision, and a hash chained over everything up to it.
#ifndef SCN_PROTOCOL_CURSOR_H
#define SCN_PROTOCOL_CURSOR_H

#include "protocol/json.h"

#define SCN_HASH_DIGITS 32

// Zero is no place at all; the published file is revision 1.
typedef struct scn_cursor {
    int64_t revision;
    char hash[SCN_HASH_DIGITS + 1]; // lower-case hex
} scn_cursor;

bool scn_cursor_equal(const scn_cursor *a, const scn_cursor *b);
// The fields `revision` and `hash` of `object`: a reply, an event, or the `cursor` of a request.
bool scn_cursor_get(const json_t *object, scn_cursor *cursor, scn_error *error);
void scn_cursor_set(json_t *object, const scn_cursor *cursor);
json_t *scn_cursor_json(const scn_cursor *cursor);

#endif
