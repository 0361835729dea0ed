// Set, Add, Remove and Patch: the changes within an entity.
#include "common/base/number.h"
#include "common/merge/engine/merge.h"
#include "common/schema/items.h"

// A change that only drifts yields to whatever stands in its way.
static bool is_drift(scn_field field, const scn_change *change) {
    return change->kind == SCN_SET && change->from &&
           scn_field_compare(field, change->from, change->to) != SCN_DIFFERENT;
}

static scn_hold *hold_unless_drift(scn_merge *m, scn_conflict_kind kind, scn_field field,
                                   const scn_change *change) {
    return is_drift(field, change) ? NULL : scn_merge_hold(m, kind, change);
}

static bool has_parts(const scn_node *node) {
    return node && (node->kind == SCN_MAP || (node->count && node->items[0].kind != SCN_SCALAR));
}

// The most common change of all needs no look at links.
static bool is_vector(scn_field field, const scn_node *value) {
    if (!value || value->kind != SCN_LIST || (field.type && field.type->kind == SCN_TYPE_LIST)) {
        return false;
    }
    for (size_t i = 0; i < value->count; i++) {
        if (value->items[i].kind != SCN_SCALAR || scn_id_is_distinctive(value->items[i].text)) {
            return false;
        }
    }
    return true;
}

static bool points_at(const scn_link_list *links, scn_str target) {
    for (size_t i = 0; i < links->count; i++) {
        if (scn_str_equal(links->items[i].target, target)) {
            return true;
        }
    }
    return false;
}

// Whether the links that the change brings let it through. If not, it has been held.
static bool links_allow(scn_merge *m, const scn_entry *entry, scn_field field,
                        const scn_change *change, bool *reparents) {
    scn_link_list brought = {0};
    scn_link_list present = {0};
    scn_merge_links_brought(m, change, &brought);
    if (brought.count) {
        scn_links_in(m->scene, change->entity, field, change->path, &m->scratch, &present);
    }
    scn_hold *hold = NULL;
    for (size_t i = 0; !hold && i < brought.count; i++) {
        const scn_link *link = &brought.items[i];
        bool parent = link->kind == SCN_LINK_PARENT;
        *reparents = *reparents || parent;
        if (scn_merge_would_dangle(m, change, link) && !points_at(&present, link->target)) {
            hold = scn_merge_hold(m, SCN_CONFLICT_TARGET_GONE, change);
            hold->needs = link->target;
        } else if (parent && entry->closes_cycle) {
            hold = scn_merge_hold(m, SCN_CONFLICT_CYCLE, change);
        }
    }
    free(brought.items);
    free(present.items);
    return !hold;
}

// A change that could be applied still waits if one that it belongs with does.
static bool is_free_to_go(scn_merge *m, const scn_entry *entry, scn_field field,
                          const scn_change *change) {
    if (!entry->stale && !entry->waits) {
        return true;
    }
    scn_hold *hold = hold_unless_drift(m, SCN_CONFLICT_COUPLED, field, change);
    if (hold && !entry->stale) {
        hold->role = SCN_HOLD_COMPANION;
    }
    return false;
}

// Where someone else has changed the field, `merged` is written in place of the change's To.
static void carry_out(scn_merge *m, scn_entry *entry, scn_field field, const scn_change *change,
                      const scn_node *merged, bool clashed) {
    bool may_move = scn_relation_of(m->schema, change->path, change->to) ||
                    scn_relation_of(m->schema, change->path, field.node) || has_parts(field.node) ||
                    has_parts(change->to) || scn_is_integer(field.key);
    bool reparents = false;
    if ((!is_vector(field, change->to) && !links_allow(m, entry, field, change, &reparents)) ||
        !is_free_to_go(m, entry, field, change)) {
        return;
    }
    if (clashed) {
        scn_merge_hold_clashes(m, field, change, merged);
    }
    const scn_node *value = merged ? merged : change->to;
    if (change->holders && !merged) {
        value = scn_merge_settle_claims(m, change);
        field = scn_writer_read(&m->writer, change->entity, change->path);
    }
    if (value != change->to && scn_field_compare(field, field.node, value) == SCN_SAME) {
        return;
    }
    scn_written *written =
        scn_merge_write_nested(m, &entry->change, change->entity, change->path, value);
    if (written && may_move) {
        written->relations_may_differ = true;
    }
    if (written && reparents) {
        written->reparented_by = entry;
    }
}

// Whether the place that the change was made in has been deleted or removed.
static bool is_gone(const scn_merge *m, scn_field field, const scn_change *change) {
    if (change->kind == SCN_PATCH) {
        return !field.node;
    }
    bool unconditional = !change->from || m->options->take;
    if (!field.container) {
        return !unconditional || !scn_str_is(change->entity, SCN_SETTINGS_ID);
    }
    return !field.node && !unconditional;
}

static bool expected(scn_field field, const scn_change *change) {
    if (change->kind == SCN_ADD) {
        return !field.node;
    }
    return !change->from || scn_field_compare(field, field.node, change->from) != SCN_DIFFERENT;
}

static void judge(scn_merge *m, scn_entry *entry, const scn_change *change);

// Judges the change as one that brings the map or list around its value along.
static void judge_with_container(scn_merge *m, scn_entry *entry, const scn_change *change,
                                 bool in_list) {
    scn_change whole = *change;
    whole.path.count--;
    const scn_node *old = scn_writer_read(&m->writer, whole.entity, whole.path).node;
    scn_node *nodes = scn_arena_alloc(&m->arena, 2 * sizeof *nodes);
    nodes[1] = *change->to;
    nodes[1].key = in_list ? (scn_str){0} : change->path.keys[whole.path.count];
    nodes[0] = scn_node_collection(in_list ? SCN_LIST : SCN_MAP, &nodes[1], 1);
    whole.to = nodes;
    whole.kind = old ? SCN_SET : SCN_ADD;
    whole.from = scn_node_copy(&m->arena, old);
    whole.revives = false;
    whole.among = NULL;
    judge(m, entry, scn_arena_copy(&m->arena, &whole, sizeof whole));
}

// Whether two values differ only in the parts that they have.
static bool agree_where_they_meet(scn_field field, const scn_change *change) {
    scn_diff differences = {0};
    scn_diff_values(&differences, change->entity, field, change->path, change->to);
    bool agree = true;
    for (size_t i = 0; agree && i < differences.changes.count; i++) {
        agree = differences.changes.items[i].kind != SCN_SET;
    }
    scn_diff_free(&differences);
    return agree;
}

// Engines leave an empty list out, so two people who each add the first script field have both
// added the list, and one who removes the last has removed it. A component that both have added
// is merged only if it is not two different ones.
static bool judge_part_by_part(scn_merge *m, scn_entry *entry, scn_field field,
                               const scn_change *change) {
    bool adds = change->to && (!change->from || scn_node_is_null(change->from));
    bool removes = change->from && (!change->to || scn_node_is_null(change->to));
    const scn_node *whole = adds ? change->to : change->from;
    if (adds == removes || !field.node ||
        (field.node->kind != SCN_LIST && (removes || !agree_where_they_meet(field, change)))) {
        return false;
    }
    scn_field_pairs pairs = {0};
    // The copy outlasts the writes below, which the keys of the pairs have to.
    field.node = scn_node_copy(&m->arena, field.node);
    if (!scn_field_pair_up(field, whole, &m->arena, &pairs)) {
        return false;
    }
    for (size_t i = 0; i < pairs.count; i++) {
        // Last first when removing, so that repeated keys keep their numbers.
        scn_field part = pairs.items[adds ? i : pairs.count - 1 - i].after;
        if (!part.node) {
            continue;
        }
        scn_change *item = scn_arena_copy(&m->arena, change, sizeof *change);
        item->kind = adds ? SCN_ADD : SCN_REMOVE;
        item->path = scn_path_join(&m->arena, change->path, part.key);
        item->from = adds ? NULL : part.node;
        item->to = adds ? part.node : NULL;
        judge(m, entry, item);
    }
    free(pairs.items);
    return true;
}

// The other side of that: an item is added to a list that went with its last one.
static bool add_with_its_list(scn_merge *m, scn_entry *entry, scn_field field,
                              const scn_change *change) {
    if (change->kind != SCN_ADD || change->path.count < 3 || !change->to ||
        (field.container && !scn_node_is_null(field.container)) ||
        !scn_field_is_identity_of(field, change->to)) {
        return false;
    }
    scn_path path = {change->path.keys, change->path.count - 1};
    scn_field place = scn_writer_read(&m->writer, change->entity, path);
    if (!place.container || place.container->kind != SCN_MAP || scn_is_components(place)) {
        return false;
    }
    judge_with_container(m, entry, change, true);
    return true;
}

static void refuse_invented_key(scn_merge *m, const scn_entry *entry, const scn_change *change) {
    scn_path list = {change->path.keys, change->path.count - 1};
    scn_fail(m->error, SCN_BAD_INPUT,
             "%.*s of entity %.*s is a list, and has no item %.*s; add an item that holds that as "
             "its own name or id, or set the whole list",
             SCN_FMT(scn_path_text(&m->scratch, list)), SCN_FMT(change->entity),
             SCN_FMT(change->path.keys[list.count]));
    scn_merge_fail(m, &entry->change);
}

// Whether the path's last key would end up in the scene as a key, though nothing shows that the
// list's items have one.
static bool invents_a_key(scn_merge *m, scn_field field, const scn_change *change) {
    if (field.node || !change->to || !field.container || field.container->kind != SCN_LIST ||
        change->among || change->revives || change->path.count < 2) {
        return false;
    }
    scn_path above = {change->path.keys, change->path.count - 1};
    scn_field list = scn_writer_read(&m->writer, change->entity, above);
    const scn_node *item = scn_item_for(field, change->to, &m->scratch);
    if (!item) {
        // Taking it would put a map in place of the list.
        return m->options->take && (scn_is_integer(field.key) || has_parts(list.node));
    }
    return item != change->to && !scn_may_wrap(list, item);
}

// Someone has put a value with no parts where the map or list was. Taking the change replaces that.
static bool has_lost_its_place(scn_merge *m, scn_entry *entry, scn_field field,
                               const scn_change *change) {
    scn_splice splice;
    if (field.node || !field.container || !change->to || change->path.count < 2 ||
        scn_field_splice(field, change->to, &m->scratch, &splice)) {
        return false;
    }
    if (m->options->take) {
        judge_with_container(m, entry, change, scn_field_is_identity_of(field, change->to));
    } else {
        scn_merge_hold(m, SCN_CONFLICT_CHANGED, change);
    }
    return true;
}

static scn_str kind_at(scn_path path) {
    scn_str kind = path.keys[path.count - 1];
    scn_split_repeat(kind, &kind);
    return kind;
}

// Removing the first of two components of a kind is spelled as setting it to the second, and
// removing that. If the first half waits, so must this one, or the wrong component would go.
static bool waits_with_its_kind(scn_merge *m, const scn_change *change) {
    if (change->to ||
        scn_str_equal(kind_at(change->path), change->path.keys[change->path.count - 1])) {
        return false;
    }
    scn_path list = {change->path.keys, change->path.count - 1};
    for (size_t i = m->holds.count;
         i-- && scn_str_equal(m->holds.items[i].entity, change->entity);) {
        scn_hold held = m->holds.items[i];
        if (held.place.count == change->path.count && scn_path_within(held.place, list) &&
            held.change.kind == SCN_SET &&
            scn_str_equal(kind_at(held.place), kind_at(change->path))) {
            scn_merge_hold(m, held.kind, change)->place = held.place;
            return true;
        }
    }
    return false;
}

static void hold_gone(scn_merge *m, scn_field field, const scn_change *change) {
    scn_hold *hold = hold_unless_drift(m, SCN_CONFLICT_GONE, field, change);
    if (hold) {
        hold->place = scn_merge_missing_part(m, change->entity, change->path);
    }
}

static void judge_patch(scn_merge *m, scn_entry *entry, scn_field field, const scn_change *patch) {
    scn_change whole;
    if (is_gone(m, field, patch)) {
        hold_gone(m, field, patch);
    } else if (scn_merge_widen(m, field, patch, &whole)) {
        judge(m, entry, &whole);
    } else {
        scn_merge_hold(m, SCN_CONFLICT_CHANGED, patch);
    }
}

// The field holds neither what the change's author saw, nor just what they made of it.
static void judge_contested(scn_merge *m, scn_entry *entry, scn_field field,
                            const scn_change *change, scn_likeness likeness) {
    bool take = m->options->take;
    if (!take && (likeness != SCN_DIFFERENT || judge_part_by_part(m, entry, field, change))) {
        return;
    }
    bool clashed;
    const scn_node *merged = scn_merge_inside(m, field, change, &clashed);
    if (merged || take) {
        carry_out(m, entry, field, change, merged, clashed);
    } else {
        hold_unless_drift(m, change->to ? SCN_CONFLICT_CHANGED : SCN_CONFLICT_EDITED, field,
                          change);
    }
}

static bool is_derived(scn_merge *m, scn_field field, const scn_change *change) {
    const scn_node *value = change->to ? change->to : field.node;
    scn_relation relation = scn_str_is(change->entity, SCN_SETTINGS_ID)
                                ? scn_settings_relation_of(m->schema, change->path)
                                : scn_relation_of(m->schema, change->path, value);
    // With its entity, a list of children is gone, and so is the value that would tell what it is.
    if (change->kind == SCN_PATCH && !field.node &&
        scn_path_equal(change->path, m->schema->hierarchy.children)) {
        relation = SCN_RELATION_CHILDREN;
    }
    if (relation <= SCN_RELATION_PARENT ||
        (change->kind == SCN_PATCH && relation != SCN_RELATION_CHILDREN)) {
        return false;
    }
    scn_merge_note_derived(m, change, relation);
    return true;
}

static void judge(scn_merge *m, scn_entry *entry, const scn_change *change) {
    scn_field field = scn_writer_read(&m->writer, change->entity, change->path);
    bool widened = change->patch && change->kind == SCN_SET;
    if (!widened && is_derived(m, field, change)) {
        return;
    }
    if (field.ambiguous) {
        scn_merge_hold(m, SCN_CONFLICT_CHANGED, change);
        return;
    }
    if (change->kind == SCN_PATCH) {
        judge_patch(m, entry, field, change);
        return;
    }
    if (invents_a_key(m, field, change)) {
        refuse_invented_key(m, entry, change);
        return;
    }
    scn_likeness likeness = scn_field_compare(field, field.node, change->to);
    entry->found_removed = !field.node && !change->to && field.container;
    if (likeness == SCN_SAME || (change->revives && field.node) ||
        add_with_its_list(m, entry, field, change) || has_lost_its_place(m, entry, field, change)) {
        return;
    }
    if (is_gone(m, field, change)) {
        hold_gone(m, field, change);
    } else if (scn_merge_is_locked(m, change->entity)) {
        hold_unless_drift(m, SCN_CONFLICT_LOCKED, field, change);
    } else if (entry->replaces && !field.node) {
        scn_merge_hold_twin(m, change, entry->replaces);
    } else if (!expected(field, change)) {
        judge_contested(m, entry, field, change, likeness);
    } else if (!waits_with_its_kind(m, change)) {
        carry_out(m, entry, field, change, NULL, false);
    }
}

void scn_merge_edits(scn_merge *m) {
    for (size_t i = 0; !m->failed && i < m->entries.count; i++) {
        scn_entry *entry = &m->entries.items[i];
        if (!entry->change.path.count || entry->change.kind == SCN_ORDER || entry->held_with_id) {
            continue;
        }
        scn_arena_reset(&m->scratch);
        size_t first = m->holds.count;
        judge(m, entry, &entry->change);
        for (size_t h = first; h < m->holds.count; h++) {
            m->holds.items[h].entry = entry;
            m->holds.items[h].place = entry->waits ? entry->waits_at : m->holds.items[h].place;
        }
        scn_merge_witness(m, entry);
    }
}
