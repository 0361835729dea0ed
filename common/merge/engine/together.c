// Changes that wait together. If one change of a group is held, so are the diff's other changes in
// that group, as one conflict: a map is not made wider while its tiles wait.
#include "common/merge/engine/merge.h"

// A diff's changes to one entity, with that entity as it was before them.
typedef struct subject {
    scn_entry *entries;
    scn_field root;
} subject;

static bool is_edit(const scn_entry *entry) {
    return entry->change.path.count && entry->change.kind != SCN_ORDER && !entry->held_with_id;
}

// Whether the change is more than what the entity had already.
static bool is_effective(const subject *s, const scn_change *change) {
    scn_field field = scn_field_find(s->root, change->path);
    return change->patch || scn_field_compare(field, field.node, change->to) == SCN_DIFFERENT;
}

static bool is_member(const scn_coupling *group, const scn_entry *entry) {
    return is_edit(entry) && scn_coupling_member(group, entry->change.path) < group->count;
}

// A conflict over one script field keeps no other waiting, unless the class is in question too.
static bool binds(const subject *s, const scn_coupling *group) {
    for (const scn_entry *entry = s->entries; entry; entry = entry->next) {
        if (is_member(group, entry) && (entry->stale || group->kind == SCN_COUPLING_DECLARED ||
                                        (scn_coupling_member(group, entry->change.path) > 0 &&
                                         is_effective(s, &entry->change)))) {
            return true;
        }
    }
    return false;
}

static bool make_wait(scn_entry *entry, const scn_hold *hold) {
    bool marked = !entry->waits;
    entry->waits_at = entry->waits ? entry->waits_at : hold->place;
    entry->waits = true;
    return marked;
}

static bool is_reparent(const scn_merge *m, const scn_entry *entry) {
    const scn_change *change = &entry->change;
    return is_edit(entry) &&
           scn_relation_of(m->schema, change->path, change->to ? change->to : change->from) ==
               SCN_RELATION_PARENT;
}

static bool is_placing(const scn_merge *m, const scn_entry *entry) {
    return is_reparent(m, entry) || (is_edit(entry) && scn_is_local_transform(entry->change.path));
}

// Under another parent, the same local transform is another place in the world.
static bool wait_with_parent(const scn_merge *m, const subject *s, const scn_hold *hold) {
    bool reparents = false;
    size_t members = 0;
    for (const scn_entry *entry = s->entries; entry; entry = entry->next) {
        reparents = reparents || (is_reparent(m, entry) && is_effective(s, &entry->change));
        members += is_placing(m, entry);
    }
    bool marked = false;
    for (scn_entry *entry = s->entries; reparents && members > 1 && entry; entry = entry->next) {
        marked = (is_placing(m, entry) && make_wait(entry, hold)) || marked;
    }
    return marked;
}

static bool wait_with(scn_merge *m, const subject *s, const scn_hold *hold) {
    bool marked = is_placing(m, hold->entry) && wait_with_parent(m, s, hold);
    scn_couplings groups = {0};
    scn_couplings_at(s->root, hold->entry->change.path, &m->scratch, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const scn_coupling *group = &groups.items[i];
        bool bound = binds(s, group);
        for (scn_entry *entry = s->entries; bound && entry; entry = entry->next) {
            marked = (is_member(group, entry) && make_wait(entry, hold)) || marked;
        }
    }
    free(groups.items);
    return marked;
}

// Holds of one entity mostly stand together, so it is parsed once for them.
static bool open_subject(scn_merge *m, scn_str id, subject *s) {
    if (!s->entries || !scn_str_equal(s->entries->change.entity, id)) {
        scn_arena_reset(&m->scratch);
        *s = (subject){scn_merge_entries_of(m, id), scn_merge_root_before(m, id)};
    }
    return s->root.node;
}

bool scn_merge_together(scn_merge *m) {
    bool marked = false;
    subject s = {0};
    for (size_t i = 0; i < m->holds.count; i++) {
        const scn_hold *hold = &m->holds.items[i];
        if (hold->entry && open_subject(m, hold->entry->change.entity, &s) && s.entries->next) {
            marked = wait_with(m, &s, hold) || marked;
        }
    }
    return marked;
}

// Engines leave an empty list out, and a Given spells nothing as null.
static const scn_node *or_nothing(const scn_node *value) {
    bool empty = !value || scn_node_is_null(value) || (value->kind == SCN_LIST && !value->count);
    return empty ? NULL : value;
}

static const scn_change *change_at(const subject *s, scn_path path) {
    for (const scn_entry *entry = s->entries; entry; entry = entry->next) {
        if (is_edit(entry) && scn_path_equal(entry->change.path, path)) {
            return &entry->change;
        }
    }
    return NULL;
}

// One field of a change's Given.
typedef struct given {
    scn_path path;
    const scn_node *seen;
    scn_field now;
    const scn_change *changed_by; // the same diff
    bool differs;
} given;

static given given_of(scn_merge *m, const subject *s, const scn_node *entry) {
    given g = {.seen = entry};
    scn_path_parse(&m->arena, entry->key, &g.path, NULL);
    g.now = scn_field_find(s->root, g.path);
    g.changed_by = change_at(s, g.path);
    g.differs =
        scn_field_compare(g.now, or_nothing(g.now.node), or_nothing(entry)) == SCN_DIFFERENT;
    return g;
}

// How the list that a change lies in is coupled to its sizes, if it is.
static scn_coupling sizes_around(scn_merge *m, const subject *s, scn_path path) {
    scn_couplings groups = {0};
    scn_coupling sizes = {0};
    scn_couplings_at(s->root, path, &m->scratch, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        if (scn_coupling_has_sizes(groups.items[i].kind) &&
            scn_coupling_member(&groups.items[i], path) == 0) {
            sizes = groups.items[i];
        }
    }
    free(groups.items);
    return sizes;
}

// Two people who give an entity the same class agree. Two who each add a row and set the same
// height do not. An edit of one row is still good after a colleague has added another.
static bool is_stale(scn_merge *m, const subject *s, const scn_change *change) {
    bool differs = false;
    bool disagrees = false;
    bool resizes = false;
    for (size_t i = 0; i < change->given->count; i++) {
        given g = given_of(m, s, &change->given->items[i]);
        differs = differs || g.differs;
        disagrees = disagrees || (g.differs && !(g.changed_by && !is_effective(s, g.changed_by)));
        resizes = resizes || g.changed_by;
    }
    scn_coupling_kind sizes = differs ? sizes_around(m, s, change->path).kind : SCN_COUPLING_NONE;
    return sizes ? resizes || sizes == SCN_COUPLING_GRID : disagrees;
}

void scn_merge_check_givens(scn_merge *m) {
    subject s = {0};
    for (size_t i = 0; !m->options->take && i < m->entries.count; i++) {
        scn_entry *entry = &m->entries.items[i];
        if (entry->change.given && open_subject(m, entry->change.entity, &s)) {
            entry->stale = is_stale(m, &s, &entry->change);
        }
    }
}

static void hold_restoring(scn_merge *m, const subject *s, scn_hold like, const given *g) {
    const scn_node *seen = scn_node_is_null(g->seen) ? NULL : g->seen;
    scn_change change = {!seen         ? SCN_REMOVE
                         : g->now.node ? SCN_SET
                                       : SCN_ADD,
                         like.change.entity, g->path, .from = scn_node_copy(&m->arena, g->now.node),
                         .to = seen};
    scn_hold *hold = scn_merge_hold(m, SCN_CONFLICT_COUPLED, &change);
    hold->place = like.place;
    hold->role = SCN_HOLD_RESTORING;
    // What the author did within it is to be done again, even where a colleague had done the same.
    for (const scn_entry *entry = s->entries; entry; entry = entry->next) {
        if (is_edit(entry) && scn_path_within(entry->change.path, g->path) &&
            !is_effective(s, &entry->change)) {
            hold = scn_merge_hold(m, SCN_CONFLICT_COUPLED, &entry->change);
            hold->place = like.place;
            hold->role = SCN_HOLD_COMPANION;
        }
    }
}

// The conflict shows the fields that have changed under the author, and taking it puts them back.
// `restored` has the paths that an earlier hold has seen to.
static void restore(scn_merge *m, const subject *s, size_t index, scn_table *restored) {
    scn_hold hold = m->holds.items[index];
    const scn_node *fields = hold.entry->change.given;
    bool in_keyed_sized_list = false;
    scn_coupling sizes = sizes_around(m, s, hold.change.path);
    if (sizes.kind) {
        in_keyed_sized_list = hold.change.path.count > sizes.members[0].count;
    }
    scn_nodes entries[SCN_SIDES] = {0};
    for (size_t i = 0; i < fields->count; i++) {
        given g = given_of(m, s, &fields->items[i]);
        if (!g.differs) {
            continue;
        }
        scn_node now = g.now.node ? *g.now.node : scn_node_plain(SCN_STR("~"));
        now.key = g.seen->key;
        SCN_PUSH(entries[SCN_OURS], now);
        SCN_PUSH(entries[SCN_BASE], *g.seen);
        // A patch cannot put back the rest of the list, to which the old sizes belong.
        if (!g.changed_by && !hold.change.patch && !in_keyed_sized_list &&
            !scn_table_put(restored, g.seen->key, m)) {
            hold_restoring(m, s, hold, &g);
        }
    }
    for (scn_side side = SCN_OURS; side <= SCN_BASE; side++) {
        scn_node map = scn_node_collection(SCN_MAP, entries[side].items, entries[side].count);
        if (map.count && hold.kind == SCN_CONFLICT_COUPLED) {
            m->holds.items[index].shown[side] = scn_conflict_value(&m->arena, &map);
        }
        free(entries[side].items);
    }
}

// Taking items that wait adds them to those of a colleague, so the list's length must count both.
static void recount(scn_merge *m, const subject *s, scn_hold hold, scn_table *restored) {
    scn_coupling sizes = sizes_around(m, s, hold.change.path);
    if (sizes.kind != SCN_COUPLING_SIZE || hold.change.path.count <= sizes.members[0].count) {
        return;
    }
    scn_field list = scn_field_find(s->root, sizes.members[0]);
    size_t length = list.node->count;
    for (const scn_entry *entry = s->entries; entry; entry = entry->next) {
        const scn_change *change = &entry->change;
        if (change->path.count == sizes.members[0].count + 1 &&
            scn_path_within(change->path, sizes.members[0])) {
            length +=
                (size_t)(change->to != NULL) - (scn_field_find(s->root, change->path).node != NULL);
        }
    }
    scn_node number = scn_node_plain(scn_str_format(&m->arena, "%zu", length));
    for (size_t i = 1; i < sizes.count; i++) {
        scn_path path = scn_path_copy(&m->arena, sizes.members[i]);
        if (change_at(s, path) && !scn_table_put(restored, scn_path_text(&m->arena, path), m)) {
            scn_change set = {SCN_SET, hold.change.entity, path,
                              .to = scn_arena_copy(&m->arena, &number, sizeof number)};
            scn_hold *added = scn_merge_hold(m, SCN_CONFLICT_COUPLED, &set);
            added->place = hold.place;
            added->role = SCN_HOLD_COMPANION;
        }
    }
}

void scn_merge_restore_givens(scn_merge *m) {
    subject s = {0};
    scn_table restored = {0};
    for (size_t i = 0, count = m->holds.count; !m->failed && i < count; i++) {
        const scn_entry *entry = m->holds.items[i].entry;
        if (!entry || !entry->stale) {
            continue;
        }
        if (s.entries && !scn_str_equal(s.entries->change.entity, entry->change.entity)) {
            scn_table_free(&restored);
        }
        open_subject(m, entry->change.entity, &s);
        restore(m, &s, i, &restored);
        recount(m, &s, m->holds.items[i], &restored);
    }
    scn_table_free(&restored);
}
