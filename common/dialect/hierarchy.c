#include "common/dialect/hierarchy.h"

#include "common/base/number.h"

static const scn_node *listed_id(const scn_node *item) {
    const scn_node *id = item->kind == SCN_MAP && item->count == 1 ? &item->items[0] : item;
    return id->kind == SCN_SCALAR ? id : NULL;
}

bool scn_lists_ids(const scn_node *value) {
    if (value->kind == SCN_SCALAR) {
        return scn_node_is_null(value);
    }
    for (size_t i = 0; i < value->count; i++) {
        if (!listed_id(&value->items[i]) ||
            (value->kind == SCN_MAP && !scn_is_integer(value->items[i].key))) {
            return false;
        }
    }
    return true;
}

static bool matches(scn_path path, scn_path pattern) {
    for (size_t i = 0; path.count == pattern.count && i < path.count; i++) {
        if (!scn_str_equal(path.keys[i], pattern.keys[i]) &&
            !scn_str_is(pattern.keys[i], SCN_ANY_KEY)) {
            return false;
        }
    }
    return path.count == pattern.count;
}

static scn_relation relation_at(const scn_hierarchy *hierarchy, scn_path path) {
    if (matches(path, hierarchy->parent)) {
        return SCN_RELATION_PARENT;
    }
    if (scn_path_equal(path, hierarchy->children)) {
        return hierarchy->form == SCN_CHILDREN_LINKED ? SCN_RELATION_FIRST_CHILD
                                                      : SCN_RELATION_CHILDREN;
    }
    if (scn_path_equal(path, hierarchy->count)) {
        return SCN_RELATION_COUNT;
    }
    if (scn_path_equal(path, hierarchy->next)) {
        return SCN_RELATION_NEXT;
    }
    return scn_path_equal(path, hierarchy->previous) ? SCN_RELATION_PREVIOUS : SCN_RELATION_NONE;
}

scn_relation scn_relation_of(const scn_schema *schema, scn_path path, const scn_node *value) {
    scn_relation relation =
        path.count && value ? relation_at(&schema->hierarchy, path) : SCN_RELATION_NONE;
    if (!relation) {
        return relation;
    }
    bool fits =
        relation == SCN_RELATION_CHILDREN ? scn_lists_ids(value) : value->kind == SCN_SCALAR;
    return fits ? relation : SCN_RELATION_NONE;
}

scn_relation scn_settings_relation_of(const scn_schema *schema, scn_path path) {
    return schema->first_root.len && path.count == 1 &&
                   scn_str_equal(path.keys[0], schema->first_root)
               ? SCN_RELATION_FIRST_CHILD
               : SCN_RELATION_NONE;
}

// The first value that `path` leads to. An SCN_ANY_KEY in it becomes the key that led there.
static const scn_node *follow(scn_field field, scn_path *path, scn_arena *arena) {
    size_t at = 0;
    for (; at < path->count && !scn_str_is(path->keys[at], SCN_ANY_KEY); at++) {
        field = scn_field_child(field, path->keys[at]);
    }
    if (at == path->count) {
        return field.node;
    }
    scn_path rest = {path->keys + at + 1, path->count - at - 1};
    const scn_node *found = NULL;
    scn_fields parts = {0};
    scn_field_parts(field, arena, &parts);
    for (size_t i = 0; !found && i < parts.count; i++) {
        found = scn_field_find(parts.items[i], rest).node;
        if (found) {
            scn_str *keys = scn_arena_copy(arena, path->keys, path->count * sizeof *keys);
            keys[at] = parts.items[i].key;
            path->keys = keys;
        }
    }
    free(parts.items);
    return found;
}

scn_relations scn_relations_of(const scn_schema *schema, const scn_node *root, scn_arena *arena) {
    const scn_hierarchy *hierarchy = &schema->hierarchy;
    scn_path paths[] = {hierarchy->parent, hierarchy->children, hierarchy->count, hierarchy->next,
                        hierarchy->previous};
    scn_relations relations = {0};
    for (size_t i = 0; i < SCN_COUNT(paths); i++) {
        if (!paths[i].count) {
            continue;
        }
        scn_relation relation = relation_at(hierarchy, paths[i]);
        const scn_node *value =
            follow(scn_field_root(schema, (scn_str){0}, root), &paths[i], arena);
        relations.paths[relation] = paths[i];
        relations.nodes[relation] = scn_relation_of(schema, paths[i], value) ? value : NULL;
    }
    return relations;
}

bool scn_spells_nobody(const scn_node *value) {
    static const char *const sentinels[] = {"-1",   "69420", "4294967295", "18446744073709551615",
                                            "None", "none",  NULL};
    for (size_t i = 0; i < value->text.len; i++) {
        if (value->text.ptr[i] != '0' && value->text.ptr[i] != '-') {
            return scn_node_is_null(value) || scn_str_among(value->text, sentinels);
        }
    }
    return true;
}

void scn_children_listed(const scn_node *list, scn_strs *ids) {
    for (size_t i = 0; list && i < list->count; i++) {
        const scn_node *id = listed_id(&list->items[i]);
        if (id) {
            SCN_PUSH(*ids, id->text);
        }
    }
}

scn_hierarchy scn_children_spelling(const scn_node *list) {
    if (list && list->kind == SCN_MAP) {
        return (scn_hierarchy){.form = SCN_CHILDREN_INDEXED};
    }
    if (!list || !list->count) {
        return (scn_hierarchy){0};
    }
    const scn_node *first = &list->items[0];
    return first->kind == SCN_MAP && first->count
               ? (scn_hierarchy){.form = SCN_CHILDREN_HANDLES, .handle_key = first->items[0].key}
               : (scn_hierarchy){.form = SCN_CHILDREN_IDS};
}

scn_node scn_id_node(scn_str id) {
    return id.len ? scn_node_plain(id) : scn_node_string(id);
}

scn_node scn_children_node(const scn_hierarchy *spelling, const scn_strs *ids, scn_arena *arena) {
    size_t count = ids->count;
    scn_node *nodes = scn_arena_alloc(arena, 2 * count * sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = scn_node_plain(ids->items[i]);
        if (spelling->form == SCN_CHILDREN_INDEXED) {
            nodes[i].key = scn_str_format(arena, "%zu", i);
        }
        if (spelling->form != SCN_CHILDREN_HANDLES) {
            continue;
        }
        nodes[count + i] = nodes[i];
        nodes[count + i].key = spelling->handle_key.len ? spelling->handle_key : SCN_STR("Handle");
        nodes[i] = scn_node_collection(SCN_MAP, &nodes[count + i], 1);
    }
    return scn_node_collection(spelling->form == SCN_CHILDREN_INDEXED ? SCN_MAP : SCN_LIST, nodes,
                               count);
}
