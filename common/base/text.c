#include "common/base/text.h"

#include <stdio.h>

static uint64_t eight_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// Passes over the places at which `part` cannot begin, eight at a time. It goes by the first and
// the last byte together, since any one letter is common.
static size_t skip_unlike(scn_str text, size_t from, scn_str part) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t first = ones * (unsigned char)part.ptr[0];
    uint64_t last = ones * (unsigned char)part.ptr[part.len - 1];
    for (; from + part.len + 7 <= text.len; from += 8) {
        const char *at = text.ptr + from;
        uint64_t unlike = (eight_at(at) ^ first) | (eight_at(at + part.len - 1) ^ last);
        if ((unlike - ones) & ~unlike & ones << 7) { // one of its bytes is zero
            break;
        }
    }
    return from;
}

size_t scn_str_find(scn_str text, size_t from, scn_str part) {
    while (from + part.len <= text.len) {
        from = skip_unlike(text, from, part);
        for (size_t end = from + 8; from < end && from + part.len <= text.len; from++) {
            if (text.ptr[from] == part.ptr[0] && memcmp(text.ptr + from, part.ptr, part.len) == 0) {
                return from;
            }
        }
    }
    return text.len;
}

bool scn_str_contains(scn_str text, scn_str part) {
    return part.len == 0 || scn_str_find(text, 0, part) < text.len;
}

bool scn_str_among(scn_str text, const char *const *words) {
    char first = (char)(text.len ? text.ptr[0] : 0);
    for (; *words; words++) {
        if (**words == first && scn_str_is(text, *words)) {
            return true;
        }
    }
    return false;
}

int scn_str_compare(scn_str a, scn_str b) {
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static char *terminated(char *copy, scn_str text) {
    if (text.len) {
        memcpy(copy, text.ptr, text.len);
    }
    copy[text.len] = '\0';
    return copy;
}

scn_str scn_str_copy(scn_arena *arena, scn_str text) {
    return (scn_str){terminated(scn_arena_alloc(arena, text.len + 1), text), text.len};
}

char *scn_str_dup(scn_str text) {
    return terminated(scn_resize(NULL, text.len + 1, 1), text);
}

scn_str scn_str_format(scn_arena *arena, const char *format, ...) {
    scn_buf buf = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&buf, format, arguments);
    va_end(arguments);
    return scn_buf_move(&buf, arena);
}

void scn_buf_grow(scn_buf *buf, size_t more) {
    if (more > SIZE_MAX / 2 - buf->len) {
        abort();
    }
    size_t needed = buf->len + more + 1;
    size_t grown = buf->capacity < 128 ? 128 : buf->capacity * 2;
    buf->capacity = needed > grown ? needed : grown;
    buf->ptr = scn_resize(buf->ptr, buf->capacity, 1);
    buf->ptr[buf->len] = '\0';
}

void scn_buf_set_len(scn_buf *buf, size_t len) {
    buf->len = len;
    if (buf->ptr) {
        buf->ptr[len] = '\0';
    }
}

void scn_buf_add_repeated(scn_buf *buf, char byte, size_t count) {
    memset(scn_buf_reserve(buf, count), byte, count);
    scn_buf_set_len(buf, buf->len + count);
}

void scn_buf_add_u64(scn_buf *buf, uint64_t number) {
    char digits[20];
    size_t at = sizeof digits;
    do {
        digits[--at] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    scn_buf_add_bytes(buf, digits + at, sizeof digits - at);
}

void scn_buf_vformat(scn_buf *buf, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = scn_buf_reserve(buf, 0);
    size_t room = buf->capacity - buf->len;
    int written = vsnprintf(end, room, format, arguments);
    size_t len = written > 0 ? (size_t)written : 0;
    if (len >= room) {
        (void)vsnprintf(scn_buf_reserve(buf, len), len + 1, format, again);
    }
    va_end(again);
    scn_buf_set_len(buf, buf->len + len);
}

void scn_buf_format(scn_buf *buf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(buf, format, arguments);
    va_end(arguments);
}

void scn_buf_consume(scn_buf *buf, size_t count) {
    if (count == 0) {
        return;
    }
    memmove(buf->ptr, buf->ptr + count, buf->len - count);
    scn_buf_set_len(buf, buf->len - count);
}

scn_str scn_buf_move(scn_buf *buf, scn_arena *arena) {
    scn_str copy = scn_str_copy(arena, scn_buf_str(buf));
    scn_buf_free(buf);
    return copy;
}

void scn_buf_free(scn_buf *buf) {
    free(buf->ptr);
    *buf = (scn_buf){0};
}

size_t scn_utf8_length(scn_str text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.ptr;
    if (text.len == 0) {
        return 0;
    }
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t len = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || len > text.len) {
        return 0;
    }
    uint32_t point = bytes[0] & (0x7FU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[len] || point > 0x10FFFF || surrogate ? 0 : len;
}

void scn_buf_add_utf8(scn_buf *buf, scn_str text) {
    size_t copied = 0;
    for (size_t at = 0; at < text.len;) {
        size_t len = scn_utf8_length(scn_str_slice(text, at, text.len));
        if (len) {
            at += len;
            continue;
        }
        unsigned byte = (unsigned char)text.ptr[at];
        scn_buf_add(buf, scn_str_slice(text, copied, at));
        scn_buf_add_char(buf, (char)(0xC0 | byte >> 6));
        scn_buf_add_char(buf, (char)(0x80 | (byte & 0x3F)));
        copied = ++at;
    }
    scn_buf_add(buf, scn_str_slice(text, copied, text.len));
}

// C0 and C1 controls, and the characters that break a line or reverse what follows.
static bool is_control(const unsigned char *bytes, size_t len) {
    if (len == 1) {
        return bytes[0] < 0x20 || bytes[0] == 0x7F;
    }
    if (len == 2) {
        return bytes[0] == 0xC2 && bytes[1] < 0xA0;
    }
    return len == 3 && bytes[0] == 0xE2 &&
           ((bytes[1] == 0x80 && bytes[2] >= 0xA8 && bytes[2] <= 0xAE) ||
            (bytes[1] == 0x81 && bytes[2] >= 0xA6 && bytes[2] <= 0xA9));
}

void scn_buf_add_printable(scn_buf *buf, scn_str text) {
    size_t copied = 0;
    for (size_t at = 0; at < text.len;) {
        const unsigned char *bytes = (const unsigned char *)text.ptr + at;
        size_t len = scn_utf8_length(scn_str_slice(text, at, text.len));
        if (len && !is_control(bytes, len)) {
            at += len;
            continue;
        }
        scn_buf_add(buf, scn_str_slice(text, copied, at));
        scn_buf_format(buf, "\\x%02X", bytes[0]);
        copied = ++at;
    }
    scn_buf_add(buf, scn_str_slice(text, copied, text.len));
}
