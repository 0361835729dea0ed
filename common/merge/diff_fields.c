#include "common/merge/diff_fields.h"

#include "common/base/limits.h"
#include "common/dialect/values.h"
#include "common/merge/value/order.h"
#include "common/schema/items.h"

typedef struct comparing {
    scn_diff *diff;
    scn_str id;
    scn_arena *arena;
} comparing;

// Two versions of a keyed list, and where each has the items that the other lacks.
typedef struct listing {
    scn_strs keys[2];
    scn_table amongs;
    scn_table repeats;
} listing;

// Listed components of one kind go by their order, which a colleague's removal shifts. Each changes
// whole, so that its From tells which one was meant.
static void find_repeats(const scn_field_pairs *pairs, scn_table *keys) {
    for (size_t i = 0; i < pairs->count; i++) {
        scn_str key = pairs->items[i].before.key;
        scn_str base = {0};
        if (pairs->items[i].before.node && scn_split_repeat(key, &base)) {
            scn_table_put(keys, key, keys);
            scn_table_put(keys, base, keys);
        }
    }
}

static bool is_paired_in_place(scn_field list, const scn_node *after,
                               const scn_field_pairs *pairs) {
    for (size_t i = 0; list.node->count == after->count && i < pairs->count; i++) {
        if (i >= after->count || !scn_item_is(&list.node->items[i], pairs->items[i].before.node)) {
            return false;
        }
    }
    return list.node->count == after->count;
}

// False when the two are keyed otherwise each by itself than as a pair, so that the keys of an
// Order would name nothing.
static bool list_keys(const comparing *c, scn_field list, const scn_node *after,
                      const scn_field_pairs *pairs, listing *l) {
    scn_table paired = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        scn_table_put(&paired, pairs->items[i].before.key, &paired);
    }
    const scn_node *versions[] = {list.node, after};
    bool agree = true;
    for (size_t side = 0; agree && side < 2; side++) {
        agree = scn_list_keys(scn_field_holding(list, versions[side]), c->arena, &l->keys[side]);
        for (size_t i = 0; agree && i < l->keys[side].count; i++) {
            agree = scn_table_get(&paired, l->keys[side].items[i]);
        }
    }
    scn_table_free(&paired);
    for (size_t side = 0; agree && side < 2; side++) {
        scn_find_amongs(&l->keys[side], &l->keys[!side],
                        scn_items_need_vouching(list, versions[side]), c->arena, &l->amongs);
    }
    return agree;
}

static void add_whole(const comparing *c, scn_field field, scn_path path, const scn_node *after,
                      const scn_node *among) {
    if (scn_field_compare(field, field.node, after) != SCN_SAME) {
        scn_change_kind kind = !field.node ? SCN_ADD : after ? SCN_SET : SCN_REMOVE;
        scn_diff_add(c->diff, &(scn_change){kind, c->id, path, .from = field.node, .to = after,
                                            .among = among});
    }
}

static bool add_by_parts(const comparing *c, scn_field field, scn_path path, const scn_node *after,
                         size_t deepest);

static void add_parts(const comparing *c, const scn_field_pairs *pairs, const listing *l,
                      scn_path path, size_t deepest) {
    for (size_t i = 0; i < pairs->count; i++) {
        scn_field part = pairs->items[i].before;
        const scn_node *after = pairs->items[i].after.node;
        scn_path inner = scn_path_join(c->arena, path, part.key);
        bool whole =
            l && (scn_is_retyped(part.node, after) || scn_table_get(&l->repeats, part.key));
        if (whole || !add_by_parts(c, part, inner, after, deepest)) {
            add_whole(c, part, inner, after, l ? scn_table_get(&l->amongs, part.key) : NULL);
        }
    }
}

static bool add_items(const comparing *c, scn_field list, const scn_node *after,
                      const scn_field_pairs *pairs, scn_path path, size_t deepest) {
    listing l = {0};
    bool divisible = !scn_field_order_matters(list) || is_paired_in_place(list, after, pairs) ||
                     list_keys(c, list, after, pairs, &l);
    if (divisible) {
        find_repeats(pairs, &l.repeats);
        add_parts(c, pairs, &l, path, deepest);
        scn_change order = {.kind = SCN_ORDER, .entity = c->id, .path = path};
        if (scn_order_change(&l.keys[0], &l.keys[1], c->arena, &order.from, &order.to)) {
            scn_diff_add(c->diff, &order);
        }
    }
    free(l.keys[0].items);
    free(l.keys[1].items);
    scn_table_free(&l.amongs);
    scn_table_free(&l.repeats);
    return divisible;
}

// False, with nothing added, for values that are compared whole, as those at `deepest` are.
static bool add_by_parts(const comparing *c, scn_field field, scn_path path, const scn_node *after,
                         size_t deepest) {
    scn_field_pairs pairs = {0};
    bool divisible = path.count < deepest && scn_field_pair_up(field, after, c->arena, &pairs);
    if (divisible && field.node->kind == SCN_LIST) {
        divisible = add_items(c, field, after, &pairs, path, deepest);
    } else if (divisible) {
        add_parts(c, &pairs, NULL, path, deepest);
    }
    free(pairs.items);
    return divisible;
}

static void add_changes(const comparing *c, scn_field field, scn_path path, const scn_node *after,
                        size_t deepest) {
    if (!add_by_parts(c, field, path, after, deepest)) {
        add_whole(c, field, path, after, NULL);
    }
}

void scn_diff_values(scn_diff *diff, scn_str id, scn_field field, scn_path path,
                     const scn_node *after) {
    scn_arena arena = {0};
    add_changes(&(comparing){diff, id, &arena}, field, path, after, SCN_MAX_NESTING);
    scn_arena_free(&arena);
}

static size_t longest_path(const scn_diff *diff, size_t first) {
    size_t longest = 0;
    for (size_t i = first; i < diff->changes.count; i++) {
        size_t count = diff->changes.items[i].path.count;
        longest = count > longest ? count : longest;
    }
    return longest;
}

void scn_diff_roots(scn_diff *diff, scn_str id, scn_field before, const scn_node *after,
                    size_t size, scn_arena *arena) {
    comparing c = {diff, id, arena};
    size_t first = diff->changes.count;
    add_changes(&c, before, (scn_path){0}, after, SCN_MAX_NESTING);
    // Too many changes are told a level at a time higher up. A whole list still merges inside.
    for (size_t depth; diff->changes.count - first > SCN_MAX_ENTITY_WORK / 2 / (size + 1) &&
                       (depth = longest_path(diff, first)) > 1;) {
        diff->changes.count = first;
        add_changes(&c, before, (scn_path){0}, after, depth - 1);
    }
}
