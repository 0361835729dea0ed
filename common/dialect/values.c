#include "common/dialect/values.h"

#include "common/base/number.h"
#include "common/dialect/id_style.h"
#include "common/dialect/shape.h"

enum {
    LONGEST_VECTOR = 4,
    LARGEST_MATRIX = 16
};

bool scn_sounds_like_vector(scn_str key) {
    static const char *const words[] = {"color", "colour", "translation", "position", "rotation",
                                        "scale", "offset", "size",        "tint",     NULL};
    return scn_word_contains_any(key, words);
}

bool scn_sounds_like_cells(scn_str key) {
    static const char *const keys[] = {"tiles", "cells", "rows",   "tiledata", "tilemap",
                                       "grid",  "map",   "pixels", "heights",  NULL};
    return scn_word_among(key, keys);
}

bool scn_is_vector(scn_field field) {
    if (field.type && field.type->kind != SCN_TYPE_ANY) {
        return field.type->kind == SCN_TYPE_VECTOR;
    }
    bool matrix =
        scn_word_contains(field.key, "matrix") || scn_word_contains(field.key, "transform");
    const scn_node *list = field.node;
    if (list->kind != SCN_LIST || list->count > (matrix ? LARGEST_MATRIX : LONGEST_VECTOR)) {
        return false;
    }
    // Engines write a vector on one line.
    if (scn_sounds_like_cells(field.key) ||
        !(list->flow || matrix || scn_sounds_like_vector(field.key))) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        const scn_node *item = &list->items[i];
        bool number = scn_is_number(scn_node_text(item)) &&
                      !(scn_is_integer(item->text) && scn_id_is_distinctive(item->text));
        if (!number && !(matrix && scn_is_vector(scn_field_holding(field, item)))) {
            return false;
        }
    }
    return true;
}

static bool holds_the_value(scn_str key) {
    static const char *const keys[] = {"value", "data", "newvalue", "objectreference", NULL};
    return scn_word_among(key, keys);
}

static bool add_declared(const scn_type *type, const scn_node *item, scn_buf *identity) {
    size_t count = type->key_fields ? type->key_fields->count : 1;
    for (size_t i = 0; i < count; i++) {
        const scn_node *part =
            scn_node_get(item, type->key_fields ? type->key_fields->items[i].text : type->key);
        if (!part) {
            return false;
        }
        scn_write_inline(identity, part);
        scn_buf_add_char(identity, '\n');
    }
    return true;
}

static bool add_all_but_the_value(const scn_node *item, scn_buf *identity) {
    bool has_value = false;
    for (size_t i = 0; item->kind == SCN_MAP && i < item->count; i++) {
        has_value = has_value || holds_the_value(item->items[i].key);
    }
    for (size_t i = 0; has_value && i < item->count; i++) {
        if (!holds_the_value(item->items[i].key) && !scn_str_is(item->items[i].key, "Type")) {
            scn_write_inline(identity, &item->items[i]);
            scn_buf_add_char(identity, '\n');
        }
    }
    return has_value;
}

scn_str scn_record_identity(scn_field list, const scn_node *item, scn_arena *arena) {
    scn_buf identity = {0};
    bool found = true;
    if (list.type && (list.type->key_fields || list.type->key.len)) {
        found = add_declared(list.type, item, &identity);
    } else if (!scn_field_order_matters(list) && item->kind == SCN_SCALAR) {
        scn_write_inline(&identity, item);
    } else {
        found = add_all_but_the_value(item, &identity);
    }
    if (!found) {
        scn_buf_free(&identity);
        return (scn_str){0};
    }
    return scn_buf_move(&identity, arena);
}

bool scn_is_retyped(const scn_node *before, const scn_node *after) {
    const scn_node *was = scn_node_child(before, "Type");
    const scn_node *is = scn_node_child(after, "Type");
    if (!was || !is || scn_str_equal(was->text, is->text)) {
        return false;
    }
    for (size_t i = 0; i < before->count; i++) {
        if (scn_str_is(before->items[i].key, "Name") || holds_the_value(before->items[i].key)) {
            return true;
        }
    }
    return false;
}
