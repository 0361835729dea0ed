// When two values are the same, have only drifted, or differ.
#include "common/base/number.h"
#include "common/schema/items.h"

#include <float.h>
#include <math.h>

static const double drift = 1e-6;

enum {
    FLOAT_DIGITS = 9,   // what it takes to spell a 32-bit float
    LONGEST_FLOAT = 30, // anything longer that reads as a number is a hex id
    WIDEST_SCRIPT_FIELD = 16,
};

// Spelling does not tell the type: yaml-cpp writes the name "1.0" without quotes.
static bool holds_text(scn_field field) {
    static const char *const types[] = {"String", "string", NULL};
    if (field.type && field.type->kind != SCN_TYPE_ANY) {
        return field.type->kind == SCN_TYPE_STRING || field.type->kind == SCN_TYPE_ENUM;
    }
    const scn_vocabulary *keys = &field.schema->keys;
    for (const char *const *ending = keys->of[SCN_KEYS_TEXT_ENDING]; *ending; ending++) {
        if (scn_str_ends(field.key, *ending)) {
            return true;
        }
    }
    scn_path name = field.schema->name_path;
    return scn_str_among(field.key, keys->of[SCN_KEYS_TEXT]) ||
           (name.count && scn_str_equal(field.key, name.keys[name.count - 1])) ||
           (field.container && field.container->count <= WIDEST_SCRIPT_FIELD &&
            scn_str_among(scn_node_text(scn_node_child(field.container, "Type")), types));
}

static size_t significant_digits(scn_str text) {
    size_t digits = 0;
    size_t significant = 0;
    for (size_t i = 0; i < text.len && (text.ptr[i] | 0x20) != 'e'; i++) {
        if (text.ptr[i] > '0' && text.ptr[i] <= '9') {
            significant = ++digits;
        } else if (text.ptr[i] == '0' && digits) {
            digits++;
        }
    }
    return significant;
}

// Hex such as 12e45678 reads as a number, but as one that no program would have written.
static bool parse_float(scn_str text, double *number) {
    size_t digits = 0;
    while (digits < text.len && text.ptr[text.len - 1 - digits] >= '0' &&
           text.ptr[text.len - 1 - digits] <= '9') {
        digits++;
    }
    bool is_hex =
        digits > 3 && digits < text.len && (text.ptr[text.len - 1 - digits] | 0x20) == 'e';
    return text.len <= LONGEST_FLOAT && !is_hex && scn_parse_double(text, number);
}

static scn_likeness compare_numbers(scn_str a, scn_str b) {
    double x;
    double y;
    if (!parse_float(a, &x) || !parse_float(b, &y)) {
        return SCN_DIFFERENT;
    }
    if (scn_is_integer(a) && scn_is_integer(b)) {
        return x == 0 && y == 0 ? SCN_SAME : SCN_DIFFERENT;
    }
    if (x == y || (isnan(x) && isnan(y))) {
        return SCN_SAME;
    }
    double size = fmax(fabs(x), fabs(y));
    if (!isfinite(x) || !isfinite(y) || fabs(x - y) > drift * fmax(1, size)) {
        return SCN_DIFFERENT;
    }
    // More digits than a float has mean a double, whose last places count.
    bool floats = size <= FLT_MAX && significant_digits(a) <= FLOAT_DIGITS &&
                  significant_digits(b) <= FLOAT_DIGITS;
    return floats && (float)x == (float)y ? SCN_SAME : SCN_DRIFTED;
}

static scn_likeness compare_scalars(scn_field field, const scn_node *a, const scn_node *b) {
    bool null = scn_node_is_null(a);
    if (null != scn_node_is_null(b)) {
        return SCN_DIFFERENT;
    }
    if (null || scn_str_equal(a->text, b->text)) {
        return SCN_SAME;
    }
    if (!a->plain || !b->plain || holds_text(field)) {
        return SCN_DIFFERENT;
    }
    if (scn_str_equal(scn_fold_flag(a->text), scn_fold_flag(b->text))) {
        return SCN_SAME;
    }
    return compare_numbers(a->text, b->text);
}

// What yaml-cpp writes for a value that it read with no tag counts as none.
static scn_str tag_of(const scn_node *node) {
    static const char *const none[] = {"!", "?", NULL};
    scn_str tag = node->spelling;
    if (!scn_str_starts(tag, "!")) {
        return (scn_str){0};
    }
    const char *space = memchr(tag.ptr, ' ', tag.len);
    tag.len = space ? (size_t)(space - tag.ptr) : tag.len;
    if (scn_str_starts(tag, "!<") && scn_str_ends(tag, ">")) {
        tag = scn_str_slice(tag, 2, tag.len - 1);
    }
    return scn_str_among(tag, none) ? (scn_str){0} : tag;
}

bool scn_field_tags_agree(scn_field field, const scn_node *a, const scn_node *b) {
    return field.depth == 0 || (!a->spelling.len && !b->spelling.len) ||
           scn_str_equal(tag_of(a), tag_of(b));
}

static scn_likeness worse(scn_likeness a, scn_likeness b) {
    return a > b ? a : b;
}

static bool same_keys_in_order(const scn_node *a, const scn_node *b) {
    for (size_t i = 0; i < a->count; i++) {
        if (!scn_str_equal(a->items[i].key, b->items[i].key)) {
            return false;
        }
    }
    return true;
}

// A value that has no parts of its own still has items to compare.
static scn_likeness compare_items(scn_field field, const scn_node *a, const scn_node *b) {
    bool in_order = a->kind == SCN_LIST || same_keys_in_order(a, b);
    scn_likeness likeness = SCN_SAME;
    for (size_t i = 0; likeness != SCN_DIFFERENT && i < a->count; i++) {
        scn_field item = {.schema = field.schema, .key = field.key, .depth = field.depth + 1};
        if (a->kind == SCN_MAP) {
            item.key = a->items[i].key;
        } else if (field.type && field.type->kind == SCN_TYPE_LIST) {
            item.type = field.type->item;
        } else {
            item.type = field.type;
        }
        // Only vectors and children get here out of order, and their keys are few or wrong anyway.
        const scn_node *other = in_order        ? &b->items[i]
                                : a->count <= 4 ? scn_node_get(b, item.key)
                                                : NULL;
        likeness = worse(likeness, scn_field_compare(item, &a->items[i], other));
    }
    return likeness;
}

// Whether two lists of one length have the same items, spelled alike, in any order.
static bool same_items(const scn_node *a, const scn_node *b) {
    scn_arena arena = {0};
    scn_table surplus = {0};
    bool same = true;
    for (size_t i = 0; same && i < 2 * (size_t)a->count; i++) {
        scn_buf spelled = {0};
        scn_write_inline(&spelled, i < a->count ? &a->items[i] : &b->items[i - a->count]);
        scn_str text = scn_buf_move(&spelled, &arena);
        size_t *count = scn_table_get(&surplus, text);
        if (!count) {
            count = scn_arena_copy(&arena, &(size_t){0}, sizeof *count);
            scn_table_put(&surplus, text, count);
        }
        same = i < a->count || *count > 0;
        *count = i < a->count ? *count + 1 : *count - 1;
    }
    scn_table_free(&surplus);
    scn_arena_free(&arena);
    return same;
}

scn_likeness scn_field_compare(scn_field field, const scn_node *a, const scn_node *b) {
    if (a == b || !a || !b || a->kind != b->kind || a->count != b->count) {
        return a == b ? SCN_SAME : SCN_DIFFERENT;
    }
    if (!scn_field_tags_agree(field, a, b)) {
        return SCN_DIFFERENT;
    }
    if (a->kind == SCN_SCALAR) {
        return compare_scalars(field, a, b);
    }
    scn_arena arena = {0};
    scn_field_pairs pairs = {0};
    if (!scn_field_pair_up(scn_field_holding(field, a), b, &arena, &pairs)) {
        scn_likeness in_order = compare_items(field, a, b);
        bool may_differ_in_order =
            in_order == SCN_DIFFERENT && a->kind == SCN_LIST && !scn_field_order_matters(field);
        return may_differ_in_order && same_items(a, b) ? SCN_SAME : in_order;
    }
    bool ordered = a->kind == SCN_LIST && scn_field_order_matters(field);
    scn_likeness likeness = SCN_SAME;
    for (size_t i = 0; likeness != SCN_DIFFERENT && i < pairs.count; i++) {
        const scn_field_pair *pair = &pairs.items[i];
        bool moved = ordered && (i >= a->count || !scn_item_is(&a->items[i], pair->before.node));
        likeness = worse(
            likeness, moved ? SCN_DIFFERENT
                            : scn_field_compare(pair->before, pair->before.node, pair->after.node));
    }
    free(pairs.items);
    scn_arena_free(&arena);
    return likeness;
}
