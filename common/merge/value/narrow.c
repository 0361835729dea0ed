#include "common/merge/value/narrow.h"

#include "common/schema/field.h"

enum {
    FURTHEST_ANCHOR = 12, // in items from what changed
    DEEPEST_PATCH = 2,    // in other patches, so that a diff stays within the limit on nesting
    HEAVY_CONTEXT = 128,  // bytes, past which one unique neighbour will do
};

// A hunk on its way to becoming a part: `start` and `end` grow to take in its neighbours.
typedef struct span {
    scn_hunk hunk;
    size_t start;
    size_t end;
    scn_patch_part nested;
} span;

typedef struct narrowing {
    scn_arena *arena;
    size_t depth;
    scn_sequence from;
    scn_sequence to;
    scn_alphabet alphabet;
    scn_symbols old;
    scn_symbols new;
    const uint8_t *old_counts;
    const uint8_t *new_counts;
    bool distinct; // no item of `from` is there twice
    bool by_position;
    SCN_VECTOR(span) spans;
} narrowing;

static bool is_unique(const narrowing *n, size_t index) {
    return n->old_counts[n->old.items[index]] == 1 && n->new_counts[n->old.items[index]] == 1;
}

static void find_hunks(narrowing *n, bool is_text, scn_hunks *hunks) {
    bool cells = !is_text && !n->distinct && n->from.count && n->from.items->kind != SCN_MAP;
    n->by_position =
        n->from.count == n->to.count && (cells || !scn_symbols_shift(n->old, n->new, &n->alphabet));
    if (n->by_position) {
        for (size_t i = 0; i < n->from.count; i++) {
            if (!scn_identical(&n->from.items[i], &n->to.items[i])) {
                SCN_PUSH(*hunks, (scn_hunk){i, i + 1, .new_start = i, .new_end = i + 1});
            }
        }
        return;
    }
    uint32_t *matches = scn_align(n->old, n->new, n->alphabet.symbols.count, n->alphabet.arena);
    for (size_t i = 0; i < n->from.count; i++) {
        if (matches[i] != SCN_UNMATCHED &&
            !scn_identical(&n->from.items[i], &n->to.items[matches[i]])) {
            matches[i] = SCN_UNMATCHED;
        }
    }
    scn_hunks_between(matches, n->from.count, n->to.count, hunks);
}

// An item that moves leaves one hunk and enters another. They become one, so that whoever reads
// the part sees a move, and not a removal and an insertion.
static void join_moves(const narrowing *n, scn_hunks *hunks) {
    size_t *last = scn_alloc((n->alphabet.symbols.count + 1) * sizeof *last);
    for (size_t h = 0; h < hunks->count; h++) {
        for (size_t i = hunks->items[h].start; i < hunks->items[h].end; i++) {
            last[n->old.items[i]] = h;
        }
        for (size_t i = hunks->items[h].new_start; i < hunks->items[h].new_end; i++) {
            last[n->new.items[i]] = h;
        }
    }
    size_t count = 0;
    for (size_t h = 0, reach = 0; h < hunks->count; h++) {
        scn_hunk hunk = hunks->items[h];
        if (h == 0 || h > reach) {
            hunks->items[count++] = hunk;
        }
        hunks->items[count - 1].end = hunk.end;
        hunks->items[count - 1].new_end = hunk.new_end;
        for (size_t i = hunk.start; i < hunk.end; i++) {
            reach = last[n->old.items[i]] > reach ? last[n->old.items[i]] : reach;
        }
        for (size_t i = hunk.new_start; i < hunk.new_end; i++) {
            reach = last[n->new.items[i]] > reach ? last[n->new.items[i]] : reach;
        }
    }
    hunks->count = count;
    free(last);
}

static const scn_node *narrow(const scn_node *from, const scn_node *to, size_t depth,
                              scn_arena *arena);

// A long row of a tilemap, or the one entry of an item that changed, has a patch of its own.
static scn_patch_part nest(const scn_node *from, const scn_node *to, size_t depth,
                           scn_arena *arena) {
    scn_patch_part part = {0};
    if (from->kind != SCN_MAP || to->kind != SCN_MAP) {
        part.inner = narrow(from, to, depth, arena);
        return part;
    }
    if (from->count != to->count || !scn_str_equal(from->spelling, to->spelling)) {
        return part;
    }
    size_t changed = from->count;
    for (size_t i = 0; i < from->count; i++) {
        bool differs = !scn_identical(&from->items[i], &to->items[i]);
        if (!scn_str_equal(from->items[i].key, to->items[i].key) ||
            (differs && changed < from->count)) {
            return part;
        }
        changed = differs ? i : changed;
    }
    if (changed < from->count &&
        scn_node_get(from, from->items[changed].key) == &from->items[changed]) {
        scn_node key = scn_node_string(from->items[changed].key);
        part.key = scn_arena_copy(arena, &key, sizeof key);
        part.inner = narrow(&from->items[changed], &to->items[changed], depth, arena);
    }
    return part;
}

// How many neighbours it takes to end on the second unique item, or on the value's end. SIZE_MAX
// when neither is near.
static size_t reach_of(const narrowing *n, size_t edge, bool backward) {
    size_t room = backward ? edge : n->from.count - edge;
    size_t reach = SIZE_MAX;
    size_t weight = 0;
    for (size_t taken = 1; taken <= room; taken++) {
        size_t index = backward ? edge - taken : edge + taken - 1;
        if (taken > FURTHEST_ANCHOR) {
            return reach;
        }
        weight += scn_weight(&n->from.items[index], HEAVY_CONTEXT);
        if (is_unique(n, index) && (reach != SIZE_MAX || weight > HEAVY_CONTEXT)) {
            return taken;
        }
        reach = is_unique(n, index) ? taken : reach;
    }
    return room;
}

static span span_of(const narrowing *n, scn_hunk hunk) {
    span s = {hunk, hunk.start, hunk.end, {0}};
    if (n->by_position && n->depth < DEEPEST_PATCH) {
        s.nested =
            nest(&n->from.items[hunk.start], &n->to.items[hunk.start], n->depth + 1, n->arena);
    }
    size_t before = s.nested.inner ? SIZE_MAX : reach_of(n, hunk.start, true);
    size_t after = before == SIZE_MAX ? SIZE_MAX : reach_of(n, hunk.end, false);
    if (after != SIZE_MAX) {
        s.start -= before;
        s.end += after;
    } else if (!n->by_position) {
        s.start -= s.start > 0;
        s.end += s.end < n->from.count;
    }
    return s;
}

static void add_span(narrowing *n, span s) {
    while (n->spans.count) {
        span *last = &n->spans.items[n->spans.count - 1];
        bool nests = last->nested.inner || s.nested.inner;
        if (last->end < s.start || (last->end == s.start && nests)) {
            break;
        }
        s = (span){{last->hunk.start, s.hunk.end, .new_start = last->hunk.new_start,
                    .new_end = s.hunk.new_end},
                   last->start < s.start ? last->start : s.start,
                   last->end > s.end ? last->end : s.end,
                   {0}};
        n->spans.count--;
    }
    SCN_PUSH(n->spans, s);
}

static scn_patch_part part_of(const narrowing *n, const span *s) {
    scn_patch_part part = s->nested.inner ? s->nested : (scn_patch_part){0};
    part.at = s->start;
    if (!part.inner) {
        size_t before = s->hunk.start - s->start;
        size_t after = s->end - s->hunk.end;
        part.from = scn_sequence_slice(n->from, s->start, s->end);
        part.to = scn_sequence_slice(n->to, s->hunk.new_start - before, s->hunk.new_end + after);
        part.unique = (s->start == 0 || (before && is_unique(n, s->start))) &&
                      (s->end == n->from.count || (after && is_unique(n, s->end - 1)));
    }
    return part;
}

static const scn_node *patch_between(const scn_node *from, const scn_node *to, size_t depth,
                                     scn_arena *arena) {
    scn_arena scratch = {0};
    narrowing n = {arena, depth, .alphabet.arena = &scratch};
    if (!from || !to || from->kind != to->kind ||
        !scn_field_tags_agree((scn_field){.depth = 1}, from, to) ||
        !scn_sequence_of(from, arena, &n.from) || !scn_sequence_of(to, arena, &n.to)) {
        return NULL;
    }
    n.old = scn_symbols_of(&n.alphabet, n.from);
    n.distinct = n.alphabet.symbols.count == n.from.count;
    n.new = scn_symbols_of(&n.alphabet, n.to);
    n.old_counts = scn_count_symbols(n.old, n.alphabet.symbols.count, &scratch);
    n.new_counts = scn_count_symbols(n.new, n.alphabet.symbols.count, &scratch);
    scn_hunks hunks = {0};
    find_hunks(&n, from->kind == SCN_SCALAR, &hunks);
    if (n.distinct && !n.by_position) {
        join_moves(&n, &hunks);
    }
    for (size_t i = 0; i < hunks.count; i++) {
        add_span(&n, span_of(&n, hunks.items[i]));
    }
    scn_patch_part *parts = scn_arena_alloc(&scratch, (n.spans.count + 1) * sizeof *parts);
    for (size_t i = 0; i < n.spans.count; i++) {
        parts[i] = part_of(&n, &n.spans.items[i]);
    }
    const scn_node *patch = scn_patch_of(n.from.count, parts, n.spans.count, from->flow, arena);
    free(hunks.items);
    free(n.spans.items);
    scn_table_free(&n.alphabet.symbols);
    scn_arena_free(&scratch);
    return patch;
}

static const scn_node *narrow(const scn_node *from, const scn_node *to, size_t depth,
                              scn_arena *arena) {
    if (!from || !to ||
        scn_weight(from, SCN_SHORT_CHANGE) + scn_weight(to, SCN_SHORT_CHANGE) <= SCN_SHORT_CHANGE) {
        return NULL;
    }
    const scn_node *patch = patch_between(from, to, depth, arena);
    if (!patch || scn_patch_count(patch) == 0) {
        return NULL;
    }
    size_t enough = scn_weight(patch, SIZE_MAX) * 3 / 2;
    return scn_weight(from, enough) + scn_weight(to, enough) > enough ? patch : NULL;
}

const scn_node *scn_patch_between(const scn_node *from, const scn_node *to, scn_arena *arena) {
    return patch_between(from, to, 0, arena);
}

const scn_node *scn_narrow(const scn_node *from, const scn_node *to, scn_arena *arena) {
    return narrow(from, to, 0, arena);
}
