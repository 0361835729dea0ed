#include "protocol/cursor.h"

bool scn_cursor_equal(const scn_cursor *a, const scn_cursor *b) {
    return a->revision == b->revision && strcmp(a->hash, b->hash) == 0;
}

bool scn_cursor_get(const json_t *object, scn_cursor *cursor, scn_error *error) {
    int64_t revision = scn_get_int(object, "revision", 0);
    scn_str hash = scn_get_str(object, "hash");
    // The upper bound lets callers count on from any cursor without overflow.
    if (revision < 1 || revision > INT64_MAX / 2 || hash.len != SCN_HASH_DIGITS ||
        strspn(hash.ptr, "0123456789abcdef") != SCN_HASH_DIGITS) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "a cursor needs a \"revision\" from 1 up and a \"hash\" of %d hex digits",
                        SCN_HASH_DIGITS);
    }
    cursor->revision = revision;
    memcpy(cursor->hash, hash.ptr, sizeof cursor->hash);
    return true;
}

void scn_cursor_set(json_t *object, const scn_cursor *cursor) {
    scn_set_int(object, "revision", cursor->revision);
    scn_set_text(object, "hash", cursor->hash);
}

json_t *scn_cursor_json(const scn_cursor *cursor) {
    json_t *object = json_object();
    scn_cursor_set(object, cursor);
    return object;
}
