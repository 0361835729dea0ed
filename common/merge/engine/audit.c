// Apply's check on itself: each incoming change is in the scene, is in a conflict, or follows from
// changes that are. It goes by what the scene and the held changes say, and never by what the other
// phases decided. A change that fails is held, so that a fault in the engine costs a conflict and
// not an edit.
#include "common/merge/engine/merge.h"
#include "common/merge/engine/places.h"
#include "common/merge/engine/traces.h"
#include "common/merge/value/keys.h"
#include "common/merge/value/patch.h"

typedef struct audit {
    scn_merge *m;
    scn_table held; // the entities of held changes, and each with its path
    bool has_deleted;
} audit;

static scn_str place_key(scn_arena *arena, scn_str id, scn_path path) {
    return scn_str_format(arena, "%zu:%.*s %.*s", id.len, SCN_FMT(id),
                          SCN_FMT(scn_path_text(arena, path)));
}

static bool is_held(audit *a, scn_str id, scn_path path) {
    for (size_t count = 0; a->held.count && count <= path.count; count++) {
        if (scn_table_get(&a->held, place_key(&a->m->scratch, id, (scn_path){path.keys, count}))) {
            return true;
        }
    }
    return false;
}

static bool is_child(scn_merge *m, scn_str id, scn_str parent) {
    return scn_str_equal(scn_merge_parent_of(m, scn_scene_find(m->scene, id)), parent);
}

// A child that the author listed may be missing only if its own parent says otherwise, and one that
// they took out may be listed only if it is a child still.
static bool children_follow(audit *a, const scn_change *change, const scn_node *list) {
    scn_merge *m = a->m;
    scn_nodes items[2] = {0};
    if (change->patch) {
        scn_patch_items(change->patch, &items[0], &items[1]);
    }
    scn_strs ids[3] = {0};
    scn_table sets[3] = {0};
    const scn_node *wholes[] = {change->from, change->to, list};
    for (size_t v = 0; v < 3; v++) {
        scn_node parts =
            v < 2 ? scn_node_collection(SCN_LIST, items[v].items, items[v].count) : (scn_node){0};
        scn_children_listed(wholes[v] ? wholes[v] : &parts, &ids[v]);
        for (size_t i = 0; i < ids[v].count; i++) {
            scn_table_put(&sets[v], ids[v].items[i], a);
        }
    }
    bool has_parents = m->schema->hierarchy.parent.count;
    bool follow = scn_shows_order(&ids[2], &ids[0], &ids[1]);
    for (size_t added = 0; added < 2; added++) {
        for (size_t i = 0; follow && i < ids[added].count; i++) {
            scn_str id = ids[added].items[i];
            if (scn_table_get(&sets[!added], id) ||
                (scn_table_get(&sets[2], id) != NULL) == added) {
                continue;
            }
            follow = scn_scene_find(m->scene, id)
                         ? has_parents && is_child(m, id, change->entity) != added
                         : !added || has_parents || a->has_deleted;
        }
    }
    for (size_t v = 0; v < 3; v++) {
        free(ids[v].items);
        scn_table_free(&sets[v]);
    }
    free(items[0].items);
    free(items[1].items);
    return follow;
}

static bool count_follows(scn_merge *m, scn_str id, const scn_node *count) {
    const scn_node *root = scn_writer_read(&m->writer, id, (scn_path){0}).node;
    const scn_node *list =
        scn_relations_of(m->schema, root, &m->scratch).nodes[SCN_RELATION_CHILDREN];
    scn_strs children = {0};
    if (list) {
        scn_children_listed(list, &children);
    } else {
        scn_links_children(scn_scene_links(m->scene), id, &m->scratch, &children);
    }
    free(children.items);
    return scn_str_equal(scn_node_text(count), scn_str_format(&m->scratch, "%zu", children.count));
}

static scn_relation relation_at(const scn_merge *m, const scn_change *change, const scn_node *now) {
    if (scn_str_is(change->entity, SCN_SETTINGS_ID)) {
        return scn_settings_relation_of(m->schema, change->path);
    }
    if (change->patch && scn_path_equal(change->path, m->schema->hierarchy.children)) {
        return SCN_RELATION_CHILDREN;
    }
    return scn_relation_of(m->schema, change->path,
                           change->to     ? change->to
                           : change->from ? change->from
                                          : now);
}

static bool follows_from_parents(audit *a, const scn_change *change, scn_field now,
                                 scn_relation relation) {
    if (!now.container) {
        return true;
    }
    if (relation == SCN_RELATION_CHILDREN) {
        return children_follow(a, change, now.node);
    }
    if (relation == SCN_RELATION_COUNT) {
        return count_follows(a->m, change->entity, now.node);
    }
    return scn_names_nobody(a->m->scene, now.node) || scn_scene_find(a->m->scene, now.node->text);
}

static bool is_accounted(audit *a, const scn_change *change, scn_field now);

// The parts of `seen`, by the keys that they have beside those of `now`. False if it has none.
static bool index_parts(scn_field now, const scn_node *seen, scn_arena *arena, scn_table *parts) {
    scn_field_pairs pairs = {0};
    bool divisible = scn_field_pair_up(now, seen, arena, &pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs.items[i].after.node) {
            scn_table_put(parts, pairs.items[i].after.key, (void *)pairs.items[i].after.node);
        }
    }
    free(pairs.items);
    return divisible;
}

// Each part that the author gave a value, or took out.
static bool are_parts_accounted(audit *a, const scn_change *change, scn_field now) {
    scn_arena *arena = &a->m->scratch;
    bool removes = !change->to || scn_node_is_null(change->to);
    scn_field_pairs pairs = {0};
    bool accounted = scn_field_pair_up(now, removes ? change->from : change->to, arena, &pairs);
    scn_table seen = {0};
    bool indexed = accounted && index_parts(now, change->from, arena, &seen);
    for (size_t i = 0; accounted && i < pairs.count; i++) {
        const scn_field_pair *pair = &pairs.items[i];
        scn_str key = pair->before.key;
        scn_change part = {SCN_SET, change->entity, scn_path_join(arena, change->path, key),
                           .to = removes ? NULL : pair->after.node};
        part.from = indexed ? scn_table_get(&seen, key)
                            : scn_field_child(scn_field_holding(now, change->from), key).node;
        accounted = (!part.from && !part.to) || is_accounted(a, &part, pair->before);
    }
    scn_table_free(&seen);
    free(pairs.items);
    return accounted;
}

static bool are_items_accounted(audit *a, const scn_change *change, scn_field now) {
    bool has_items = now.node && (now.node->kind == SCN_LIST || change->patch ||
                                  scn_str_contains(scn_node_text(change->from), SCN_STR("\n")));
    if (!has_items || (!change->patch && !change->to)) {
        return false;
    }
    scn_field before = scn_field_find(scn_merge_root_before(a->m, change->entity), change->path);
    return scn_shows_items(now, before.node, change);
}

static bool is_plainly_there(const scn_change *change, scn_field now) {
    if (change->patch) {
        return false;
    }
    return (now.node && change->to && scn_identical(now.node, change->to)) ||
           scn_field_compare(now, now.node, change->to) != SCN_DIFFERENT;
}

static bool is_accounted(audit *a, const scn_change *change, scn_field now) {
    bool drifts = change->from && scn_field_compare(now, change->from, change->to) != SCN_DIFFERENT;
    if (drifts || is_plainly_there(change, now) || is_held(a, change->entity, change->path)) {
        return true;
    }
    scn_relation relation = relation_at(a->m, change, now.node);
    if (relation > SCN_RELATION_PARENT) {
        return follows_from_parents(a, change, now, relation);
    }
    return (!change->patch && are_parts_accounted(a, change, now)) ||
           are_items_accounted(a, change, now);
}

static bool is_order_there(scn_merge *m, const scn_change *change, scn_field list) {
    scn_strs keys[3] = {0};
    scn_keys_in(change->from, &keys[0]);
    scn_keys_in(change->to, &keys[1]);
    for (size_t i = change->from ? 0 : keys[1].count; i--;) {
        SCN_PUSH(keys[0], keys[1].items[i]);
    }
    bool of_entities = scn_orders_entities(m->scene, change);
    size_t cursor = 0;
    for (const scn_entity *entity; of_entities && (entity = scn_scene_next(m->scene, &cursor));) {
        SCN_PUSH(keys[2], scn_entity_id(entity));
    }
    bool has_order = of_entities || scn_list_keys(list, &m->scratch, &keys[2]);
    bool there = has_order ? scn_shows_order(&keys[2], &keys[0], &keys[1])
                           : list.container && (!list.node || list.node->count < 2);
    for (size_t i = 0; i < SCN_COUNT(keys); i++) {
        free(keys[i].items);
    }
    return there;
}

static bool is_there(audit *a, const scn_change *change) {
    scn_merge *m = a->m;
    if (change->kind == SCN_DELETE) {
        return !scn_scene_find(m->scene, change->entity) ||
               is_held(a, change->entity, change->path);
    }
    scn_field now = scn_writer_read(&m->writer, change->entity, change->path);
    if (change->kind == SCN_ORDER) {
        return is_held(a, change->entity, change->path) || is_order_there(m, change, now);
    }
    return change->revives || is_accounted(a, change, now);
}

// The entity is still parsed then, so that in all most changes cost one comparison.
void scn_merge_witness(scn_merge *m, scn_entry *entry) {
    const scn_change *change = &entry->change;
    scn_field now = scn_writer_read(&m->writer, change->entity, change->path);
    bool is_derived = change->path.count && change->kind != SCN_ORDER &&
                      relation_at(m, change, now.node) > SCN_RELATION_PARENT;
    entry->witnessed = !m->failed && !is_derived && is_there(&(audit){.m = m}, change);
    entry->witness = scn_scene_find(m->scene, change->entity);
}

// Whether a later change of the same diff may have undone this one: one to the same place, a delete
// that clears references, or a taken change that makes others give way.
static bool may_be_overruled(const audit *a, scn_entry *entry) {
    scn_merge_entries_of(a->m, entry->change.entity);
    for (const scn_entry *later = entry->next; later; later = later->next) {
        if (scn_path_within(later->change.path, entry->change.path) ||
            scn_path_within(entry->change.path, later->change.path)) {
            return true;
        }
    }
    return a->has_deleted || a->m->options->take;
}

static bool passes(audit *a, scn_entry *entry) {
    const scn_change *change = &entry->change;
    if (entry->witnessed && entry->witness == scn_scene_find(a->m->scene, change->entity)) {
        return true;
    }
    scn_arena_reset(&a->m->scratch);
    return is_there(a, change) || (entry->witnessed && may_be_overruled(a, entry));
}

void scn_merge_audit(scn_merge *m) {
    audit a = {.m = m};
    for (size_t i = 0; i < m->holds.count; i++) {
        const scn_hold *hold = &m->holds.items[i];
        if (hold->role != SCN_HOLD_RESTORING) {
            scn_table_put(&a.held, place_key(&m->arena, hold->change.entity, hold->change.path), m);
        }
    }
    for (size_t i = 0; !a.has_deleted && i < m->touched.count; i++) {
        a.has_deleted = !scn_scene_find(m->scene, m->touched.items[i].key);
    }
    for (size_t i = 0; !m->failed && i < m->entries.count; i++) {
        if (!passes(&a, &m->entries.items[i])) {
            scn_merge_hold(m, SCN_CONFLICT_UNACCOUNTED, &m->entries.items[i].change);
        }
    }
    scn_table_free(&a.held);
}
