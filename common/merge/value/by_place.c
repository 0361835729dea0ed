// Merges items that have no identity: each is known by its position, or by its neighbours.
#include "common/merge/value/divide.h"

#include <assert.h>

enum {
    MOST_PAIRINGS = 1024,   // of old and new records that one hunk is searched for
    MOST_LOOKUPS = 1 << 20, // likewise, in a whole list
};

static const scn_node *combine_item(scn_combining *c, const scn_division *d, const size_t *at) {
    scn_sides versions;
    for (size_t side = 0; side < SCN_SIDES; side++) {
        versions.of[side] = &d->items[side].items[at[side]];
    }
    return scn_combine_any(c, scn_item_field(d->field), versions);
}

bool scn_divide_by_position(scn_combining *c, const scn_division *d, scn_nodes *merged) {
    size_t count = d->items[SCN_BASE].count;
    assert(d->items[SCN_OURS].count == count && d->items[SCN_THEIRS].count == count);
    for (size_t i = 0; i < count; i++) {
        const scn_node *item = combine_item(c, d, (size_t[]){i, i, i});
        SCN_PUSH(*merged, *item);
    }
    return true;
}

bool scn_division_shifts(const scn_division *d, bool may_be_cells) {
    scn_arena arena = {0};
    scn_alphabet alphabet = {.arena = &arena};
    scn_symbols base = scn_symbols_of(&alphabet, d->items[SCN_BASE]);
    bool are_cells = may_be_cells && alphabet.symbols.count * 4 < base.count * 3;
    bool shifts = false;
    for (size_t side = 0; !are_cells && !shifts && side < 2; side++) {
        shifts = scn_symbols_shift(base, scn_symbols_of(&alphabet, d->items[side]), &alphabet);
    }
    scn_table_free(&alphabet.symbols);
    scn_arena_free(&arena);
    return shifts;
}

// How many of a record's entries another has too, or 0 if that is less than half.
static size_t likeness(const scn_node *old, const scn_node *later) {
    size_t same = 0;
    for (size_t i = 0; old->kind == later->kind && i < old->count && i < later->count; i++) {
        same += scn_str_equal(old->items[i].key, later->items[i].key) &&
                scn_identical(&old->items[i], &later->items[i]);
    }
    return 2 * same >= old->count ? same : 0;
}

// The one of `others` that is most like `item`, if one stands out.
static uint32_t closest(const scn_node *item, scn_sequence others) {
    uint32_t found = SCN_UNMATCHED;
    size_t best = 0;
    for (size_t i = 0; i < others.count; i++) {
        size_t score = likeness(item, &others.items[i]);
        if (score && score >= best) {
            found = score > best ? (uint32_t)i : SCN_UNMATCHED;
            best = score;
        }
    }
    return found;
}

// A record that was edited next to an insertion is still that record.
static void match_edited_records(scn_sequence base, scn_sequence side, uint32_t *matches) {
    scn_hunks gaps = {0};
    scn_hunks_between(matches, base.count, side.count, &gaps);
    for (size_t g = 0; g < gaps.count; g++) {
        scn_hunk gap = gaps.items[g];
        scn_sequence old = scn_sequence_slice(base, gap.start, gap.end);
        scn_sequence later = scn_sequence_slice(side, gap.new_start, gap.new_end);
        for (size_t i = 0; old.count * later.count <= MOST_PAIRINGS && i < old.count; i++) {
            uint32_t found = closest(&old.items[i], later);
            if (found != SCN_UNMATCHED && closest(&later.items[found], old) == i) {
                matches[gap.start + i] = (uint32_t)gap.new_start + found;
            }
        }
        scn_keep_rising(matches + gap.start, old.count);
    }
    free(gaps.items);
}

// What each symbol stands for: an edited record for the one that it was, and any other for itself.
typedef struct lineage {
    uint32_t *origins;
    size_t known; // the symbols below this are the base's
} lineage;

// Looks among `earlier` for the records of `later` whose symbols are `newest` or above.
static void recognise_records(const lineage *l, scn_sequence earlier, scn_symbols old,
                              scn_sequence later, scn_symbols symbols, size_t newest) {
    size_t lookups = 0;
    for (size_t i = 0; i < later.count && lookups < MOST_LOOKUPS; i++) {
        uint32_t *origin = &l->origins[symbols.items[i]];
        if (symbols.items[i] >= newest && *origin >= l->known && later.items[i].kind == SCN_MAP) {
            uint32_t found = closest(&later.items[i], earlier);
            lookups += earlier.count;
            *origin = found != SCN_UNMATCHED ? l->origins[old.items[found]] : *origin;
        }
    }
}

static const uint8_t *count_origins(const lineage *l, scn_symbols symbols, size_t kinds,
                                    scn_arena *arena) {
    uint32_t *origins = scn_arena_alloc(arena, (symbols.count + 1) * sizeof *origins);
    for (size_t i = 0; i < symbols.count; i++) {
        origins[i] = l->origins[symbols.items[i]];
    }
    return scn_count_symbols((scn_symbols){origins, symbols.count}, kinds, arena);
}

bool scn_splits_a_move(const scn_combining *c, const scn_division *d, scn_sequence merged) {
    enum {
        MERGED = 2
    };
    scn_arena arena = {0};
    scn_alphabet alphabet = {.arena = &arena};
    scn_symbols old = scn_symbols_of(&alphabet, d->items[SCN_BASE]);
    size_t known = alphabet.symbols.count;
    const uint8_t *in_base = scn_count_symbols(old, known, &arena);
    const scn_sequence versions[] = {d->items[SCN_OURS], d->items[SCN_THEIRS], merged};
    const uint8_t *counts[SCN_COUNT(versions)];
    scn_symbols symbols[SCN_COUNT(versions)];
    size_t newest[SCN_COUNT(versions)];
    for (size_t v = 0; v < SCN_COUNT(versions); v++) {
        newest[v] = alphabet.symbols.count;
        symbols[v] = scn_symbols_of(&alphabet, versions[v]);
    }
    size_t kinds = alphabet.symbols.count;
    lineage l = {scn_arena_alloc(&arena, (kinds + 1) * sizeof *l.origins), known};
    for (uint32_t s = 0; s < kinds; s++) {
        l.origins[s] = s;
    }
    for (size_t v = 0; v < SCN_COUNT(versions); v++) {
        recognise_records(&l, d->items[SCN_BASE], old, versions[v], symbols[v], newest[v]);
        // A record that both have edited is more like either of theirs.
        for (size_t side = 0; v == MERGED && side < MERGED; side++) {
            recognise_records(&l, versions[side], symbols[side], merged, symbols[v], newest[v]);
        }
        counts[v] = count_origins(&l, symbols[v], kinds, &arena);
    }
    bool splits = false;
    for (size_t s = 0; !splits && s < known; s++) {
        int ours = counts[SCN_OURS][s];
        int theirs = counts[SCN_THEIRS][s];
        int now = counts[MERGED][s];
        bool is_removed = !c->clashes || (!ours && c->winner == SCN_OURS);
        splits = in_base[s] == 1 && ours <= 1 && theirs <= 1 &&
                 (ours && theirs ? now != 1 : now > !is_removed);
    }
    scn_table_free(&alphabet.symbols);
    scn_arena_free(&arena);
    return splits;
}

static bool are_same(const scn_division *d, const scn_node *a, const scn_node *b) {
    return scn_field_compare(scn_item_field(d->field), a, b) == SCN_SAME;
}

// An edge is soft where the hunk only replaces items, or where it has taken in an unchanged item
// because nobody can say on which side of that the change lies.
static void add_hunk(const scn_division *d, scn_sequence side, scn_hunk hunk, scn_hunks *hunks) {
    scn_sequence old = scn_sequence_slice(d->items[SCN_BASE], hunk.start, hunk.end);
    scn_sequence later = scn_sequence_slice(side, hunk.new_start, hunk.new_end);
    if (old.count && later.count) {
        hunk.soft_start = old.count == later.count || are_same(d, old.items, later.items);
        hunk.soft_end = old.count == later.count ||
                        are_same(d, &old.items[old.count - 1], &later.items[later.count - 1]);
    }
    if (old.count || later.count) {
        SCN_PUSH(*hunks, hunk);
    }
}

// A hunk for each gap between matches, and one for each match that is not the same.
static void find_hunks(const scn_division *d, scn_sequence side, scn_hunks *hunks) {
    scn_sequence base = d->items[SCN_BASE];
    scn_arena arena = {0};
    scn_alphabet alphabet = {.arena = &arena};
    scn_symbols old = scn_symbols_of(&alphabet, base);
    scn_symbols later = scn_symbols_of(&alphabet, side);
    uint32_t *matches = scn_align(old, later, alphabet.symbols.count, &arena);
    match_edited_records(base, side, matches);
    scn_hunk gap = {0};
    for (size_t i = 0; i <= base.count; i++) {
        if (i < base.count && matches[i] == SCN_UNMATCHED) {
            continue;
        }
        size_t match = i < base.count ? matches[i] : side.count;
        gap.end = i;
        gap.new_end = match;
        add_hunk(d, side, gap, hunks);
        if (i < base.count && !are_same(d, &base.items[i], &side.items[match])) {
            add_hunk(d, side, (scn_hunk){i, i + 1, .new_start = match, .new_end = match + 1},
                     hunks);
        }
        gap = (scn_hunk){.start = i + 1, .new_start = match + 1};
    }
    scn_table_free(&alphabet.symbols);
    scn_arena_free(&arena);
}

static scn_sequence stretch(const scn_division *d, const scn_region *region, scn_side side) {
    return scn_sequence_slice(d->items[side], region->start[side], region->end[side]);
}

static bool agree(const scn_division *d, scn_sequence a, scn_sequence b) {
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        if (scn_field_compare(scn_item_field(d->field), &a.items[i], &b.items[i]) ==
            SCN_DIFFERENT) {
            return false;
        }
    }
    return a.count == b.count;
}

static void merge_region(scn_combining *c, const scn_division *d, const scn_region *region,
                         scn_nodes *merged) {
    scn_sequence base = stretch(d, region, SCN_BASE);
    scn_sequence ours = stretch(d, region, SCN_OURS);
    scn_sequence theirs = stretch(d, region, SCN_THEIRS);
    if (!region->changed[SCN_OURS] || !region->changed[SCN_THEIRS]) {
        scn_nodes_append(merged, region->changed[SCN_OURS] ? ours : theirs);
    } else if (base.count == 1 && ours.count == 1 && theirs.count == 1) {
        const scn_node *item = combine_item(c, d, region->start);
        SCN_PUSH(*merged, *item);
    } else if (agree(d, ours, theirs) || agree(d, base, theirs)) {
        scn_nodes_append(merged, ours);
    } else if (agree(d, base, ours)) {
        scn_nodes_append(merged, theirs);
    } else {
        c->clashes++;
        scn_nodes_append(merged, stretch(d, region, c->winner));
    }
}

bool scn_divide_by_alignment(scn_combining *c, const scn_division *d, scn_nodes *merged) {
    scn_hunks hunks[2] = {0};
    find_hunks(d, d->items[SCN_OURS], &hunks[SCN_OURS]);
    find_hunks(d, d->items[SCN_THEIRS], &hunks[SCN_THEIRS]);
    scn_regions regions = {0};
    scn_find_regions(hunks, &regions);
    scn_sequence ours = d->items[SCN_OURS];
    size_t passed = 0;
    for (size_t i = 0; i < regions.count; i++) {
        const scn_region *region = &regions.items[i];
        scn_nodes_append(merged, scn_sequence_slice(ours, passed, region->start[SCN_OURS]));
        merge_region(c, d, region, merged);
        passed = region->end[SCN_OURS];
    }
    scn_nodes_append(merged, scn_sequence_slice(ours, passed, ours.count));
    free(regions.items);
    free(hunks[SCN_OURS].items);
    free(hunks[SCN_THEIRS].items);
    return true;
}
