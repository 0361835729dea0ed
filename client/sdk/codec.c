#include "client/sdk/codec.h"

#include "common/base/number.h"
#include "common/yaml/write.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define SHOWN_BYTES 60
#define LARGEST_ANGLE 16.0F // in radians, with room for a second turn

static bool holds_text(const scn_member *held) {
    return held->as == SCN_AS_TEXT || held->as == SCN_AS_YAML ||
           (held->as == SCN_AS_ENTITY && held->size != sizeof(uint64_t));
}

static bool size_suits(const scn_member *held) {
    size_t size = held->size;
    bool integer = size == 1 || size == 2 || size == 4 || size == 8;
    switch (held->as) {
    case SCN_AS_BOOL:
    case SCN_AS_INT:
    case SCN_AS_UINT:
        return integer;
    case SCN_AS_ENUM:
        return integer && held->names && held->names[0];
    case SCN_AS_FLOAT:
        return size == sizeof(float) || size == sizeof(double);
    case SCN_AS_VECTOR:
        return size > 0 && size % sizeof(float) == 0;
    case SCN_AS_COLOR:
        return size == 3 * sizeof(float) || size == 4 * sizeof(float);
    default:
        return holds_text(held) || held->as == SCN_AS_ENTITY;
    }
}

bool scn_codec_check(const scn_member *held, scn_error *error) {
    return size_suits(held) ||
           scn_fail(error, SCN_BAD_INPUT,
                    "its SCN_AS_ kind does not suit a value of %zu bytes, or is an enum with no "
                    "names; correct its description",
                    held->size);
}

static uint64_t load_bits(const void *value, size_t size) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits;
    memcpy(&bits, value, size);
    return size == 1 ? bits.u8 : size == 2 ? bits.u16 : size == 4 ? bits.u32 : bits.u64;
}

static void store_bits(void *value, size_t size, uint64_t bits) {
    uint8_t u8 = (uint8_t)bits;
    uint16_t u16 = (uint16_t)bits;
    uint32_t u32 = (uint32_t)bits;
    memcpy(value,
           size == 1   ? (void *)&u8
           : size == 2 ? (void *)&u16
           : size == 4 ? (void *)&u32
                       : &bits,
           size);
}

static uint64_t largest(size_t size) {
    return UINT64_MAX >> (64 - 8 * size);
}

static scn_node integer_node(const scn_member *held, const void *value, scn_arena *arena) {
    uint64_t bits = load_bits(value, held->size);
    bool negative = held->as == SCN_AS_INT && bits > largest(held->size) / 2;
    uint64_t magnitude = negative ? largest(held->size) - bits + 1 : bits;
    return scn_node_plain(
        scn_str_format(arena, "%s%llu", negative ? "-" : "", (unsigned long long)magnitude));
}

// A float is spelled as yaml-cpp spells it, and a double as briefly as reads back the same.
static scn_node float_node(const void *value, size_t size, scn_arena *arena) {
    scn_buf text = {0};
    if (size == sizeof(float)) {
        float number = 0;
        memcpy(&number, value, sizeof number);
        scn_buf_add_double(&text, number, 9);
    } else {
        double number = 0;
        double read_back = 0;
        memcpy(&number, value, sizeof number);
        scn_buf_add_double(&text, number, 15);
        if (!scn_parse_double(scn_buf_str(&text), &read_back) || read_back != number) {
            scn_buf_set_len(&text, 0);
            scn_buf_add_double(&text, number, 17);
        }
    }
    return scn_node_plain(scn_buf_move(&text, arena));
}

static scn_node vector_node(const char *values, size_t count, scn_arena *arena) {
    scn_node *items = scn_arena_alloc(arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = float_node(values + i * sizeof(float), sizeof(float), arena);
    }
    scn_node vector = scn_node_collection(SCN_LIST, items, count);
    vector.flow = true;
    return vector;
}

static const scn_node *text_node(const scn_member *held, const char *value, scn_arena *arena,
                                 scn_error *error) {
    size_t length = 0;
    while (length < held->size && value[length]) {
        length++;
    }
    scn_str text = scn_str_copy(arena, (scn_str){value, length});
    if (held->as == SCN_AS_YAML) {
        return scn_yaml_parse(arena, text, "the value", error);
    }
    scn_node node =
        held->as == SCN_AS_ENTITY && length ? scn_node_plain(text) : scn_node_string(text);
    return scn_arena_copy(arena, &node, sizeof node);
}

static const char *enum_name(const scn_member *held, uint64_t number) {
    const char *const *name = held->names;
    for (; *name && number > 0; number--) {
        name++;
    }
    return *name;
}

const scn_node *scn_codec_write(const scn_member *held, const void *value, scn_arena *arena,
                                scn_error *error) {
    if (!scn_codec_check(held, error)) {
        return NULL;
    }
    if (holds_text(held)) {
        return text_node(held, value, arena, error);
    }
    scn_node node;
    if (held->as == SCN_AS_BOOL) {
        node = scn_node_plain(load_bits(value, held->size) ? SCN_STR("true") : SCN_STR("false"));
    } else if (held->as == SCN_AS_FLOAT) {
        node = float_node(value, held->size, arena);
    } else if (held->as == SCN_AS_VECTOR || held->as == SCN_AS_COLOR) {
        node = vector_node(value, held->size / sizeof(float), arena);
    } else if (held->as == SCN_AS_ENUM) {
        const char *name = enum_name(held, load_bits(value, held->size));
        if (!name) {
            scn_fail(error, SCN_BAD_INPUT, "its value has no name; add one to its `names`");
            return NULL;
        }
        node = scn_node_string(scn_str_of(name));
    } else {
        node = integer_node(held, value, arena);
    }
    return scn_arena_copy(arena, &node, sizeof node);
}

static bool mismatch(const scn_node *node, const char *wanted, scn_error *error) {
    scn_buf text = {0};
    scn_write_inline(&text, node);
    scn_buf shown = {0};
    scn_buf_add_printable(&shown,
                          (scn_str){text.ptr, text.len < SHOWN_BYTES ? text.len : SHOWN_BYTES});
    scn_fail(error, SCN_BAD_INPUT, "it holds %.*s%s, which is not %s", SCN_FMT(shown),
             text.len > SHOWN_BYTES ? "..." : "", wanted);
    scn_buf_free(&shown);
    scn_buf_free(&text);
    return false;
}

static bool decode_bool(const scn_node *node, void *value, size_t size, scn_error *error) {
    static const char *const yes[] = {"true", "True", "TRUE", "yes", "Yes", "YES", "on",
                                      "On",   "ON",   "y",    "Y",   "1",   NULL};
    static const char *const no[] = {"false", "False", "FALSE", "no", "No", "NO", "off",
                                     "Off",   "OFF",   "n",     "N",  "0",  NULL};
    bool flag = scn_str_among(scn_node_text(node), yes);
    if (!flag && !scn_str_among(scn_node_text(node), no)) {
        return mismatch(node, "true or false", error);
    }
    store_bits(value, size, flag);
    return true;
}

static bool decode_integer(const scn_member *held, const scn_node *node, void *value,
                           scn_error *error) {
    scn_str text = scn_node_text(node);
    bool negative = scn_str_starts(text, "-");
    size_t sign = negative || scn_str_starts(text, "+");
    uint64_t most = held->as == SCN_AS_INT ? largest(held->size) / 2 + negative
                    : negative             ? 0
                                           : largest(held->size);
    uint64_t magnitude = 0;
    if (!scn_parse_u64(scn_str_slice(text, sign, text.len), &magnitude) || magnitude > most) {
        return mismatch(node, "a whole number in the range of its C type", error);
    }
    store_bits(value, held->size, negative ? 0 - magnitude : magnitude);
    return true;
}

static bool decode_float(const scn_node *node, void *value, size_t size) {
    double number = 0;
    if (!scn_parse_double(scn_node_text(node), &number)) {
        return false;
    }
    if (size == sizeof(double)) {
        memcpy(value, &number, size);
        return true;
    }
    // Nine digits of the largest float are a little more than it.
    if (isfinite(number) && fabs(number) > FLT_MAX) {
        if (fabs(number) > FLT_MAX * (1 + 1e-7 / 4)) {
            return false;
        }
        number = number < 0 ? -FLT_MAX : FLT_MAX;
    }
    float single = (float)number;
    memcpy(value, &single, size);
    return true;
}

// Some engines write a vector as {x: 1, y: 2}, which reads the same.
static bool decode_vector(const scn_node *node, char *values, size_t count, scn_error *error) {
    bool fits = node->kind != SCN_SCALAR && node->count == count;
    for (size_t i = 0; fits && i < count; i++) {
        float trial = 0;
        fits = decode_float(&node->items[i], &trial, sizeof trial);
    }
    if (!fits) {
        char wanted[48];
        snprintf(wanted, sizeof wanted, "a list of %zu numbers", count);
        return mismatch(node, wanted, error);
    }
    for (size_t i = 0; i < count; i++) {
        decode_float(&node->items[i], values + i * sizeof(float), sizeof(float));
    }
    return true;
}

static bool decode_enum(const scn_member *held, const scn_node *node, void *value,
                        scn_error *error) {
    for (size_t i = 0; held->names[i]; i++) {
        if (scn_str_is(scn_node_text(node), held->names[i])) {
            store_bits(value, held->size, i);
            return true;
        }
    }
    return mismatch(node, "one of its `names`", error);
}

const char *scn_codec_text(scn_as as, const scn_node *node, scn_arena *arena, scn_error *error) {
    if (as == SCN_AS_YAML) {
        scn_buf text = {0};
        scn_write_inline(&text, node);
        return scn_buf_move(&text, arena).ptr;
    }
    if (node->kind != SCN_SCALAR) {
        mismatch(node, "text", error);
        return NULL;
    }
    return scn_str_copy(arena, scn_node_is_null(node) ? SCN_STR("") : node->text).ptr;
}

static bool decode_chars(const scn_member *held, const scn_node *node, char *value,
                         scn_error *error) {
    scn_arena arena = {0};
    const char *text = scn_codec_text(held->as, node, &arena, error);
    size_t length = text ? strlen(text) : 0;
    bool fits = text && (length < held->size ||
                         scn_fail(error, SCN_LIMIT,
                                  "its %zu bytes do not fit an array of %zu; enlarge that, or read "
                                  "it with scn_record_get_text",
                                  length, held->size));
    if (fits) {
        memset(value, 0, held->size);
        memcpy(value, text, length + 1);
    }
    scn_arena_free(&arena);
    return fits;
}

bool scn_codec_read(const scn_member *held, const scn_node *node, void *value, scn_error *error) {
    if (!scn_codec_check(held, error)) {
        return false;
    }
    if (holds_text(held)) {
        return decode_chars(held, node, value, error);
    }
    switch (held->as) {
    case SCN_AS_BOOL:
        return decode_bool(node, value, held->size, error);
    case SCN_AS_FLOAT:
        return decode_float(node, value, held->size) ||
               mismatch(node, "a number in the range of its C type", error);
    case SCN_AS_VECTOR:
    case SCN_AS_COLOR:
        return decode_vector(node, value, held->size / sizeof(float), error);
    case SCN_AS_ENUM:
        return decode_enum(held, node, value, error);
    default:
        return decode_integer(held, node, value, error);
    }
}

bool scn_codec_alike(const scn_member *held, const scn_node *a, const scn_node *b) {
    scn_arena arena = {0};
    scn_error ignored;
    bool alike = false;
    if (holds_text(held)) {
        const char *first = scn_codec_text(held->as, a, &arena, &ignored);
        const char *second = scn_codec_text(held->as, b, &arena, &ignored);
        alike = first && second && strcmp(first, second) == 0;
    } else {
        void *first = scn_arena_alloc(&arena, held->size);
        void *second = scn_arena_alloc(&arena, held->size);
        alike = scn_codec_read(held, a, first, &ignored) &&
                scn_codec_read(held, b, second, &ignored) && memcmp(first, second, held->size) == 0;
    }
    scn_arena_free(&arena);
    return alike;
}

static bool floats_close(const scn_node *a, const scn_node *b) {
    float x = 0;
    float y = 0;
    return decode_float(a, &x, sizeof x) && decode_float(b, &y, sizeof y) &&
           fabsf(x) < LARGEST_ANGLE && fabsf(x - y) <= 2 * FLT_EPSILON * fabsf(x);
}

bool scn_codec_close(const scn_member *held, const scn_node *a, const scn_node *b) {
    if (scn_codec_alike(held, a, b)) {
        return true;
    }
    if (held->as == SCN_AS_FLOAT) {
        return held->size == sizeof(float) && floats_close(a, b);
    }
    bool close = (held->as == SCN_AS_VECTOR || held->as == SCN_AS_COLOR) && a->kind != SCN_SCALAR &&
                 a->count == b->count;
    for (size_t i = 0; close && i < a->count; i++) {
        close = floats_close(&a->items[i], &b->items[i]);
    }
    return close;
}

const scn_node *scn_codec_shape(const scn_member *held, const scn_node *value,
                                const scn_node *present, scn_arena *arena) {
    bool vector = held->as == SCN_AS_VECTOR || held->as == SCN_AS_COLOR;
    if (!vector || !present || present->kind == SCN_SCALAR || present->count != value->count) {
        return value;
    }
    scn_node *items = scn_arena_copy(arena, value->items, value->count * sizeof *items);
    const scn_member part = {.as = SCN_AS_FLOAT, .size = sizeof(float)};
    for (size_t i = 0; i < value->count; i++) {
        if (scn_codec_alike(&part, &present->items[i], &items[i])) {
            items[i] = present->items[i];
        }
        items[i].key = present->items[i].key;
    }
    scn_node shaped = scn_node_collection((scn_node_kind)present->kind, items, value->count);
    shaped.flow = present->flow;
    return scn_arena_copy(arena, &shaped, sizeof shaped);
}
