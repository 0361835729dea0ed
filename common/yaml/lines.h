// Finds the way around the lines of a YAML text by byte offset. A line ends with LF or CRLF.
#ifndef SCN_YAML_LINES_H
#define SCN_YAML_LINES_H

#include "common/base/text.h"

static inline bool scn_is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline size_t scn_line_start(scn_str text, size_t at) {
    while (at && text.ptr[at - 1] != '\n') {
        at--;
    }
    return at;
}

// The start of the line after the one that holds `at`, or the end of the text.
static inline size_t scn_line_after(scn_str text, size_t at) {
    const char *end = at < text.len ? memchr(text.ptr + at, '\n', text.len - at) : NULL;
    return end ? (size_t)(end - text.ptr) + 1 : text.len;
}

static inline size_t scn_column_at(scn_str text, size_t at) {
    return at - scn_line_start(text, at);
}

static inline size_t scn_skip_spaces(scn_str text, size_t at) {
    while (at < text.len && text.ptr[at] == ' ') {
        at++;
    }
    return at;
}

static inline bool scn_line_ends_at(scn_str text, size_t at) {
    if (at < text.len && text.ptr[at] == '\r') {
        return at + 1 < text.len && text.ptr[at + 1] == '\n';
    }
    return at >= text.len || text.ptr[at] == '\n';
}

// Whether the dash of a block list's item stands at `at`.
static inline bool scn_dash_at(scn_str text, size_t at) {
    return at < text.len && text.ptr[at] == '-' &&
           (scn_line_ends_at(text, at + 1) || text.ptr[at + 1] == ' ' || text.ptr[at + 1] == '\t');
}

// The next byte that is neither white space nor in a comment. `at` is not inside a scalar.
size_t scn_skip_trivia(scn_str text, size_t at);
// Whether the first line ends with CRLF.
bool scn_uses_crlf(scn_str text);

static inline scn_str scn_line_break(bool crlf) {
    return crlf ? SCN_STR("\r\n") : SCN_STR("\n");
}

#endif
