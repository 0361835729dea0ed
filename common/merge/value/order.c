#include "common/merge/value/order.h"

#include "common/merge/value/regions.h"

#include <assert.h>

enum {
    FEW_KEYS = 16 // an Order change names them all
};

// A key of the order, or one that is about to be. The slots make a ring with `head`.
typedef struct slot {
    scn_str key;
    struct slot *previous; // NULL while it is not in the ring
    struct slot *next;
    bool in_from;
    bool in_to;
    uint32_t rank; // among the keys that all three have, in the order of `from`
} slot;

typedef struct ordering {
    scn_arena arena;
    scn_table slots;
    slot head;
    // The keys that all three have: each by its rank, and as ranks in the other two orders.
    SCN_VECTOR(slot *) shared;
    uint32_t *ranks[2];
} ordering;

static void detach(slot *item) {
    if (item->previous) {
        item->previous->next = item->next;
        item->next->previous = item->previous;
        item->previous = NULL;
    }
}

static void put_after(slot *anchor, slot *item) {
    assert(anchor != item && anchor->previous);
    detach(item);
    item->previous = anchor;
    item->next = anchor->next;
    anchor->next->previous = item;
    anchor->next = item;
}

static slot *new_slot(ordering *o, scn_str key) {
    slot *made = scn_arena_copy(&o->arena, &(slot){key, .rank = SCN_UNMATCHED}, sizeof *made);
    if (!scn_table_get(&o->slots, key)) {
        scn_table_put(&o->slots, key, made);
    }
    return made;
}

static slot *slot_of(ordering *o, scn_str key) {
    slot *found = scn_table_get(&o->slots, key);
    return found ? found : new_slot(o, key);
}

// `wanted` has the slots of `to`, each once.
static void rank_shared(ordering *o, const scn_strs *from, slot **wanted, size_t count) {
    for (size_t i = 0; i < from->count; i++) {
        slot *item = slot_of(o, from->items[i]);
        if (!item->in_from && item->in_to && item->previous) {
            item->rank = (uint32_t)o->shared.count;
            SCN_PUSH(o->shared, item);
        }
        item->in_from = true;
    }
    size_t filled[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        o->ranks[side] = scn_arena_alloc(&o->arena, (o->shared.count + 1) * sizeof(uint32_t));
    }
    for (const slot *item = o->head.next; item != &o->head; item = item->next) {
        if (item->rank != SCN_UNMATCHED) {
            o->ranks[SCN_OURS][filled[SCN_OURS]++] = item->rank;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (wanted[i]->rank != SCN_UNMATCHED) {
            o->ranks[SCN_THEIRS][filled[SCN_THEIRS]++] = wanted[i]->rank;
        }
    }
    assert(filled[SCN_OURS] == o->shared.count && filled[SCN_THEIRS] == o->shared.count);
}

static bool is_rising(const uint32_t *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (values[i - 1] > values[i]) {
            return false;
        }
    }
    return true;
}

// Both sides' rearrangements in one, if they lie apart; otherwise NULL.
static const uint32_t *both_rearrangements(ordering *o) {
    size_t count = o->shared.count;
    uint32_t *base = scn_arena_alloc(&o->arena, count * sizeof *base);
    for (size_t i = 0; i < count; i++) {
        base[i] = (uint32_t)i;
    }
    scn_hunks hunks[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        scn_hunks_between(scn_align((scn_symbols){base, count},
                                    (scn_symbols){o->ranks[side], count}, count, &o->arena),
                          count, count, &hunks[side]);
    }
    scn_regions regions = {0};
    scn_find_regions(hunks, &regions);
    uint32_t *merged = scn_arena_alloc(&o->arena, 2 * count * sizeof *merged);
    size_t filled = 0;
    size_t passed = 0; // in ours
    bool apart = true;
    for (size_t i = 0; apart && i < regions.count; i++) {
        const scn_region *region = &regions.items[i];
        const uint32_t *ours = o->ranks[SCN_OURS] + region->start[SCN_OURS];
        const uint32_t *theirs = o->ranks[SCN_THEIRS] + region->start[SCN_THEIRS];
        size_t size = region->end[SCN_THEIRS] - region->start[SCN_THEIRS];
        if (region->changed[SCN_OURS]) {
            apart = !region->changed[SCN_THEIRS] ||
                    (size == region->end[SCN_OURS] - region->start[SCN_OURS] &&
                     memcmp(ours, theirs, size * sizeof *ours) == 0);
            continue;
        }
        for (; passed < region->start[SCN_OURS]; passed++) {
            merged[filled++] = o->ranks[SCN_OURS][passed];
        }
        memcpy(merged + filled, theirs, size * sizeof *theirs);
        filled += size;
        passed = region->end[SCN_OURS];
    }
    for (; passed < count; passed++) {
        merged[filled++] = o->ranks[SCN_OURS][passed];
    }
    const uint8_t *seen = scn_count_symbols((scn_symbols){merged, filled}, count, &o->arena);
    free(regions.items);
    free(hunks[SCN_OURS].items);
    free(hunks[SCN_THEIRS].items);
    return apart && filled == count && !memchr(seen, 0, count) ? merged : NULL;
}

// Moves as few of the shared keys as will give them this order. Every other key stays put.
static void rearrange(ordering *o, const uint32_t *ranks) {
    size_t count = o->shared.count;
    uint32_t *position = scn_arena_alloc(&o->arena, count * sizeof *position);
    uint32_t *staying = scn_arena_alloc(&o->arena, count * sizeof *staying);
    for (size_t i = 0; i < count; i++) {
        position[o->ranks[SCN_OURS][i]] = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        staying[i] = position[ranks[i]];
    }
    scn_keep_rising(staying, count);
    size_t first = 0;
    while (staying[first] == SCN_UNMATCHED) {
        first++;
    }
    for (size_t i = first; i--;) {
        detach(o->shared.items[ranks[i]]);
        put_after(o->shared.items[ranks[i + 1]]->previous, o->shared.items[ranks[i]]);
    }
    for (size_t i = first + 1; i < count; i++) {
        if (staying[i] == SCN_UNMATCHED) {
            put_after(o->shared.items[ranks[i - 1]], o->shared.items[ranks[i]]);
        }
    }
}

// What a run of new keys follows: the key before it, or whatever others have put in the same gap.
// `next` is the first of the `count` keys after the run.
static slot *anchor_for(ordering *o, slot *before, slot **next, size_t count) {
    if (count == 0) {
        return o->head.previous;
    }
    if (!before) {
        while (count && !(*next)->previous) {
            next++;
            count--;
        }
        return count ? (*next)->previous : o->head.previous;
    }
    slot *end = before->next;
    while (end != &o->head && !end->in_from && !end->in_to) {
        end = end->next;
    }
    return end == *next ? end->previous : before;
}

static void insert_new(ordering *o, slot **wanted, size_t count) {
    slot *before = NULL;
    for (size_t i = 0; i < count;) {
        if (wanted[i]->previous || wanted[i]->in_from) {
            before = wanted[i]->previous ? wanted[i] : before;
            i++;
            continue;
        }
        size_t end = i;
        while (end < count && !wanted[end]->previous && !wanted[end]->in_from) {
            end++;
        }
        for (before = anchor_for(o, before, wanted + end, count - end); i < end; i++) {
            put_after(before, wanted[i]);
            before = wanted[i];
        }
    }
}

bool scn_order_merge(scn_strs *order, const scn_strs *from, const scn_strs *to, bool force) {
    ordering o = {0};
    o.head.previous = o.head.next = &o.head;
    for (size_t i = 0; i < order->count; i++) {
        put_after(o.head.previous, new_slot(&o, order->items[i]));
    }
    slot **wanted = (slot **)scn_arena_alloc(&o.arena, (to->count + 1) * sizeof(slot *));
    size_t count = 0;
    for (size_t i = 0; i < to->count; i++) {
        slot *item = slot_of(&o, to->items[i]);
        if (!item->in_to) {
            wanted[count++] = item;
        }
        item->in_to = true;
    }
    rank_shared(&o, from, wanted, count);
    size_t shared = o.shared.count;
    const uint32_t *ranks = o.ranks[SCN_THEIRS];
    bool rearranges =
        !is_rising(ranks, shared) && memcmp(ranks, o.ranks[SCN_OURS], shared * sizeof *ranks) != 0;
    if (rearranges && !is_rising(o.ranks[SCN_OURS], shared)) {
        const uint32_t *both = both_rearrangements(&o);
        ranks = both || !force ? both : ranks;
    }
    if (rearranges && ranks) {
        rearrange(&o, ranks);
        // New keys that came first were placed beside keys that have only now moved.
        for (size_t i = 0; i < count; i++) {
            if (!wanted[i]->in_from) {
                detach(wanted[i]);
            }
        }
    }
    insert_new(&o, wanted, count);
    order->count = 0;
    for (const slot *item = o.head.next; item != &o.head; item = item->next) {
        SCN_PUSH(*order, item->key);
    }
    free((void *)o.shared.items);
    scn_table_free(&o.slots);
    scn_arena_free(&o.arena);
    return ranks != NULL;
}

// For each of `keys` that `others` has too, its index in `keys`.
static size_t *indexes_shared(const scn_strs *keys, const scn_strs *others, size_t *count) {
    scn_table known = {0};
    for (size_t i = 0; i < others->count; i++) {
        scn_table_put(&known, others->items[i], &known);
    }
    size_t *indexes = scn_alloc((keys->count + 1) * sizeof *indexes);
    *count = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (scn_table_remove(&known, keys->items[i])) {
            indexes[(*count)++] = i;
        }
    }
    scn_table_free(&known);
    return indexes;
}

static bool same_keys(const scn_strs *a, const scn_strs *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        if (!scn_str_equal(a->items[i], b->items[i])) {
            return false;
        }
    }
    return a->count == b->count;
}

bool scn_order_change(const scn_strs *from, const scn_strs *to, scn_arena *arena,
                      const scn_node **from_keys, const scn_node **to_keys) {
    if (same_keys(from, to)) {
        return false;
    }
    size_t count;
    size_t *indexes[] = {indexes_shared(from, to, &count), indexes_shared(to, from, &count)};
    size_t first = 0;
    size_t last = count;
    while (first < last &&
           scn_str_equal(from->items[indexes[0][first]], to->items[indexes[1][first]])) {
        first++;
    }
    while (first < last &&
           scn_str_equal(from->items[indexes[0][last - 1]], to->items[indexes[1][last - 1]])) {
        last--;
    }
    const scn_strs *sides[] = {from, to};
    const scn_node **nodes[] = {from_keys, to_keys};
    for (size_t side = 0; side < 2; side++) {
        if (first < last && nodes[side]) {
            size_t start = first && count > FEW_KEYS ? indexes[side][first - 1] : 0;
            size_t end =
                last < count && count > FEW_KEYS ? indexes[side][last] + 1 : sides[side]->count;
            *nodes[side] = scn_keys_node(sides[side]->items + start, end - start, arena);
        }
        free(indexes[side]);
    }
    return first < last;
}

bool scn_order_agrees(const scn_strs *order, const scn_strs *keys) {
    return !scn_order_change(order, keys, NULL, NULL, NULL);
}
