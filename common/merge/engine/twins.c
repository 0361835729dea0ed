// Some editors give a component a fresh id whenever they save it, which reads as removing one item
// and adding another. If a colleague's editor has done the same, the removal finds nothing, and the
// addition alone would leave two. So it would if a colleague has edited the item, and the removal
// is held.
#include "common/dialect/shape.h"
#include "common/merge/engine/merge.h"
#include "common/schema/items.h"

static scn_str last_key(const scn_change *change) {
    return change->path.keys[change->path.count - 1];
}

// The entry by which an item has this random id, or NULL.
static const scn_node *id_entry(const scn_node *item, scn_str id) {
    for (size_t i = 0; item && item->kind == SCN_MAP && i < item->count; i++) {
        if (scn_is_id_key(item->items[i].key) && scn_str_equal(item->items[i].text, id)) {
            return &item->items[i];
        }
    }
    return NULL;
}

// Whether they are components of one kind, or else differ in their id alone.
static bool are_twins(const scn_schema *schema, const scn_node *a, const scn_node *b,
                      const scn_node *id) {
    scn_str kind = scn_component_kind(schema, a);
    if (kind.len) {
        return scn_str_equal(kind, scn_component_kind(schema, b));
    }
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        const scn_node *other = scn_node_get(b, a->items[i].key);
        if (!other || (&a->items[i] != id && !scn_node_equal(&a->items[i], other))) {
            return false;
        }
    }
    return a->count == b->count;
}

static bool adds_beside(const scn_change *add, const scn_change *remove) {
    return add->kind == SCN_ADD && add->path.count == remove->path.count &&
           scn_path_within(add->path, (scn_path){remove->path.keys, remove->path.count - 1}) &&
           id_entry(add->to, last_key(add));
}

// `held` is the hold of the removal, or NULL if that found nothing.
static bool mark_twins_of(scn_merge *m, const scn_change *remove, const scn_hold *held) {
    const scn_node *id = id_entry(remove->from, last_key(remove));
    bool marked = false;
    for (scn_entry *other = id ? scn_merge_entries_of(m, remove->entity) : NULL; other;
         other = other->next) {
        if (other->replaces || other->waits || !adds_beside(&other->change, remove) ||
            !are_twins(m->schema, remove->from, other->change.to, id)) {
            continue;
        }
        if (held) {
            other->waits = true;
            other->waits_at = held->place;
        } else {
            other->replaces = remove;
        }
        marked = true;
    }
    return marked;
}

bool scn_merge_twins(scn_merge *m) {
    bool marked = false;
    for (size_t i = 0; !m->options->take && i < m->entries.count; i++) {
        const scn_entry *entry = &m->entries.items[i];
        if (entry->found_removed && entry->change.kind == SCN_REMOVE) {
            marked = mark_twins_of(m, &entry->change, NULL) || marked;
        }
    }
    for (size_t i = 0; i < m->holds.count; i++) {
        const scn_hold *hold = &m->holds.items[i];
        if (hold->kind == SCN_CONFLICT_EDITED && hold->change.kind == SCN_REMOVE) {
            marked = mark_twins_of(m, &hold->change, hold) || marked;
        }
    }
    return marked;
}

void scn_merge_hold_twin(scn_merge *m, const scn_change *add, const scn_change *remove) {
    scn_path above = {add->path.keys, add->path.count - 1};
    scn_fields items = {0};
    scn_field_parts(scn_writer_read(&m->writer, add->entity, above), &m->scratch, &items);
    const scn_node *id = id_entry(remove->from, last_key(remove));
    scn_change rival = {.kind = SCN_REMOVE, .entity = add->entity};
    size_t rivals = 0;
    for (size_t i = 0; i < items.count; i++) {
        if (are_twins(m->schema, remove->from, items.items[i].node, id) && rivals++ == 0) {
            rival.path =
                scn_path_join(&m->arena, above, scn_str_copy(&m->arena, items.items[i].key));
            rival.from = scn_node_copy(&m->arena, items.items[i].node);
        }
    }
    free(items.items);
    // Taking it removes the colleague's, if it is plain which one that is.
    if (rivals == 1) {
        scn_hold *hold = scn_merge_hold(m, SCN_CONFLICT_CHANGED, &rival);
        hold->place = add->path;
        hold->role = SCN_HOLD_RESTORING;
    }
    scn_merge_show(
        m, scn_merge_hold(m, SCN_CONFLICT_CHANGED, add),
        (scn_sides){{[SCN_OURS] = rival.from, [SCN_THEIRS] = add->to, [SCN_BASE] = remove->from}});
}
