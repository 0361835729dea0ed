#include "common/merge/value/sequence.h"

#include "common/base/number.h"
#include "common/schema/field.h"

#include <math.h>

static bool counts_from_zero(const scn_node *map) {
    for (size_t i = 0; i < map->count; i++) {
        uint64_t number = 0;
        if (!scn_is_integer(map->items[i].key) || !scn_parse_u64(map->items[i].key, &number) ||
            number != i) {
            return false;
        }
    }
    return map->count > 0;
}

static scn_sequence lines_of(scn_str text, scn_arena *arena) {
    scn_nodes lines = {0};
    for (size_t start = 0, at = 0; at <= text.len; at++) {
        if (at == text.len || text.ptr[at] == '\n') {
            SCN_PUSH(lines, scn_node_string(scn_str_slice(text, start, at)));
            start = at + 1;
        }
    }
    return scn_nodes_move(&lines, arena);
}

bool scn_sequence_of(const scn_node *value, scn_arena *arena, scn_sequence *sequence) {
    *sequence = scn_items_of(value);
    if (!value || value->kind != SCN_SCALAR) {
        return value && (value->kind == SCN_LIST || counts_from_zero(value));
    }
    if (scn_node_is_null(value) || scn_str_starts(value->spelling, "!")) {
        return false;
    }
    *sequence = lines_of(value->text, arena);
    return true;
}

const scn_node *scn_sequence_value(const scn_node *like, scn_sequence items, scn_arena *arena) {
    scn_node value = scn_node_collection((scn_node_kind)like->kind, items.items, items.count);
    value.flow = like->flow;
    value.spelling = like->spelling;
    if (like->kind == SCN_SCALAR) {
        scn_buf text = {0};
        for (size_t i = 0; i < items.count; i++) {
            scn_buf_add_text(&text, i ? "\n" : "");
            scn_buf_add(&text, scn_node_text(&items.items[i]));
        }
        value = scn_node_string(scn_buf_move(&text, arena));
    } else if (like->kind == SCN_MAP && items.count) {
        scn_node *entries = scn_arena_copy(arena, items.items, items.count * sizeof *entries);
        for (size_t i = 0; i < items.count; i++) {
            entries[i].key = scn_str_format(arena, "%zu", i);
        }
        value.items = entries;
    }
    value.key = like->key;
    return scn_arena_copy(arena, &value, sizeof value);
}

void scn_nodes_append(scn_nodes *nodes, scn_sequence more) {
    for (size_t i = 0; i < more.count; i++) {
        SCN_PUSH(*nodes, more.items[i]);
    }
}

scn_sequence scn_nodes_move(scn_nodes *nodes, scn_arena *arena) {
    scn_sequence moved = {NULL, nodes->count};
    if (nodes->count) {
        moved.items = scn_arena_copy(arena, nodes->items, nodes->count * sizeof *nodes->items);
    }
    free(nodes->items);
    *nodes = (scn_nodes){0};
    return moved;
}

static bool same_tags(const scn_node *a, const scn_node *b) {
    bool same = scn_field_tags_agree((scn_field){.depth = 1}, a, b);
    for (size_t i = 0; same && i < a->count; i++) {
        same = same_tags(&a->items[i], &b->items[i]);
    }
    return same;
}

bool scn_identical(const scn_node *a, const scn_node *b) {
    return scn_node_equal(a, b) && same_tags(a, b);
}

size_t scn_weight(const scn_node *value, size_t enough) {
    size_t weight = value->key.len + value->text.len + (value->key.len ? 8 : 2);
    for (size_t i = 0; weight <= enough && i < value->count; i++) {
        weight += scn_weight(&value->items[i], enough - weight);
    }
    return weight;
}

static uint64_t mix(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

static uint64_t hash_text(scn_str text) {
    uint64_t hash = text.len;
    for (size_t i = 0; i < text.len; i++) {
        hash = mix(hash, (unsigned char)text.ptr[i]);
    }
    return hash;
}

// A fraction goes by its first four places, and so `1.0` by the integer that it is.
static uint64_t hash_scalar(const scn_node *scalar) {
    static const double places = 1e4;
    static const double largest = 1e9;
    uint64_t whole = 0;
    double number = 0;
    if (scalar->plain && scn_parse_u64(scalar->text, &whole)) {
        return mix(1, whole * (uint64_t)places);
    }
    if (scalar->plain && scn_parse_double(scalar->text, &number) && fabs(number) < largest) {
        return mix(1, (uint64_t)llround(number * places));
    }
    return scn_node_is_null(scalar) ? 0 : hash_text(scn_fold_flag(scalar->text));
}

static uint64_t hash_node(const scn_node *node) {
    if (node->kind == SCN_SCALAR) {
        return hash_scalar(node);
    }
    uint64_t hash = node->kind;
    for (size_t i = 0; i < node->count; i++) {
        uint64_t item = hash_node(&node->items[i]);
        hash = node->kind == SCN_MAP ? hash + mix(hash_text(node->items[i].key), item)
                                     : mix(hash + 1, item);
    }
    return hash;
}

typedef struct symbol {
    uint64_t hash;
    uint32_t number;
} symbol;

scn_symbols scn_symbols_of(scn_alphabet *alphabet, scn_sequence sequence) {
    uint32_t *numbers = scn_arena_alloc(alphabet->arena, (sequence.count + 1) * sizeof *numbers);
    symbol *known = NULL;
    for (size_t i = 0; i < sequence.count; i++) {
        symbol wanted = {hash_node(&sequence.items[i]), (uint32_t)alphabet->symbols.count};
        // Versions mostly keep to the order in which their items were first seen.
        if (known && known->hash != wanted.hash && known->number + 1 < alphabet->symbols.count) {
            known = alphabet->symbols.items[known->number + 1].value;
        }
        if (!known || known->hash != wanted.hash) {
            known = scn_table_get(&alphabet->symbols,
                                  (scn_str){(const char *)&wanted.hash, sizeof wanted.hash});
        }
        if (!known) {
            known = scn_arena_copy(alphabet->arena, &wanted, sizeof wanted);
            scn_table_put(&alphabet->symbols,
                          (scn_str){(const char *)&known->hash, sizeof known->hash}, known);
        }
        numbers[i] = known->number;
    }
    return (scn_symbols){numbers, sequence.count};
}

bool scn_symbols_shift(scn_symbols a, scn_symbols b, const scn_alphabet *alphabet) {
    const uint8_t *in_a = scn_count_symbols(a, alphabet->symbols.count, alphabet->arena);
    const uint8_t *in_b = scn_count_symbols(b, alphabet->symbols.count, alphabet->arena);
    for (size_t i = 0; i < a.count; i++) {
        uint32_t own = a.items[i];
        if (in_a[own] == 1 && in_b[own] == 1 && (i >= b.count || b.items[i] != own)) {
            return true;
        }
    }
    return false;
}

void scn_hunks_between(const uint32_t *matches, size_t count, size_t new_count, scn_hunks *hunks) {
    scn_hunk gap = {0};
    for (size_t i = 0; i <= count; i++) {
        if (i < count && matches[i] == SCN_UNMATCHED) {
            continue;
        }
        gap.end = i;
        gap.new_end = i < count ? matches[i] : new_count;
        if (gap.start < gap.end || gap.new_start < gap.new_end) {
            SCN_PUSH(*hunks, gap);
        }
        gap = (scn_hunk){.start = i + 1, .new_start = gap.new_end + 1};
    }
}
