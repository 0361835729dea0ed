#include "common/merge/engine/child_order.h"

#include "common/merge/value/order.h"
#include "common/merge/value/patch.h"

bool scn_same_ids(const scn_strs *a, const scn_strs *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        if (!scn_str_equal(a->items[i], b->items[i])) {
            return false;
        }
    }
    return a->count == b->count;
}

static void add_ids(scn_sequence items, scn_strs *ids) {
    scn_node list = scn_node_collection(SCN_LIST, items.items, items.count);
    scn_children_listed(&list, ids);
}

// Moves the ids that only `own` has into one set, and out of the other.
static void note_difference(const scn_strs *own, const scn_strs *other, scn_table *into,
                            scn_table *out_of) {
    scn_table known = {0};
    for (size_t i = 0; i < other->count; i++) {
        scn_table_put(&known, other->items[i], &known);
    }
    for (size_t i = 0; i < own->count; i++) {
        if (!scn_table_get(&known, own->items[i])) {
            scn_table_put(into, own->items[i], (void *)own->items[i].ptr);
            scn_table_remove(out_of, own->items[i]);
        }
    }
    scn_table_free(&known);
}

static void take_whole(scn_child_order *o, const scn_change *change, bool force) {
    scn_children_listed(change->from, &o->from);
    for (size_t i = 0; !change->from && change->kind != SCN_ADD && i < o->order.count; i++) {
        SCN_PUSH(o->from, o->order.items[i]);
    }
    scn_children_listed(change->to, &o->to);
    o->clashed = scn_order_merge(&o->order, &o->from, &o->to, force) ? o->clashed : change;
}

static void take_patch(scn_child_order *o, const scn_change *change, bool force) {
    for (size_t i = 0; i < scn_patch_count(change->patch); i++) {
        scn_patch_part part = scn_patch_part_at(change->patch, i);
        size_t passed[] = {o->from.count, o->to.count};
        add_ids(part.from, &o->from);
        add_ids(part.to, &o->to);
        scn_strs from = {passed[0] < o->from.count ? o->from.items + passed[0] : NULL,
                         o->from.count - passed[0], 0};
        scn_strs to = {passed[1] < o->to.count ? o->to.items + passed[1] : NULL,
                       o->to.count - passed[1], 0};
        o->clashed = scn_order_merge(&o->order, &from, &to, force) ? o->clashed : change;
    }
}

scn_child_order scn_child_order_of(const scn_merge *m, const scn_child_list *edit,
                                   const scn_node *list) {
    scn_child_order o = {0};
    scn_children_listed(list, &o.current);
    scn_children_listed(list, &o.order);
    for (size_t i = 0; edit && i < edit->changes.count; i++) {
        o.last = edit->changes.items[i];
        o.is_whole = o.last->kind != SCN_PATCH;
        o.from.count = o.to.count = 0;
        (o.is_whole ? take_whole : take_patch)(&o, o.last, m->options->take);
        note_difference(&o.to, &o.from, &o.added, &o.dropped);
        note_difference(&o.from, &o.to, &o.dropped, &o.added);
    }
    return o;
}

void scn_child_order_free(scn_child_order *o) {
    free(o->current.items);
    free(o->order.items);
    free(o->from.items);
    free(o->to.items);
    scn_table_free(&o->added);
    scn_table_free(&o->dropped);
}
