#include "common/merge/engine/places.h"

#include "common/merge/value/order.h"
#include "common/schema/items.h"

#include <assert.h>

bool scn_orders_entities(const scn_scene *scene, const scn_change *change) {
    return change->kind == SCN_ORDER && scn_str_is(change->entity, SCN_SETTINGS_ID) &&
           scn_path_equal(change->path, scn_scene_list_path(scene));
}

// From each key to where it stands in the vector.
static scn_table index_keys(const scn_strs *keys) {
    scn_table index = {0};
    for (size_t i = 0; i < keys->count; i++) {
        scn_table_put(&index, keys->items[i], &keys->items[i]);
    }
    return index;
}

// Components of one kind go by their order, so the first of them is always `Kind`.
static void renumber(scn_strs *keys, scn_arena *arena) {
    scn_table seen = {0};
    for (size_t i = 0; i < keys->count; i++) {
        scn_str kind = keys->items[i];
        scn_split_repeat(kind, &kind);
        size_t *count = scn_table_get(&seen, kind);
        if (!count) {
            count = scn_arena_copy(arena, &(size_t){0}, sizeof *count);
            scn_table_put(&seen, kind, count);
        }
        keys->items[i] =
            ++*count > 1 ? scn_str_format(arena, "%.*s#%zu", SCN_FMT(kind), *count) : kind;
    }
    scn_table_free(&seen);
}

scn_reordering scn_reorder(const scn_scene *scene, scn_field list, const scn_change *change,
                           bool force, scn_arena *arena) {
    scn_reordering r = {.keyed = scn_orders_entities(scene, change)};
    size_t cursor = 0;
    for (const scn_entity *entity; r.keyed && (entity = scn_scene_next(scene, &cursor));) {
        SCN_PUSH(r.before, scn_entity_id(entity));
    }
    bool repeats = !r.keyed && scn_list_may_repeat(list);
    r.keyed = r.keyed || scn_list_keys(list, arena, &r.before);
    scn_table present = index_keys(&r.before);
    scn_strs from = {0};
    scn_strs to = {0};
    scn_keys_in(change->from, &from);
    for (size_t i = 0; i < change->to->count; i++) {
        if (scn_table_get(&present, change->to->items[i].text)) {
            SCN_PUSH(to, change->to->items[i].text);
        }
    }
    // The list may have come to go by another key, which leaves the paths to its items as they
    // were.
    if (to.count == 0 && change->to->count) {
        r.keyed = r.keyed && !scn_field_child(list, change->to->items->text).node;
    }
    for (size_t i = 0; i < r.before.count; i++) {
        SCN_PUSH(r.after, r.before.items[i]);
    }
    r.clashed = !scn_order_merge(&r.after, change->from ? &from : &r.before, &to, force);
    assert(r.after.count == r.before.count);
    if (repeats) {
        renumber(&r.after, arena);
    }
    free(from.items);
    free(to.items);
    scn_table_free(&present);
    return r;
}

void scn_reordering_free(scn_reordering *reordering) {
    free(reordering->before.items);
    free(reordering->after.items);
}

// `added` is the item that has no origin.
static void splice_items(scn_field list, const uint32_t *origins, size_t count,
                         const scn_node *added, scn_arena *arena, scn_splice *splice) {
    scn_node *nodes = scn_arena_alloc(arena, (count + 1) * sizeof *nodes);
    nodes[0] = *list.node;
    nodes[0].items = nodes + 1;
    nodes[0].count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        nodes[i + 1] = added && origins[i] == UINT32_MAX ? *added : list.node->items[origins[i]];
    }
    bool spliced = scn_field_splice(list, nodes, arena, splice);
    assert(spliced); // the list is there to be replaced
    (void)spliced;
    splice->origins = origins;
}

void scn_splice_reordering(scn_field list, const scn_reordering *reordering, scn_arena *arena,
                           scn_splice *splice) {
    size_t count = reordering->before.count;
    assert(count == list.node->count);
    scn_table index = index_keys(&reordering->before);
    uint32_t *origins = scn_arena_alloc(arena, count * sizeof *origins);
    for (size_t i = 0; i < count; i++) {
        const scn_str *old = scn_table_get(&index, reordering->after.items[i]);
        origins[i] = (uint32_t)(old - reordering->before.items);
    }
    scn_table_free(&index);
    splice_items(list, origins, count, NULL, arena, splice);
}

void scn_splice_insertion(scn_field list, const scn_node *item, size_t index, scn_arena *arena,
                          scn_splice *splice) {
    size_t count = list.node->count + 1;
    uint32_t *origins = scn_arena_alloc(arena, count * sizeof *origins);
    for (size_t i = 0; i < count; i++) {
        origins[i] = i == index ? UINT32_MAX : (uint32_t)(i - (i > index));
    }
    splice_items(list, origins, count, item, arena, splice);
}

static bool list_has(const void *list, scn_str key) {
    return scn_field_child(*(const scn_field *)list, key).node;
}

// The list's count when it has no such item.
static size_t index_of(scn_field list, scn_str key) {
    const scn_node *part = scn_field_child(list, key).node;
    size_t index = 0;
    while (index < list.node->count && !scn_item_is(&list.node->items[index], part)) {
        index++;
    }
    return index;
}

size_t scn_item_place(scn_field list, scn_str key, const scn_node *among, scn_arena *arena) {
    scn_neighbour place = scn_place_among(among, key, list_has, &list);
    size_t count = list.node->count;
    if (!place.neighbour) {
        return count;
    }
    size_t index = index_of(list, place.neighbour->text) + !place.before;
    // `Kind#2` is so only while it stands after `Kind`.
    scn_str kind;
    uint64_t number = scn_split_repeat(key, &kind);
    if (number > 2) {
        kind = scn_str_format(arena, "%.*s#%llu", SCN_FMT(kind), (unsigned long long)number - 1);
    }
    size_t earlier = number ? index_of(list, kind) : count;
    return earlier < count && earlier >= index ? earlier + 1 : index;
}

static bool scene_has(const void *scene, scn_str id) {
    return !scn_str_is(id, SCN_SETTINGS_ID) && scn_scene_find(scene, id);
}

bool scn_entity_place(const scn_scene *scene, scn_str id, const scn_node *among,
                      const scn_entity **previous) {
    scn_neighbour place = scn_place_among(among, id, scene_has, scene);
    if (place.neighbour) {
        *previous = scn_scene_find(scene, place.neighbour->text);
        *previous = place.before ? scn_scene_beside(scene, *previous, false) : *previous;
    }
    return place.neighbour != NULL;
}

const scn_node *scn_item_among(scn_field list, scn_str key, size_t index, scn_arena *arena) {
    bool is_placed = index + 1 < list.node->count && scn_field_order_matters(list);
    if (!is_placed) {
        return scn_items_need_vouching(list, list.node) ? scn_keys_node(&key, 1, arena) : NULL;
    }
    scn_strs keys = {0};
    const scn_node *among = NULL;
    if (scn_list_keys(list, arena, &keys)) {
        keys.items[index] = key;
        among = scn_among(&keys, index, arena);
    }
    free(keys.items);
    return among;
}

const scn_node *scn_entity_among(const scn_scene *scene, const scn_entity *entity,
                                 scn_arena *arena) {
    if (!scn_scene_beside(scene, entity, true)) {
        return NULL;
    }
    size_t before = 0;
    for (; before < SCN_NEIGHBOURS && scn_scene_beside(scene, entity, false); before++) {
        entity = scn_scene_beside(scene, entity, false);
    }
    scn_str ids[2 * SCN_NEIGHBOURS + 1];
    size_t count = 0;
    for (; entity && count <= before + SCN_NEIGHBOURS;
         entity = scn_scene_beside(scene, entity, true)) {
        ids[count++] = scn_entity_id(entity);
    }
    return scn_keys_node(ids, count, arena);
}
