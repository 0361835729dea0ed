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

const scn_node *scn_among(const scn_strs *keys, size_t index, scn_arena *arena) {
    size_t start = index > SCN_NEIGHBOURS ? index - SCN_NEIGHBOURS : 0;
    size_t end =
        index + 1 + SCN_NEIGHBOURS < keys->count ? index + 1 + SCN_NEIGHBOURS : keys->count;
    return scn_keys_node(keys->items + start, end - start, arena);
}

scn_placement scn_place_among(const scn_node *among, scn_str key,
                              bool (*exists)(const void *context, scn_str key),
                              const void *context) {
    size_t count = among ? among->count : 0;
    size_t own = 0;
    while (own < count && !scn_str_equal(among->items[own].text, key)) {
        own++;
    }
    for (size_t i = own; i--;) {
        if (exists(context, among->items[i].text)) {
            return (scn_placement){&among->items[i], false};
        }
    }
    for (size_t i = own + 1; i < count; i++) {
        if (exists(context, among->items[i].text)) {
            return (scn_placement){&among->items[i], true};
        }
    }
    return (scn_placement){0};
}
