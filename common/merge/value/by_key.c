// Merges records by their identity, and one record entry by entry.
#include "common/dialect/values.h"
#include "common/merge/value/divide.h"
#include "common/merge/value/order.h"

// One version's parts by their keys. A table keeps the order in which they were put.
typedef struct keyed {
    scn_table parts[SCN_SIDES];
} keyed;

static void free_keyed(keyed *k) {
    for (size_t side = 0; side < SCN_SIDES; side++) {
        scn_table_free(&k->parts[side]);
    }
}

static scn_sides versions_at(const keyed *k, scn_str key) {
    scn_sides versions;
    for (size_t side = 0; side < SCN_SIDES; side++) {
        versions.of[side] = scn_table_get(&k->parts[side], key);
    }
    return versions;
}

static scn_strs keys_of(const scn_table *parts) {
    scn_strs keys = {0};
    for (size_t i = 0; i < parts->count; i++) {
        SCN_PUSH(keys, parts->items[i].key);
    }
    return keys;
}

typedef enum identities {
    DISTINCT,
    REPEATED,
    LACKING,
} identities;

static identities index_records(scn_field list, scn_sequence items, scn_arena *arena,
                                scn_table *records) {
    identities found = DISTINCT;
    for (size_t i = 0; i < items.count; i++) {
        scn_str identity = scn_record_identity(list, &items.items[i], arena);
        if (!identity.len) {
            return LACKING;
        }
        found = scn_table_put(records, identity, (void *)&items.items[i]) ? REPEATED : found;
    }
    return found;
}

bool scn_repeats_a_record(scn_field field, const scn_node *before, const scn_node *after) {
    scn_arena arena = {0};
    keyed k = {0};
    bool repeats = index_records(field, scn_items_of(before), &arena, &k.parts[0]) == DISTINCT &&
                   index_records(field, scn_items_of(after), &arena, &k.parts[1]) == REPEATED;
    free_keyed(&k);
    scn_arena_free(&arena);
    return repeats;
}

static bool has_key_beyond(const scn_table *own, const scn_table *one, const scn_table *other) {
    for (size_t i = 0; i < own->count; i++) {
        if (!scn_table_get(one, own->items[i].key) && !scn_table_get(other, own->items[i].key)) {
            return true;
        }
    }
    return false;
}

// Two people who move one keyframe have each removed it and added another. By key, both would stay.
static bool both_replace_a_record(const keyed *k) {
    const scn_table *base = &k->parts[SCN_BASE];
    const scn_table *ours = &k->parts[SCN_OURS];
    const scn_table *theirs = &k->parts[SCN_THEIRS];
    return has_key_beyond(base, ours, theirs) && has_key_beyond(ours, base, theirs) &&
           has_key_beyond(theirs, base, ours);
}

// Every key that either side has, or that the winner of a clash may bring back.
static scn_strs merged_order(scn_combining *c, const keyed *k, bool matters) {
    scn_strs order = keys_of(&k->parts[SCN_OURS]);
    scn_strs base = keys_of(&k->parts[SCN_BASE]);
    scn_strs theirs = keys_of(&k->parts[SCN_THEIRS]);
    scn_strs none = {0};
    if (matters && !scn_order_merge(&order, &base, &theirs, false)) {
        c->clashes++;
        if (c->winner != SCN_OURS) {
            scn_strs ours = keys_of(&k->parts[SCN_OURS]);
            scn_order_merge(&order, &ours, c->winner == SCN_THEIRS ? &theirs : &base, true);
            free(ours.items);
        }
    }
    scn_order_merge(&order, &none, &theirs, false);
    scn_order_merge(&order, &none, &base, false);
    free(base.items);
    free(theirs.items);
    return order;
}

bool scn_divide_by_key(scn_combining *c, const scn_division *d, scn_nodes *merged) {
    keyed k = {0};
    bool suits = !d->is_text;
    for (size_t side = 0; suits && side < SCN_SIDES; side++) {
        suits = index_records(d->field, d->items[side], c->arena, &k.parts[side]) == DISTINCT;
    }
    bool matters = scn_field_order_matters(d->field);
    suits = suits && !(matters && both_replace_a_record(&k));
    scn_strs order = suits ? merged_order(c, &k, matters) : (scn_strs){0};
    for (size_t i = 0; i < order.count; i++) {
        const scn_node *item =
            scn_combine_any(c, scn_item_field(d->field), versions_at(&k, order.items[i]));
        if (item) {
            SCN_PUSH(*merged, *item);
        }
    }
    free(order.items);
    free_keyed(&k);
    return suits;
}

static bool is_changed(scn_field field, scn_sides versions, scn_side side, scn_path path) {
    scn_field base = scn_field_find(scn_field_holding(field, versions.of[SCN_BASE]), path);
    scn_field now = scn_field_find(scn_field_holding(field, versions.of[side]), path);
    return scn_field_compare(base, base.node, now.node) == SCN_DIFFERENT;
}

// Whether one side has changed what gives this entry its meaning, such as a size or a `Type`, and
// the other side the entry.
static bool splits_a_group(scn_field field, scn_sides versions, const scn_coupling *group) {
    for (scn_side side = SCN_OURS; side <= SCN_THEIRS; side++) {
        for (size_t i = 1; i < group->count; i++) {
            if (is_changed(field, versions, side, group->members[i]) &&
                is_changed(field, versions, side == SCN_OURS ? SCN_THEIRS : SCN_OURS,
                           group->members[0])) {
                return true;
            }
        }
    }
    return false;
}

static bool index_entries(scn_field field, scn_arena *arena, scn_table *entries) {
    scn_fields parts = {0};
    bool divisible = scn_field_parts(field, arena, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        scn_table_put(entries, parts.items[i].key, (void *)parts.items[i].node);
    }
    free(parts.items);
    return divisible;
}

const scn_node *scn_combine_record(scn_combining *c, scn_field field, scn_sides versions) {
    keyed k = {0};
    bool divisible = true;
    for (size_t side = 0; divisible && side < SCN_SIDES; side++) {
        divisible =
            index_entries(scn_field_holding(field, versions.of[side]), c->arena, &k.parts[side]) &&
            !scn_is_retyped(versions.of[SCN_BASE], versions.of[side]);
    }
    scn_field record = scn_field_holding(field, versions.of[SCN_BASE]);
    scn_strs order = divisible ? merged_order(c, &k, false) : (scn_strs){0};
    scn_nodes entries = {0};
    size_t clashes = 0;
    for (size_t i = 0; divisible && i < order.count; i++) {
        scn_coupling group = scn_coupling_of_entry(record, (scn_path){0}, order.items[i], c->arena);
        divisible = !splits_a_group(field, versions, &group);
        scn_combining inner = {c->arena, c->winner, group.kind, 0};
        const scn_node *entry = scn_combine_any(&inner, scn_field_child(record, order.items[i]),
                                                versions_at(&k, order.items[i]));
        if (entry) {
            SCN_PUSH(entries, *entry);
        }
        clashes += inner.clashes;
    }
    scn_sequence merged = scn_nodes_move(&entries, c->arena);
    scn_node *map = scn_arena_copy(c->arena, versions.of[SCN_OURS], sizeof *map);
    map->items = merged.items;
    map->count = (uint32_t)merged.count;
    c->clashes += divisible ? clashes : 0;
    free(order.items);
    free_keyed(&k);
    return divisible ? map : NULL;
}
