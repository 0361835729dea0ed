#include "common/merge/value/widen.h"

typedef struct widening {
    scn_arena *arena;
    scn_locating how;
    scn_sequence current;
    size_t length; // that the patch saw
    scn_alphabet alphabet;
    uint32_t *places; // of each of the current value's symbols; SCN_UNMATCHED if it has several
    size_t kinds;     // of those symbols
    size_t passed;
    scn_nodes from;
    scn_nodes to;
} widening;

static void index_current(widening *w) {
    scn_symbols symbols = scn_symbols_of(&w->alphabet, w->current);
    w->kinds = w->alphabet.symbols.count;
    const uint8_t *counts = scn_count_symbols(symbols, w->kinds, w->arena);
    w->places = scn_arena_alloc(w->arena, (w->kinds + 1) * sizeof *w->places);
    for (size_t i = 0; i < symbols.count; i++) {
        w->places[symbols.items[i]] = counts[symbols.items[i]] == 1 ? (uint32_t)i : SCN_UNMATCHED;
    }
}

// Where each item of the part's From now stands, as far as that is plain and keeps their order.
static uint32_t *find_anchors(widening *w, const scn_patch_part *part) {
    if (!w->places) {
        index_current(w);
    }
    scn_symbols symbols = scn_symbols_of(&w->alphabet, part->from);
    uint32_t *anchors = scn_arena_alloc(w->arena, (symbols.count + 1) * sizeof *anchors);
    for (size_t i = 0; i < symbols.count; i++) {
        anchors[i] = symbols.items[i] < w->kinds ? w->places[symbols.items[i]] : SCN_UNMATCHED;
    }
    scn_keep_rising(anchors, symbols.count);
    return anchors;
}

static bool locate_by_neighbours(widening *w, const scn_patch_part *part, scn_hunk *place) {
    size_t count = part->from.count;
    bool opens = part->at == 0;
    bool closes = part->at + count == w->length;
    const uint32_t *anchors = find_anchors(w, part);
    size_t first = 0;
    size_t last = count;
    while (first < count && anchors[first] == SCN_UNMATCHED) {
        first++;
    }
    while (last > first && anchors[last - 1] == SCN_UNMATCHED) {
        last--;
    }
    bool anchored = first < last;
    bool sure = opens || closes || (anchored && (first == 0 || last == count));
    if (!sure && !(anchored && w->how == SCN_LOCATE_ANYHOW)) {
        return false;
    }
    // Items with no anchor beyond them are taken to be as many as they were.
    size_t size = w->current.count;
    if (anchored) {
        place->start = anchors[first] > first ? anchors[first] - first : 0;
        place->end = anchors[last - 1] + 1 + (count - last);
    } else {
        place->start = size > count ? size - count : 0;
        place->end = opens ? count : size;
    }
    place->start = opens ? 0 : place->start;
    place->end = closes || place->end > size ? size : place->end;
    return true;
}

static bool has_its_ends_in_place(const widening *w, const scn_patch_part *part) {
    size_t count = part->from.count;
    return count == 0 ||
           (scn_identical(&part->from.items[0], &w->current.items[part->at]) &&
            scn_identical(&part->from.items[count - 1], &w->current.items[part->at + count - 1]));
}

static bool locate(widening *w, const scn_patch_part *part, scn_hunk *place) {
    bool same_length = w->current.count == w->length;
    if (part->unique && w->how != SCN_LOCATE_CELLS &&
        !(same_length && has_its_ends_in_place(w, part)) && locate_by_neighbours(w, part, place)) {
        return place->start >= w->passed;
    }
    *place = (scn_hunk){.start = part->at, .end = part->at + (part->inner ? 1 : part->from.count)};
    return (same_length || w->how == SCN_LOCATE_ANYHOW) && place->start >= w->passed &&
           place->end <= w->current.count;
}

static void keep_until(widening *w, size_t end) {
    scn_nodes_append(&w->from, scn_sequence_slice(w->current, w->passed, end));
    scn_nodes_append(&w->to, scn_sequence_slice(w->current, w->passed, end));
}

static bool widen_part(widening *w, const scn_patch_part *part) {
    scn_hunk place;
    if (!locate(w, part, &place)) {
        return false;
    }
    keep_until(w, place.start);
    w->passed = place.end;
    scn_nodes_append(&w->from, part->from);
    scn_nodes_append(&w->to, part->to);
    if (!part->inner) {
        return true;
    }
    const scn_node *item = &w->current.items[place.start];
    const scn_node *from;
    const scn_node *to;
    if (!scn_patch_widen(part->inner, scn_part_target(part, item), w->how, w->arena, &from, &to)) {
        return false;
    }
    SCN_PUSH(w->from, scn_part_with(part, item, from, w->arena));
    SCN_PUSH(w->to, scn_part_with(part, item, to, w->arena));
    return true;
}

bool scn_patch_widen(const scn_node *patch, const scn_node *current, scn_locating how,
                     scn_arena *arena, const scn_node **from, const scn_node **to) {
    if (scn_patch_fits(patch, current, arena)) {
        *from = current;
        *to = scn_patched(patch, current, arena, NULL);
        return true;
    }
    const scn_node *inverse = scn_patch_invert(patch, arena);
    if (scn_patch_fits(inverse, current, arena)) {
        *from = scn_patched(inverse, current, arena, NULL);
        *to = current;
        return true;
    }
    widening w = {arena, how, .length = scn_patch_length(patch), .alphabet.arena = arena};
    bool found = scn_sequence_of(current, arena, &w.current);
    for (size_t i = 0; found && i < scn_patch_count(patch); i++) {
        scn_patch_part part = scn_patch_part_at(patch, i);
        found = widen_part(&w, &part);
    }
    if (found) {
        keep_until(&w, w.current.count);
        *from = scn_sequence_value(current, scn_nodes_move(&w.from, arena), arena);
        *to = scn_sequence_value(current, scn_nodes_move(&w.to, arena), arena);
    }
    free(w.from.items);
    free(w.to.items);
    scn_table_free(&w.alphabet.symbols);
    return found;
}
