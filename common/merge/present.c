#include "common/merge/present.h"

#include "common/merge/value/excerpt.h"
#include "common/merge/value/keys.h"

static const scn_node *fields_again(const scn_node *map, scn_field root, scn_arena *arena) {
    scn_node *again = scn_node_copy(arena, map);
    for (size_t i = 0; i < map->count; i++) {
        scn_path path = {0};
        scn_path_parse(arena, map->items[i].key, &path, NULL);
        const scn_node *now = path.count ? scn_field_find(root, path).node : NULL;
        scn_node *entry = (scn_node *)&again->items[i];
        *entry = now ? *now : scn_node_plain(SCN_STR("~"));
        entry->key = map->items[i].key;
    }
    return again;
}

// NULL unless the list is keyed.
static const scn_node *keys_again(const scn_node *named, scn_field list, scn_arena *arena) {
    scn_table wanted = {0};
    for (size_t i = 0; i < named->count; i++) {
        scn_table_put(&wanted, named->items[i].text, &wanted);
    }
    scn_strs keys = {0};
    bool keyed = scn_list_keys(list, arena, &keys) && keys.count;
    size_t count = 0;
    for (size_t i = 0; i < keys.count; i++) {
        if (scn_table_get(&wanted, keys.items[i])) {
            keys.items[count++] = keys.items[i];
        }
    }
    const scn_node *again = keyed && count ? scn_keys_node(keys.items, count, arena) : NULL;
    free(keys.items);
    scn_table_free(&wanted);
    return again;
}

static bool lists_keys(const scn_node *node) {
    return node && node->kind == SCN_LIST && node->count && node->items->kind == SCN_SCALAR;
}

scn_str scn_conflict_present(const scn_conflict *conflict, scn_field root, scn_arena *arena) {
    scn_path path = {0};
    if (conflict->path.len > 0 && !scn_path_parse(arena, conflict->path, &path, NULL)) {
        return conflict->current;
    }
    scn_field field = scn_field_find(root, path);
    const scn_node *met = scn_yaml_parse(arena, conflict->current, "", NULL);
    const scn_node *again = NULL;
    if (met && scn_is_excerpt(conflict->current)) {
        // Places in a list of keys or of siblings say nothing about the field at the path.
        bool of_keys = lists_keys(met->items) && field.node && !lists_keys(field.node) &&
                       field.node->count && field.node->items->kind == SCN_MAP;
        again = of_keys ? met : scn_excerpt_again(met, field.node, arena);
    } else if (met && met->kind == SCN_MAP && conflict->kind == SCN_CONFLICT_COUPLED) {
        again = fields_again(met, root, arena);
    } else if (lists_keys(met)) {
        bool is_link = scn_path_equal(path, root.schema->hierarchy.children) &&
                       root.schema->hierarchy.form == SCN_CHILDREN_LINKED;
        bool of_entities =
            scn_str_is(conflict->entity, SCN_SETTINGS_ID) && field.node && !field.node->count;
        again = is_link || of_entities ? met : keys_again(met, field, arena);
    }
    return scn_conflict_value(arena, again ? again : field.node);
}
