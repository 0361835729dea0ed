#include "common/merge/engine/traces.h"

#include "common/merge/value/patch.h"

enum {
    FROM,
    TO,
    BEFORE,
    NOW,
    VERSIONS
};

// How often each version has one scalar or line. Numbers go by their symbol, so that a colleague's
// respelling hides nothing.
typedef struct tally {
    size_t counts[VERSIONS];
} tally;

static void add_leaves(const scn_node *node, scn_arena *arena, scn_nodes *leaves) {
    scn_sequence lines;
    if (node->kind == SCN_SCALAR && scn_str_contains(node->text, SCN_STR("\n")) &&
        scn_sequence_of(node, arena, &lines)) {
        scn_nodes_append(leaves, lines);
    } else if (node->kind == SCN_SCALAR) {
        SCN_PUSH(*leaves, *node);
    }
    for (size_t i = 0; i < node->count; i++) {
        add_leaves(&node->items[i], arena, leaves);
    }
}

static bool shows_leaves(const scn_node *const versions[VERSIONS], scn_arena *arena) {
    scn_alphabet alphabet = {.arena = arena};
    SCN_VECTOR(tally) tallies = {0};
    for (size_t version = 0; version < VERSIONS; version++) {
        scn_nodes leaves = {0};
        if (versions[version]) {
            add_leaves(versions[version], arena, &leaves);
        }
        for (size_t i = 0; versions[NOW]->kind == SCN_SCALAR && i < leaves.count; i++) {
            leaves.items[i].plain = false;
        }
        scn_symbols symbols = scn_symbols_of(&alphabet, (scn_sequence){leaves.items, leaves.count});
        while (tallies.count < alphabet.symbols.count) {
            SCN_PUSH(tallies, (tally){{0}});
        }
        for (size_t i = 0; tallies.items && i < symbols.count; i++) {
            tallies.items[symbols.items[i]].counts[version]++;
        }
        free(leaves.items);
    }
    bool shown = true;
    for (size_t i = 0; shown && i < tallies.count; i++) {
        const size_t *n = tallies.items[i].counts;
        // What the author took out may be there still only if a colleague has put some in.
        shown = n[TO] > n[FROM]
                    ? n[NOW] >= n[TO] - n[FROM]
                    : n[TO] || !n[FROM] || n[NOW] < n[BEFORE] || !n[NOW] || n[BEFORE] > n[FROM];
    }
    free(tallies.items);
    scn_table_free(&alphabet.symbols);
    return shown;
}

static bool shows_patch_in_place(const scn_node *patch, const scn_node *now, scn_arena *arena) {
    return scn_patch_fits(scn_patch_invert(patch, arena), now, arena);
}

// Whether every cell that the author changed has the author's value.
static bool shows_cells(scn_field field, const scn_node *from, const scn_node *to,
                        const scn_node *now) {
    if (scn_field_compare(field, from, to) != SCN_DIFFERENT ||
        scn_field_compare(field, now, to) != SCN_DIFFERENT) {
        return true;
    }
    bool shown = from && to->count && from->count == to->count && now->count == to->count;
    scn_field item = {.schema = field.schema, .key = field.key, .depth = field.depth + 1};
    for (size_t i = 0; shown && i < to->count; i++) {
        shown = shows_cells(item, &from->items[i], &to->items[i], &now->items[i]);
    }
    return shown;
}

// Whether each cell that the author changed is still as they saw it, counting from `at`.
static bool are_untouched(scn_sequence from, scn_sequence to, const scn_node *now, size_t at) {
    bool untouched = from.count && from.count == to.count && at + from.count <= now->count;
    for (size_t i = 0; untouched && i < from.count; i++) {
        untouched = scn_identical(&from.items[i], &to.items[i]) ||
                    scn_identical(&from.items[i], &now->items[at + i]);
    }
    return untouched;
}

// Counting cannot tell this, when a colleague has painted the same tile somewhere else.
static bool is_untouched(const scn_change *change, const scn_node *now) {
    if (!change->patch) {
        return change->to->count == now->count &&
               are_untouched(scn_items_of(change->from), scn_items_of(change->to), now, 0);
    }
    bool untouched = scn_patch_length(change->patch) == now->count;
    for (size_t i = 0; untouched && i < scn_patch_count(change->patch); i++) {
        scn_patch_part part = scn_patch_part_at(change->patch, i);
        untouched = are_untouched(part.from, part.to, now, part.at);
    }
    return untouched;
}

bool scn_shows_items(scn_field now, const scn_node *before, const scn_change *change) {
    scn_arena arena = {0};
    bool shown = change->patch ? shows_patch_in_place(change->patch, now.node, &arena)
                               : shows_cells(now, change->from, change->to, now.node);
    bool is_as_before = !shown && before && scn_identical(before, now.node);
    if (!shown && !(is_as_before && is_untouched(change, now.node))) {
        scn_nodes items[2] = {0};
        if (change->patch) {
            scn_patch_items(change->patch, &items[FROM], &items[TO]);
        }
        scn_node from = scn_node_collection(SCN_LIST, items[FROM].items, items[FROM].count);
        scn_node to = scn_node_collection(SCN_LIST, items[TO].items, items[TO].count);
        const scn_node *const versions[] = {change->patch ? &from : change->from,
                                            change->patch ? &to : change->to, before, now.node};
        shown = shows_leaves(versions, &arena);
        free(items[FROM].items);
        free(items[TO].items);
    }
    scn_arena_free(&arena);
    return shown;
}

static scn_table positions_of(const scn_strs *keys) {
    scn_table positions = {0};
    for (size_t i = keys->count; i--;) {
        scn_table_put(&positions, keys->items[i], &keys->items[i]);
    }
    return positions;
}

bool scn_shows_order(const scn_strs *now, const scn_strs *from, const scn_strs *to) {
    scn_table is = positions_of(now);
    scn_table was = positions_of(from);
    const scn_str *last[2] = {0};
    bool shown = true;
    for (size_t i = 0; shown && i < to->count; i++) {
        const scn_str *old = scn_table_get(&was, to->items[i]);
        const scn_str *new = scn_table_remove(&is, to->items[i]);
        if (old && new) {
            shown = !last[0] || last[0] < old || last[1] < new;
            last[0] = old;
            last[1] = new;
        }
    }
    scn_table_free(&is);
    scn_table_free(&was);
    return shown;
}
