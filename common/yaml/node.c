#include "common/yaml/node.h"

const scn_node *scn_node_get(const scn_node *map, scn_str key) {
    if (!map || map->kind != SCN_MAP) {
        return NULL;
    }
    for (size_t i = 0; i < map->count; i++) {
        if (scn_str_equal(map->items[i].key, key)) {
            return &map->items[i];
        }
    }
    return NULL;
}

const scn_node *scn_node_child(const scn_node *map, const char *key) {
    return scn_node_get(map, scn_str_of(key));
}

scn_str scn_node_text(const scn_node *node) {
    return node && node->kind == SCN_SCALAR ? node->text : (scn_str){0};
}

bool scn_node_is_null(const scn_node *node) {
    static const char *const spellings[] = {"null", "Null", "NULL", NULL};
    if (!node || node->kind != SCN_SCALAR || !node->plain) {
        return false;
    }
    scn_str text = node->text;
    if (text.len <= 1) {
        return text.len == 0 || text.ptr[0] == '~';
    }
    return text.len == 4 && scn_str_among(text, spellings);
}

bool scn_node_equal(const scn_node *a, const scn_node *b) {
    if (a->kind != b->kind || a->count != b->count) {
        return false;
    }
    if (scn_node_is_null(a) || scn_node_is_null(b)) {
        return scn_node_is_null(a) && scn_node_is_null(b);
    }
    if (a->kind == SCN_SCALAR) {
        return scn_str_equal(a->text, b->text);
    }
    for (size_t i = 0; i < a->count; i++) {
        if (a->kind == SCN_MAP && !scn_str_equal(a->items[i].key, b->items[i].key)) {
            return false;
        }
        if (!scn_node_equal(&a->items[i], &b->items[i])) {
            return false;
        }
    }
    return true;
}

scn_node scn_node_plain(scn_str text) {
    return (scn_node){.kind = SCN_SCALAR, .plain = text.len > 0, .text = text};
}

scn_node scn_node_string(scn_str text) {
    return (scn_node){.kind = SCN_SCALAR, .text = text};
}

scn_node scn_node_collection(scn_node_kind kind, const scn_node *items, size_t count) {
    return (scn_node){.kind = (uint8_t)kind, .items = items, .count = (uint32_t)count};
}

static scn_str copy_text(scn_arena *arena, scn_str text) {
    return text.len ? scn_str_copy(arena, text) : SCN_STR("");
}

static void detach(scn_arena *arena, scn_node *node) {
    bool spelled_as_is = scn_str_equal(node->spelling, node->text);
    node->key = copy_text(arena, node->key);
    node->text = copy_text(arena, node->text);
    node->spelling = spelled_as_is ? node->text : copy_text(arena, node->spelling);
    scn_node *items =
        node->count ? scn_arena_copy(arena, node->items, node->count * sizeof *items) : NULL;
    for (size_t i = 0; i < node->count; i++) {
        detach(arena, &items[i]);
    }
    node->items = items;
}

scn_node *scn_node_copy(scn_arena *arena, const scn_node *node) {
    if (!node) {
        return NULL;
    }
    scn_node *copy = scn_arena_copy(arena, node, sizeof *node);
    detach(arena, copy);
    return copy;
}
