// Borrowed strings and growable buffers. Both hold any bytes: scenes have NULs and names that are
// not UTF-8. Nothing here depends on the locale.
#ifndef SCN_BASE_TEXT_H
#define SCN_BASE_TEXT_H

#include "common/base/compiler.h"
#include "common/base/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Bytes that someone else owns, with no terminator. Zero is the empty string.
typedef struct scn_str {
    const char *ptr;
    size_t len;
} scn_str;

typedef SCN_VECTOR(scn_str) scn_strs;

#define SCN_STR(literal) ((scn_str){"" literal, sizeof(literal) - 1})
// The two arguments of "%.*s".
#define SCN_FMT(str) (int)(str).len, ((str).ptr ? (str).ptr : "")

static inline scn_str scn_str_of(const char *text) {
    return (scn_str){text, text ? strlen(text) : 0};
}

static inline bool scn_str_equal(scn_str a, scn_str b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool scn_str_is(scn_str a, const char *b) {
    return scn_str_equal(a, scn_str_of(b));
}

static inline scn_str scn_str_slice(scn_str text, size_t start, size_t end) {
    return (scn_str){text.ptr ? text.ptr + start : "", end - start};
}

static inline bool scn_str_starts(scn_str text, const char *prefix) {
    size_t len = strlen(prefix);
    return len <= text.len && scn_str_equal((scn_str){text.ptr, len}, scn_str_of(prefix));
}

static inline bool scn_str_ends(scn_str text, const char *suffix) {
    size_t len = strlen(suffix);
    return len == 0 || (len <= text.len && memcmp(text.ptr + text.len - len, suffix, len) == 0);
}

// Where `part`, which is not empty, first stands at or after `from`; `text.len` when nowhere.
size_t scn_str_find(scn_str text, size_t from, scn_str part);
bool scn_str_contains(scn_str text, scn_str part);
// Whether `text` is one of the words in a list that ends with NULL.
bool scn_str_among(scn_str text, const char *const *words);
int scn_str_compare(scn_str a, scn_str b);
// Terminated copies: in an arena, or to be released with free().
scn_str scn_str_copy(scn_arena *arena, scn_str text);
char *scn_str_dup(scn_str text);
scn_str scn_str_format(scn_arena *arena, const char *format, ...) SCN_PRINTF(2, 3);

// Zero is an empty buffer. Once written to, `ptr` is terminated.
typedef struct scn_buf {
    char *ptr;
    size_t len;
    size_t capacity;
} scn_buf;

static inline scn_str scn_buf_str(const scn_buf *buf) {
    return (scn_str){buf->ptr, buf->len};
}

void scn_buf_grow(scn_buf *buf, size_t more);

// Room for `more` bytes, to be filled at the returned address and counted with scn_buf_set_len.
static inline char *scn_buf_reserve(scn_buf *buf, size_t more) {
    if (!buf->ptr || more >= buf->capacity - buf->len) {
        scn_buf_grow(buf, more);
    }
    return buf->ptr + buf->len;
}

static inline void scn_buf_add_bytes(scn_buf *buf, const void *bytes, size_t count) {
    char *end = scn_buf_reserve(buf, count);
    if (count) {
        memcpy(end, bytes, count);
    }
    end[count] = '\0';
    buf->len += count;
}

static inline void scn_buf_add(scn_buf *buf, scn_str text) {
    scn_buf_add_bytes(buf, text.ptr, text.len);
}

static inline void scn_buf_add_text(scn_buf *buf, const char *text) {
    scn_buf_add(buf, scn_str_of(text));
}

static inline void scn_buf_add_char(scn_buf *buf, char byte) {
    scn_buf_add_bytes(buf, &byte, 1);
}

void scn_buf_set_len(scn_buf *buf, size_t len);
void scn_buf_add_repeated(scn_buf *buf, char byte, size_t count);
void scn_buf_add_u64(scn_buf *buf, uint64_t number);
void scn_buf_format(scn_buf *buf, const char *format, ...) SCN_PRINTF(2, 3);
void scn_buf_vformat(scn_buf *buf, const char *format, va_list arguments) SCN_PRINTF(2, 0);
// Removes `count` bytes from the front.
void scn_buf_consume(scn_buf *buf, size_t count);
// Frees the buffer and returns a terminated copy of what it held.
scn_str scn_buf_move(scn_buf *buf, scn_arena *arena);
void scn_buf_free(scn_buf *buf);

// The length of the UTF-8 character that begins `text`, or 0 when it is not a valid one.
size_t scn_utf8_length(scn_str text);
// Appends `text` as valid UTF-8, for JSON: a stray byte is read as Latin-1.
void scn_buf_add_utf8(scn_buf *buf, scn_str text);
// Appends users' text for one line of a terminal or log: controls and stray bytes become \xNN.
void scn_buf_add_printable(scn_buf *buf, scn_str text);

#endif
