#include "protocol/json.h"

bool scn_is_utf8(scn_str text) {
    for (size_t at = 0; at < text.len;) {
        size_t length = (unsigned char)text.ptr[at] < 0x80
                            ? 1
                            : scn_utf8_length(scn_str_slice(text, at, text.len));
        if (length == 0) {
            return false;
        }
        at += length;
    }
    return true;
}

scn_str scn_json_str(const json_t *value) {
    return (scn_str){json_string_value(value), json_string_length(value)};
}

json_t *scn_json_string(scn_str text) {
    if (scn_is_utf8(text)) {
        return json_stringn_nocheck(text.ptr ? text.ptr : "", text.len);
    }
    scn_buf valid = {0};
    scn_buf_add_utf8(&valid, text);
    json_t *string = json_stringn_nocheck(valid.ptr, valid.len);
    scn_buf_free(&valid);
    return string;
}

scn_str scn_get_str(const json_t *object, const char *key) {
    return scn_json_str(json_object_get(object, key));
}

const char *scn_get_text(const json_t *object, const char *key) {
    scn_str text = scn_get_str(object, key);
    // Cut at a NUL, it would pass for a different name.
    return text.ptr && strlen(text.ptr) == text.len ? text.ptr : NULL;
}

int64_t scn_get_int(const json_t *object, const char *key, int64_t fallback) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

bool scn_get_bool(const json_t *object, const char *key, bool fallback) {
    const json_t *value = json_object_get(object, key);
    return json_is_boolean(value) ? json_is_true(value) : fallback;
}

bool scn_has(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

static bool lacks(const char *key, const char *kind, scn_error *error) {
    return scn_fail(error, SCN_BAD_INPUT, "the message needs \"%s\", as %s", key, kind);
}

bool scn_need_str(const json_t *object, const char *key, scn_str *text, scn_error *error) {
    *text = scn_get_str(object, key);
    return text->ptr || lacks(key, "a string", error);
}

bool scn_need_int(const json_t *object, const char *key, int64_t *number, scn_error *error) {
    const json_t *value = json_object_get(object, key);
    *number = json_integer_value(value);
    return json_is_integer(value) || lacks(key, "an integer", error);
}

bool scn_need_strs(const json_t *object, const char *key, scn_strs *list, scn_error *error) {
    const json_t *array = json_object_get(object, key);
    bool fits = json_is_array(array);
    for (size_t i = 0; fits && i < json_array_size(array); i++) {
        scn_str item = scn_json_str(json_array_get(array, i));
        fits = item.ptr != NULL;
        if (fits) {
            SCN_PUSH(*list, item);
        }
    }
    return fits || lacks(key, "an array of strings", error);
}

void scn_set_str(json_t *object, const char *key, scn_str text) {
    json_object_set_new(object, key, scn_json_string(text));
}

void scn_set_text(json_t *object, const char *key, const char *text) {
    if (text) {
        scn_set_str(object, key, scn_str_of(text));
    }
}

void scn_set_int(json_t *object, const char *key, int64_t number) {
    json_object_set_new(object, key, json_integer(number));
}

void scn_set_bool(json_t *object, const char *key, bool flag) {
    json_object_set_new(object, key, json_boolean(flag));
}

void scn_set_strs(json_t *object, const char *key, const scn_str *items, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, scn_json_string(items[i]));
    }
    json_object_set_new(object, key, array);
}

static int add_dumped(const char *bytes, size_t count, void *buf) {
    scn_buf_add_bytes(buf, bytes, count);
    return 0;
}

void scn_buf_add_json(scn_buf *buf, const json_t *value) {
    json_dump_callback(value, add_dumped, buf, JSON_COMPACT | JSON_ENCODE_ANY);
}

void scn_buf_add_json_string(scn_buf *buf, scn_str text) {
    scn_buf_add_char(buf, '"');
    size_t start = 0;
    for (size_t at = 0; at < text.len; at++) {
        unsigned char byte = (unsigned char)text.ptr[at];
        if (byte >= ' ' && byte != '"' && byte != '\\') {
            continue;
        }
        scn_buf_add_utf8(buf, scn_str_slice(text, start, at));
        start = at + 1;
        if (byte == '\n') {
            scn_buf_add_text(buf, "\\n");
        } else if (byte < ' ') {
            scn_buf_format(buf, "\\u%04x", byte);
        } else {
            scn_buf_add_char(buf, '\\');
            scn_buf_add_char(buf, (char)byte);
        }
    }
    scn_buf_add_utf8(buf, scn_str_slice(text, start, text.len));
    scn_buf_add_char(buf, '"');
}
