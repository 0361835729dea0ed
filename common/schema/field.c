// How paths find fields, and which values have parts.
#include "common/schema/field.h"

#include "common/base/number.h"
#include "common/schema/items.h"

scn_field scn_field_root(const scn_schema *schema, scn_str id, const scn_node *root) {
    scn_field field = {.schema = schema, .node = root};
    if (scn_str_is(id, SCN_SETTINGS_ID)) {
        field.type = &schema->settings;
    } else if (schema->components_path.count) {
        field.on_the_way = true;
    } else {
        field.type = &schema->components;
    }
    return field;
}

static const scn_type *type_of_part(scn_field parent, scn_str key, const scn_node *node) {
    if (!parent.type) {
        return NULL;
    }
    if (parent.type->kind == SCN_TYPE_LIST) {
        return parent.type->item;
    }
    const scn_type *type = scn_type_field(parent.type, key);
    bool listed = parent.node && parent.node->kind == SCN_LIST;
    for (const char *const *kind = parent.schema->keys.of[SCN_KEYS_KIND]; listed && !type && *kind;
         kind++) {
        type = scn_type_field(parent.type, scn_node_text(scn_node_child(node, *kind)));
    }
    return scn_type_resolve(parent.schema, type, parent.node);
}

static scn_field part_of(scn_field parent, scn_str key, const scn_node *node) {
    scn_field part = {parent.schema, node, type_of_part(parent, key, node),
                      parent.node,   key,  .depth = parent.depth + 1};
    scn_path way = parent.schema->components_path;
    if (parent.on_the_way && scn_str_equal(key, way.keys[parent.depth])) {
        part.on_the_way = part.depth < way.count;
        part.type = part.on_the_way ? NULL : &parent.schema->components;
    }
    return part;
}

uint64_t scn_split_repeat(scn_str key, scn_str *base) {
    size_t at = key.len;
    while (at && key.ptr[at - 1] >= '0' && key.ptr[at - 1] <= '9') {
        at--;
    }
    uint64_t number = 0;
    if (!at || key.ptr[at - 1] != '#' || !scn_parse_u64(scn_str_slice(key, at, key.len), &number) ||
        number < 2) {
        return 0;
    }
    *base = scn_str_slice(key, 0, at - 1);
    return number;
}

static const scn_node *find_entry(const scn_node *map, scn_str key) {
    const scn_node *found = scn_node_get(map, key);
    scn_str base = {0};
    uint64_t wanted = found ? 0 : scn_split_repeat(key, &base);
    for (size_t i = 0; wanted && i < map->count; i++) {
        if (scn_str_equal(map->items[i].key, base) && --wanted == 0) {
            return &map->items[i];
        }
    }
    return found;
}

scn_field scn_field_child(scn_field parent, scn_str key) {
    const scn_node *node = NULL;
    bool ambiguous = parent.ambiguous;
    if (parent.node && parent.node->kind == SCN_MAP) {
        node = find_entry(parent.node, key);
    } else if (parent.node && parent.node->kind == SCN_LIST) {
        node = scn_item_find(parent, key, &ambiguous);
    }
    scn_field part = part_of(parent, key, node);
    part.ambiguous = ambiguous && !node;
    return part;
}

scn_field scn_field_find(scn_field root, scn_path path) {
    for (size_t i = 0; i < path.count; i++) {
        root = scn_field_child(root, path.keys[i]);
    }
    return root;
}

// {x: 1, y: 2} is a vector, and the {0: id, 1: id} of children is a list.
static bool is_one_value(scn_field field) {
    const scn_node *map = field.node;
    if (field.depth == 0 || map->count == 0) {
        return false;
    }
    scn_path children = field.schema->hierarchy.children;
    if (scn_str_is(map->items[0].key, "0")) {
        return scn_str_starts(field.key, "Child") || scn_str_starts(field.key, "child") ||
               (children.count && scn_str_equal(field.key, children.keys[children.count - 1]));
    }
    for (size_t i = 0; i < map->count; i++) {
        const scn_node *entry = &map->items[i];
        if (entry->key.len != 1 || !strchr("xyzwrgba", entry->key.ptr[0] | 0x20) ||
            !scn_is_number(scn_node_text(entry))) {
            return false;
        }
    }
    return map->count >= 2 && map->count <= 4;
}

// The key itself the first time that `repeats` sees it, and then "Key#2" and so on.
static scn_str numbered(scn_table *repeats, scn_str key, size_t uncounted, scn_arena *arena) {
    size_t *seen = scn_table_get(repeats, key);
    if (!seen) {
        seen = scn_arena_copy(arena, &uncounted, sizeof uncounted);
        scn_table_put(repeats, key, seen);
    }
    return ++*seen > 1 ? scn_str_format(arena, "%.*s#%zu", SCN_FMT(key), *seen) : key;
}

static void add_entries(scn_field map, scn_arena *arena, scn_fields *parts) {
    enum {
        FEW = 16
    };
    scn_table repeats = {0};
    for (size_t i = 0; i < map.node->count; i++) {
        const scn_node *entry = &map.node->items[i];
        scn_str key = entry->key;
        if (map.node->count > FEW || scn_node_get(map.node, key) != entry) {
            key = numbered(&repeats, key, map.node->count <= FEW, arena);
        }
        SCN_PUSH(*parts, part_of(map, key, entry));
    }
    scn_table_free(&repeats);
}

// A path cannot tell a key that really is "Key#2" from a second "Key".
static bool mimics_a_repeat(const scn_node *a, const scn_node *b) {
    scn_table bases = {0};
    size_t count = a->count + b->count;
    for (size_t i = 0; i < count; i++) {
        scn_str base = {0};
        if (scn_split_repeat((i < a->count ? a->items[i] : b->items[i - a->count]).key, &base)) {
            scn_table_put(&bases, base, &bases);
        }
    }
    bool found = false;
    for (size_t i = 0; bases.count && !found && i < count; i++) {
        found = scn_table_get(&bases, (i < a->count ? a->items[i] : b->items[i - a->count]).key);
    }
    scn_table_free(&bases);
    return found;
}

// Whether both values have parts, and for lists, the key that they share.
static bool divisible(scn_field a, scn_field b, scn_str *by) {
    if (!a.node || !b.node || a.node->kind != b.node->kind || a.node->kind == SCN_SCALAR ||
        !scn_field_tags_agree(a, a.node, b.node)) {
        return false;
    }
    if (a.node->kind == SCN_MAP) {
        return !is_one_value(a) && !is_one_value(b) &&
               (a.depth == 0 || !mimics_a_repeat(a.node, b.node));
    }
    return scn_items_keyed(a, b, by);
}

static void add_parts(scn_field field, scn_str by, scn_arena *arena, scn_fields *parts) {
    if (field.node->kind == SCN_MAP) {
        add_entries(field, arena, parts);
        return;
    }
    scn_table repeats = {0};
    for (size_t i = 0; i < field.node->count; i++) {
        const scn_node *item = &field.node->items[i];
        const scn_str *identity = scn_item_identity(item, by);
        if (!identity) {
            continue;
        }
        scn_str key =
            scn_items_may_repeat(field, by) ? numbered(&repeats, *identity, 0, arena) : *identity;
        SCN_PUSH(*parts, part_of(field, key, by.len ? item : &item->items[0]));
    }
    scn_table_free(&repeats);
}

bool scn_field_parts(scn_field field, scn_arena *arena, scn_fields *parts) {
    scn_str by = {0};
    if (!divisible(field, field, &by)) {
        return false;
    }
    add_parts(field, by, arena, parts);
    return true;
}

bool scn_field_pair_up(scn_field field, const scn_node *after, scn_arena *arena,
                       scn_field_pairs *pairs) {
    scn_field later = scn_field_holding(field, after);
    scn_str by = {0};
    if (!divisible(field, later, &by)) {
        return false;
    }
    scn_fields old = {0};
    scn_fields new = {0};
    scn_table unpaired = {0};
    add_parts(field, by, arena, &old);
    add_parts(later, by, arena, &new);
    for (size_t i = 0; i < old.count; i++) {
        scn_table_put(&unpaired, old.items[i].key, &old.items[i]);
    }
    for (size_t i = 0; i < new.count; i++) {
        scn_field part = new.items[i];
        const scn_field *before = scn_table_remove(&unpaired, part.key);
        SCN_PUSH(*pairs, (scn_field_pair){before ? *before : part_of(field, part.key, NULL), part});
    }
    // Last first, so that removing "Key#3" and "Key#2" in turn does not renumber them.
    for (size_t i = old.count; i--;) {
        if (scn_table_get(&unpaired, old.items[i].key)) {
            SCN_PUSH(*pairs,
                     (scn_field_pair){old.items[i], part_of(later, old.items[i].key, NULL)});
        }
    }
    scn_table_free(&unpaired);
    free(old.items);
    free(new.items);
    return true;
}

static bool splice_in(scn_field field, const scn_node *value, scn_arena *arena,
                      scn_splice *splice) {
    const scn_node *container = field.container;
    *splice = (scn_splice){SCN_SPLICE_APPEND, container, 0, field.key, .value = value};
    if (container->kind == SCN_MAP) {
        scn_str base = {0};
        if (scn_split_repeat(field.key, &base) && scn_node_get(container, base)) {
            splice->key = base;
        }
        return true;
    }
    splice->value = container->kind == SCN_LIST ? scn_item_for(field, value, arena) : NULL;
    return splice->value != NULL;
}

bool scn_field_splice(scn_field field, const scn_node *value, scn_arena *arena,
                      scn_splice *splice) {
    const scn_node *container = field.container;
    if (!container || !field.node) {
        return container && value && splice_in(field, value, arena, splice);
    }
    scn_splice_kind kind = value ? SCN_SPLICE_REPLACE : SCN_SPLICE_REMOVE;
    for (size_t i = 0; i < container->count; i++) {
        const scn_node *item = &container->items[i];
        if (item != field.node && (container->kind != SCN_LIST || item->items != field.node)) {
            continue;
        }
        bool inside_item = item != field.node && value;
        *splice = (scn_splice){kind, inside_item ? item : container, inside_item ? 0 : i, field.key,
                               .value = value};
        return true;
    }
    return false;
}
