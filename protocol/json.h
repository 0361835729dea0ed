// Fields of a header, or of any other JSON object. Getters take NULL, and treat a field of the
// wrong type as absent. Setters take any bytes and store valid UTF-8, so none of them can fail.
#ifndef SCN_PROTOCOL_JSON_H
#define SCN_PROTOCOL_JSON_H

#include "common/base/error.h"
#include "common/base/text.h"

#include <jansson.h>

bool scn_is_utf8(scn_str text);

// The text of a JSON string, borrowed from it and terminated. Anything else gives {NULL, 0}.
scn_str scn_json_str(const json_t *value);
// A new JSON string. A byte that is not UTF-8 is read as Latin-1.
json_t *scn_json_string(scn_str text);

scn_str scn_get_str(const json_t *object, const char *key);
const char *scn_get_text(const json_t *object, const char *key); // NULL when absent
int64_t scn_get_int(const json_t *object, const char *key, int64_t fallback);
bool scn_get_bool(const json_t *object, const char *key, bool fallback);
// Whether the field is there and is not null.
bool scn_has(const json_t *object, const char *key);

// For fields that must be there: these fail with SCN_BAD_INPUT, naming the field.
bool scn_need_str(const json_t *object, const char *key, scn_str *text, scn_error *error);
bool scn_need_int(const json_t *object, const char *key, int64_t *number, scn_error *error);
// Appends the strings of an array, borrowed from it.
bool scn_need_strs(const json_t *object, const char *key, scn_strs *list, scn_error *error);

void scn_set_str(json_t *object, const char *key, scn_str text);
void scn_set_text(json_t *object, const char *key, const char *text); // NULL sets nothing
void scn_set_int(json_t *object, const char *key, int64_t number);
void scn_set_bool(json_t *object, const char *key, bool flag);
void scn_set_strs(json_t *object, const char *key, const scn_str *items, size_t count);

// Appends any JSON value, on one line.
void scn_buf_add_json(scn_buf *buf, const json_t *value);
// Appends a quoted JSON string, for headers that are written by hand.
void scn_buf_add_json_string(scn_buf *buf, scn_str text);

#endif
