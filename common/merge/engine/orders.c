// Order changes: of a keyed list's items, or of the entities.
#include "common/merge/engine/merge.h"
#include "common/merge/engine/places.h"
#include "common/merge/value/order.h"

// The conflict shows the keys, in the order that each side has them.
static void hold(scn_merge *m, scn_conflict_kind kind, const scn_change *change,
                 const scn_strs *order) {
    scn_table named = {0};
    for (size_t i = 0; i < change->to->count; i++) {
        scn_table_put(&named, change->to->items[i].text, m);
    }
    scn_strs current = {0};
    for (size_t i = 0; i < order->count; i++) {
        if (scn_table_get(&named, order->items[i])) {
            SCN_PUSH(current, order->items[i]);
        }
    }
    scn_sides keys = {{[SCN_OURS] = scn_keys_node(current.items, current.count, &m->scratch),
                       [SCN_THEIRS] = change->to,
                       [SCN_BASE] = change->from}};
    scn_merge_show(m, scn_merge_hold(m, kind, change), keys);
    free(current.items);
    scn_table_free(&named);
}

static void judge(scn_merge *m, const scn_change *change) {
    scn_field list = scn_writer_read(&m->writer, change->entity, change->path);
    bool of_entities = scn_orders_entities(m->scene, change);
    if (!of_entities && !list.container) {
        scn_path missing = scn_merge_missing_part(m, change->entity, change->path);
        scn_merge_hold(m, list.ambiguous ? SCN_CONFLICT_CHANGED : SCN_CONFLICT_GONE, change)
            ->place = missing;
        return;
    }
    // With fewer than two items left, there is no order.
    if (!of_entities && (!list.node || list.node->count < 2)) {
        return;
    }
    bool force = m->options->take || !scn_field_order_matters(list);
    scn_reordering order = scn_reorder(m->scene, list, change, force, &m->scratch);
    if (!order.keyed || order.clashed) {
        hold(m, SCN_CONFLICT_CHANGED, change, &order.before);
    } else if (scn_order_agrees(&order.before, &order.after)) {
        // It is so already.
    } else if (scn_merge_is_locked(m, change->entity)) {
        hold(m, SCN_CONFLICT_LOCKED, change, &order.before);
    } else {
        scn_merge_carry_out(m, change, change);
    }
    scn_reordering_free(&order);
}

void scn_merge_orders(scn_merge *m) {
    for (size_t i = 0; !m->failed && i < m->entries.count; i++) {
        scn_entry *entry = &m->entries.items[i];
        if (entry->change.kind == SCN_ORDER && !entry->held_with_id) {
            scn_arena_reset(&m->scratch);
            judge(m, &entry->change);
            scn_merge_witness(m, entry);
        }
    }
}
