#include "common/merge/value/excerpt.h"

#include "common/base/number.h"
#include "common/merge/value/patch.h"

enum {
    SHORT_VALUE = 100 // bytes that are shown whole
};

typedef struct excerpts {
    scn_arena *arena;
    scn_nodes entries[SCN_SIDES];
} excerpts;

// Items count from 0, as they do in a path and in a patch. Lines count from 1, as in any editor.
static scn_str label(scn_arena *arena, scn_str within, bool is_text, size_t index) {
    if (within.len) {
        return scn_str_format(arena, is_text ? "%.*s line %zu" : "%.*s.%zu", SCN_FMT(within),
                              index + is_text);
    }
    return scn_str_format(arena, is_text ? "line %zu" : "at %zu", index + is_text);
}

static void add(excerpts *e, scn_side side, scn_str place, scn_sequence items) {
    scn_node list = scn_node_collection(SCN_LIST, items.items, items.count);
    list.key = place;
    SCN_PUSH(e->entries[side], list);
}

// Whether every version has the same item this far from its start, or from its end.
static bool all_agree(const scn_sequence *items, size_t distance, bool from_end) {
    const scn_node *first = NULL;
    for (size_t side = 0; side < SCN_SIDES; side++) {
        const scn_node *item =
            &items[side].items[from_end ? items[side].count - 1 - distance : distance];
        if (first && !scn_identical(first, item)) {
            return false;
        }
        first = item;
    }
    return true;
}

static bool add_differences(excerpts *e, scn_sides versions, scn_str within);

static void add_by_position(excerpts *e, const scn_sequence *items, scn_str within, bool is_text) {
    for (size_t i = 0; i < items->count; i++) {
        if (all_agree(items, i, false)) {
            continue;
        }
        scn_str place = label(e->arena, within, is_text, i);
        if (add_differences(
                e, (scn_sides){{&items[0].items[i], &items[1].items[i], &items[2].items[i]}},
                place)) {
            continue;
        }
        size_t end = i + 1;
        while (end < items->count && items->items[end].kind == SCN_SCALAR &&
               !all_agree(items, end, false)) {
            end++;
        }
        for (scn_side side = 0; side < SCN_SIDES; side++) {
            add(e, side, place, scn_sequence_slice(items[side], i, end));
        }
        i = end - 1;
    }
}

static bool add_differences(excerpts *e, scn_sides versions, scn_str within) {
    scn_sequence items[SCN_SIDES];
    size_t shortest = SIZE_MAX;
    size_t longest = 0;
    size_t heaviest = 0;
    for (size_t side = 0; side < SCN_SIDES; side++) {
        if (!versions.of[side] || !scn_sequence_of(versions.of[side], e->arena, &items[side]) ||
            versions.of[side]->kind != versions.of[0]->kind) {
            return false;
        }
        size_t weight = scn_weight(versions.of[side], SHORT_VALUE);
        shortest = items[side].count < shortest ? items[side].count : shortest;
        longest = items[side].count > longest ? items[side].count : longest;
        heaviest = weight > heaviest ? weight : heaviest;
    }
    bool is_text = versions.of[0]->kind == SCN_SCALAR;
    if (heaviest <= SHORT_VALUE || (is_text && longest == 1)) {
        return false;
    }
    if (shortest == longest) {
        add_by_position(e, items, within, is_text);
        return true;
    }
    size_t head = 0;
    size_t tail = 0;
    while (head < shortest && all_agree(items, head, false)) {
        head++;
    }
    while (head + tail < shortest && all_agree(items, tail, true)) {
        tail++;
    }
    for (scn_side side = 0; side < SCN_SIDES; side++) {
        add(e, side, label(e->arena, within, is_text, head),
            scn_sequence_slice(items[side], head, items[side].count - tail));
    }
    return true;
}

static scn_sides finish(excerpts *e) {
    scn_sides maps;
    for (size_t side = 0; side < SCN_SIDES; side++) {
        scn_sequence entries = scn_nodes_move(&e->entries[side], e->arena);
        scn_node map = scn_node_collection(SCN_MAP, entries.items, entries.count);
        maps.of[side] = entries.count ? scn_arena_copy(e->arena, &map, sizeof map) : NULL;
    }
    return maps;
}

scn_sides scn_excerpt(scn_sides versions, scn_arena *arena) {
    excerpts e = {.arena = arena};
    scn_sides compared = versions;
    if (!compared.of[SCN_BASE]) {
        compared.of[SCN_BASE] = versions.of[SCN_OURS];
    }
    add_differences(&e, compared, (scn_str){0});
    scn_sides maps = finish(&e);
    maps.of[SCN_BASE] = versions.of[SCN_BASE] ? maps.of[SCN_BASE] : NULL;
    return maps.of[SCN_OURS] ? maps : versions;
}

static void add_parts(excerpts *e, const scn_node *patch, const scn_node *current, scn_str within) {
    scn_sequence items = {0};
    bool exists = current && scn_sequence_of(current, e->arena, &items);
    for (size_t i = 0; i < scn_patch_count(patch); i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        scn_str place = label(e->arena, within, exists && current->kind == SCN_SCALAR, part.at);
        bool within_reach = exists && part.at < items.count;
        if (part.inner) {
            add_parts(e, part.inner,
                      within_reach ? scn_part_target(&part, &items.items[part.at]) : NULL, place);
            continue;
        }
        add(e, SCN_BASE, place, part.from);
        add(e, SCN_THEIRS, place, part.to);
        size_t end = part.at + part.from.count;
        if (within_reach) {
            add(e, SCN_OURS, place,
                scn_sequence_slice(items, part.at, end < items.count ? end : items.count));
        }
    }
}

scn_sides scn_excerpt_of_patch(const scn_node *patch, const scn_node *current, scn_arena *arena) {
    excerpts e = {.arena = arena};
    add_parts(&e, patch, current, (scn_str){0});
    return finish(&e);
}

// Each number of a label but the last leads into an item.
static scn_sequence items_at(scn_str place, size_t count, const scn_node *value, scn_arena *arena) {
    scn_sequence items = {value, 1};
    size_t index = 0;
    for (size_t at = 0, end = 0; at < place.len; at = ++end) {
        while (end < place.len && place.ptr[end] >= '0' && place.ptr[end] <= '9') {
            end++;
        }
        uint64_t number = 0;
        if (!scn_parse_u64(scn_str_slice(place, at, end), &number)) {
            continue;
        }
        const scn_node *within = index < items.count ? &items.items[index] : NULL;
        if (!within || !scn_sequence_of(within, arena, &items)) {
            return (scn_sequence){0};
        }
        index = (size_t)number - scn_str_ends(scn_str_slice(place, 0, at), "line ");
    }
    size_t start = index < items.count ? index : items.count;
    return scn_sequence_slice(items, start,
                              count < items.count - start ? start + count : items.count);
}

const scn_node *scn_excerpt_again(const scn_node *excerpt, const scn_node *value,
                                  scn_arena *arena) {
    excerpts e = {.arena = arena};
    scn_sequence all;
    bool has_items = scn_sequence_of(value, arena, &all);
    // A text is split into lines once, and not for each place.
    scn_node lines = scn_node_collection(SCN_LIST, all.items, all.count);
    for (size_t i = 0; has_items && i < excerpt->count; i++) {
        const scn_node *entry = &excerpt->items[i];
        add(&e, SCN_OURS, entry->key, items_at(entry->key, entry->count, &lines, arena));
    }
    return finish(&e).of[SCN_OURS];
}

bool scn_is_excerpt(scn_str value) {
    return scn_str_starts(value, "{at ") || scn_str_starts(value, "{line ");
}
