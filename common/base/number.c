#include "common/base/number.h"

#include <math.h>
#include <stdio.h>

enum {
    LONGEST_NUMBER = 400
};

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static size_t skip_digits(scn_str text, size_t at) {
    while (at < text.len && is_digit(text.ptr[at])) {
        at++;
    }
    return at;
}

static size_t skip_sign(scn_str text, size_t at) {
    return at < text.len && (text.ptr[at] == '-' || text.ptr[at] == '+') ? at + 1 : at;
}

bool scn_parse_u64(scn_str text, uint64_t *number) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned digit = (unsigned)(text.ptr[i] - '0');
        if (digit > 9 || value > (UINT64_MAX - digit) / 10) {
            return false;
        }
        value = value * 10 + digit;
    }
    *number = value;
    return text.len > 0;
}

bool scn_is_integer(scn_str text) {
    size_t first = skip_sign(text, 0);
    return first < text.len && skip_digits(text, first) == text.len &&
           (text.ptr[first] != '0' || first + 1 == text.len);
}

// Where a decimal's sign, digits and point end; 0 when the text begins with none.
static size_t skip_mantissa(scn_str text) {
    size_t first = skip_sign(text, 0);
    size_t at = skip_digits(text, first);
    size_t digits = at - first;
    if (digits > 1 && text.ptr[first] == '0') {
        return 0;
    }
    if (at < text.len && text.ptr[at] == '.') {
        size_t end = skip_digits(text, at + 1);
        digits += end - at - 1;
        at = end;
    }
    return digits ? at : 0;
}

static bool is_decimal(scn_str text) {
    size_t at = skip_mantissa(text);
    if (at && at < text.len && (text.ptr[at] == 'e' || text.ptr[at] == 'E')) {
        size_t exponent = skip_sign(text, at + 1);
        at = skip_digits(text, exponent);
        if (at == exponent) {
            return false;
        }
    }
    return at && at == text.len && text.len <= LONGEST_NUMBER;
}

static bool parse_special(scn_str text, double *number) {
    static const char *const infinite[] = {".inf", ".Inf", ".INF", NULL};
    static const char *const undefined[] = {".nan", ".NaN", ".NAN", NULL};
    if (scn_str_among(scn_str_slice(text, skip_sign(text, 0), text.len), infinite)) {
        *number = text.ptr[0] == '-' ? -INFINITY : INFINITY;
    } else if (scn_str_among(text, undefined)) {
        *number = NAN;
    } else {
        return false;
    }
    return true;
}

bool scn_is_number(scn_str text) {
    double ignored;
    return is_decimal(text) || parse_special(text, &ignored);
}

// Up to 15 digits, and a power of ten as large, are exact in a double, so their quotient is rounded
// just as strtod would round it.
static bool parse_short(scn_str text, double *number) {
    enum {
        EXACT_DIGITS = 15
    };
    size_t first = skip_sign(text, 0);
    uint64_t digits = 0;
    uint64_t scale = 0;
    for (size_t at = first; at < text.len; at++) {
        if (text.ptr[at] == '.') {
            scale = 1;
        } else if (is_digit(text.ptr[at]) && at - first < EXACT_DIGITS) {
            digits = digits * 10 + (uint64_t)(text.ptr[at] - '0');
            scale *= 10;
        } else {
            return false;
        }
    }
    double size = (double)digits / (double)(scale ? scale : 1);
    *number = text.ptr[0] == '-' ? -size : size;
    return true;
}

// strtod wants the locale's decimal point, so it is given none: 1.25e3 is read as 125e1.
static double parse_decimal(scn_str text) {
    char spelled[LONGEST_NUMBER + 16];
    size_t len = 0;
    size_t at = 0;
    long exponent = 0;
    for (bool fraction = false; at < text.len && (text.ptr[at] | 0x20) != 'e'; at++) {
        if (text.ptr[at] == '.') {
            fraction = true;
            continue;
        }
        spelled[len++] = text.ptr[at];
        exponent -= fraction;
    }
    if (at < text.len) {
        long given = 0;
        for (size_t i = skip_sign(text, at + 1); i < text.len && given < 100000; i++) {
            given = given * 10 + (text.ptr[i] - '0');
        }
        exponent += text.ptr[at + 1] == '-' ? -given : given;
    }
    spelled[len++] = 'e';
    spelled[len++] = exponent < 0 ? '-' : '+';
    for (long unit = 1000000; unit; unit /= 10) {
        spelled[len++] = (char)('0' + labs(exponent) / unit % 10);
    }
    spelled[len] = '\0';
    return strtod(spelled, NULL);
}

bool scn_parse_double(scn_str text, double *number) {
    if (!is_decimal(text)) {
        return parse_special(text, number);
    }
    if (!parse_short(text, number)) {
        *number = parse_decimal(text);
    }
    return true;
}

bool scn_is_float(scn_str text) {
    const double too_large = 0x1.ffffffp127; // from here on, a float rounds to infinity
    const size_t safe_digits = 38;
    if (text.len && text.len <= safe_digits && skip_mantissa(text) == text.len) {
        return true;
    }
    return is_decimal(text) ? fabs(parse_decimal(text)) < too_large : scn_is_number(text);
}

void scn_buf_add_double(scn_buf *buf, double number, int digits) {
    if (!isfinite(number)) {
        scn_buf_add_text(buf, isnan(number) ? ".nan" : number < 0 ? "-.inf" : ".inf");
        return;
    }
    char spelled[64];
    (void)snprintf(spelled, sizeof spelled, "%.*g", digits, number);
    // The locale's decimal point may be any bytes.
    bool pointed = false;
    for (const char *at = spelled; *at; at++) {
        if (is_digit(*at) || strchr("+-e", *at)) {
            scn_buf_add_char(buf, *at);
        } else if (!pointed) {
            scn_buf_add_char(buf, '.');
            pointed = true;
        }
    }
}

scn_str scn_fold_flag(scn_str text) {
    if (scn_str_is(text, "True") || scn_str_is(text, "TRUE")) {
        return SCN_STR("true");
    }
    return scn_str_is(text, "False") || scn_str_is(text, "FALSE") ? SCN_STR("false") : text;
}

bool scn_is_flag(scn_str text) {
    text = scn_fold_flag(text);
    return scn_str_is(text, "true") || scn_str_is(text, "false");
}

bool scn_is_true(scn_str text) {
    return scn_str_is(scn_fold_flag(text), "true");
}
