#include "common/yaml/encoding.h"

#include "common/yaml/parse.h"

enum {
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATE_BITS = 0x3FF,
    SECOND_PLANE = 0x10000,
};

scn_str scn_encoding_mark(scn_encoding encoding) {
    if (!encoding.marked) {
        return SCN_STR("");
    }
    if (!encoding.utf16) {
        return SCN_STR("\xEF\xBB\xBF");
    }
    return encoding.big_endian ? SCN_STR("\xFE\xFF") : SCN_STR("\xFF\xFE");
}

static scn_encoding detect(scn_str bytes) {
    if (scn_str_starts(bytes, "\xEF\xBB\xBF")) {
        return (scn_encoding){.marked = true};
    }
    if (scn_str_starts(bytes, "\xFF\xFE") || scn_str_starts(bytes, "\xFE\xFF")) {
        return (scn_encoding){true, true, bytes.ptr[0] == '\xFE'};
    }
    // With no mark, UTF-16 shows in two ASCII characters whose other halves are zero.
    const char *at = bytes.ptr;
    if (bytes.len >= 4 && !at[0] != !at[1] && !at[0] == !at[2] && !at[1] == !at[3]) {
        return (scn_encoding){false, true, !at[0]};
    }
    return (scn_encoding){0};
}

static uint32_t unit_at(scn_str bytes, size_t at, bool big_endian) {
    const unsigned char *pair = (const unsigned char *)bytes.ptr + at;
    return (uint32_t)pair[!big_endian] << 8 | pair[big_endian];
}

static void add_utf8(scn_buf *out, uint32_t point) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= SECOND_PLANE);
    scn_buf_add_char(out, (char)(leads[more] | point >> 6 * more));
    while (more--) {
        scn_buf_add_char(out, (char)(0x80 | (point >> 6 * more & 0x3F)));
    }
}

static bool decode_utf16(scn_buf *out, scn_str bytes, bool big_endian) {
    size_t at = 0;
    for (; at + 2 <= bytes.len; at += 2) {
        uint32_t point = unit_at(bytes, at, big_endian);
        if ((point & ~(uint32_t)SURROGATE_BITS) == LOW_SURROGATE) {
            return false;
        }
        if ((point & ~(uint32_t)SURROGATE_BITS) == HIGH_SURROGATE) {
            at += 2;
            uint32_t low = at + 2 <= bytes.len ? unit_at(bytes, at, big_endian) : 0;
            if ((low & ~(uint32_t)SURROGATE_BITS) != LOW_SURROGATE) {
                return false;
            }
            point = SECOND_PLANE + ((point & SURROGATE_BITS) << 10 | (low & SURROGATE_BITS));
        }
        add_utf8(out, point);
    }
    return at == bytes.len;
}

bool scn_decode(scn_str bytes, const char *file, scn_buf *storage, scn_str *text,
                scn_encoding *encoding, scn_error *error) {
    *encoding = detect(bytes);
    *text = scn_str_slice(bytes, scn_encoding_mark(*encoding).len, bytes.len);
    if (!encoding->utf16) {
        return true;
    }
    bool whole = decode_utf16(storage, *text, encoding->big_endian);
    *text = scn_buf_str(storage);
    return whole || scn_fail_at(error, SCN_BAD_INPUT, file, *text, text->len,
                                "the file is UTF-16, but has half a character here; restore it if "
                                "it was cut short, or save it as UTF-8");
}

static void add_unit(scn_buf *out, uint32_t unit, bool big_endian) {
    scn_buf_add_char(out, (char)(big_endian ? unit >> 8 : unit & 0xFF));
    scn_buf_add_char(out, (char)(big_endian ? unit & 0xFF : unit >> 8));
}

void scn_encode_utf16(scn_buf *out, scn_str text, bool big_endian) {
    for (size_t at = 0; at < text.len;) {
        size_t len = scn_utf8_length(scn_str_slice(text, at, text.len));
        uint32_t point = (unsigned char)text.ptr[at++];
        if (len > 1) {
            point &= 0x7FU >> len;
        }
        for (; len > 1; len--) {
            point = point << 6 | ((unsigned char)text.ptr[at++] & 0x3FU);
        }
        if (point >= SECOND_PLANE) {
            add_unit(out, HIGH_SURROGATE | (point - SECOND_PLANE) >> 10, big_endian);
            point = LOW_SURROGATE | (point & SURROGATE_BITS);
        }
        add_unit(out, point, big_endian);
    }
}
