#include "common/merge/value/keys.h"

bool scn_list_keys(scn_field list, scn_arena *arena, scn_strs *keys) {
    scn_fields parts = {0};
    bool keyed = list.node && list.node->kind == SCN_LIST && scn_field_parts(list, arena, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        SCN_PUSH(*keys, parts.items[i].key);
    }
    free(parts.items);
    return keyed;
}

const scn_node *scn_keys_node(const scn_str *keys, size_t count, scn_arena *arena) {
    scn_node *nodes = scn_arena_alloc(arena, (count + 1) * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        nodes[i + 1] = scn_node_string(keys[i]);
    }
    nodes[0] = scn_node_collection(SCN_LIST, nodes + 1, count);
    nodes[0].flow = true;
    return nodes;
}

void scn_keys_in(const scn_node *list, scn_strs *keys) {
    for (size_t i = 0; list && i < list->count; i++) {
        SCN_PUSH(*keys, list->items[i].text);
    }
}

bool scn_keys_cover(const scn_node *list, const scn_node *other) {
    scn_table known = {0};
    for (size_t i = 0; i < list->count; i++) {
        scn_table_put(&known, list->items[i].text, &known);
    }
    bool covers = true;
    for (size_t i = 0; covers && i < other->count; i++) {
        covers = scn_table_get(&known, other->items[i].text);
    }
    scn_table_free(&known);
    return covers;
}

const scn_node *scn_among(const scn_strs *keys, size_t index, scn_arena *arena) {
    size_t start = index > SCN_NEIGHBOURS ? index - SCN_NEIGHBOURS : 0;
    size_t end =
        index + 1 + SCN_NEIGHBOURS < keys->count ? index + 1 + SCN_NEIGHBOURS : keys->count;
    return scn_keys_node(keys->items + start, end - start, arena);
}

// In a long run of new keys, each also names the old keys between which the run lies.
static const scn_node *among_in_run(const scn_strs *keys, size_t index, size_t start, size_t end,
                                    scn_arena *arena) {
    const scn_node *near = scn_among(keys, index, arena);
    scn_str all[2 * SCN_NEIGHBOURS + 3];
    size_t count = 0;
    if (start > 0 && index - start >= SCN_NEIGHBOURS) {
        all[count++] = keys->items[start - 1];
    }
    for (size_t i = 0; i < near->count; i++) {
        all[count++] = near->items[i].text;
    }
    if (end < keys->count && end - index > SCN_NEIGHBOURS) {
        all[count++] = keys->items[end];
    }
    return scn_keys_node(all, count, arena);
}

void scn_find_amongs(const scn_strs *keys, const scn_strs *others, bool all, scn_arena *arena,
                     scn_table *amongs) {
    scn_table known = {0};
    for (size_t i = 0; i < others->count; i++) {
        scn_table_put(&known, others->items[i], &known);
    }
    for (size_t start = 0, end = 0; start < keys->count; start = ++end) {
        while (end < keys->count && !scn_table_get(&known, keys->items[end])) {
            end++;
        }
        for (size_t i = start; i < end && (end < keys->count || all); i++) {
            scn_table_put(amongs, keys->items[i],
                          (void *)(end < keys->count ? among_in_run(keys, i, start, end, arena)
                                                     : scn_keys_node(&keys->items[i], 1, arena)));
        }
    }
    scn_table_free(&known);
}

scn_neighbour scn_place_among(const scn_node *among, scn_str key,
                              bool (*exists)(const void *context, scn_str key),
                              const void *context) {
    size_t count = among ? among->count : 0;
    size_t own = 0;
    while (own < count && !scn_str_equal(among->items[own].text, key)) {
        own++;
    }
    for (size_t i = own; i--;) {
        if (exists(context, among->items[i].text)) {
            return (scn_neighbour){&among->items[i], false};
        }
    }
    for (size_t i = own + 1; i < count; i++) {
        if (exists(context, among->items[i].text)) {
            return (scn_neighbour){&among->items[i], true};
        }
    }
    return (scn_neighbour){0};
}
