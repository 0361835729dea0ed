#include "common/dialect/name.h"

#include "common/dialect/shape.h"

static const char *const name_keys[] = {"name", "entityname", "actorname", "displayname", NULL};
static const char *const tag_keys[] = {"tag", NULL};

static const scn_node *scalar_among(const scn_node *map, const char *const *keys) {
    for (size_t i = 0; map->kind == SCN_MAP && i < map->count; i++) {
        if (map->items[i].kind == SCN_SCALAR && scn_word_among(map->items[i].key, keys)) {
            return &map->items[i];
        }
    }
    return NULL;
}

static bool is_naming_component(scn_str type) {
    static const char *const words[] = {"tag",   "name", "identi",      "basecomponent", "entity",
                                        "label", "meta", "idcomponent", "actor",         NULL};
    for (const char *const *word = words; *word; word++) {
        if (scn_word_contains(type, *word)) {
            return true;
        }
    }
    return false;
}

// Where a component has both, `Tag` is a category and `Name` the name.
static const scn_node *name_in(const scn_node *component) {
    const scn_node *name = scalar_among(component, name_keys);
    return name ? name : scalar_among(component, tag_keys);
}

// The name in a component, which is a list's item or a map's entry.
static const scn_node *name_in_component(const scn_node *component, bool listed) {
    static const char *const type_keys[] = {"type", "componentname", "component", "class", NULL};
    if (listed && component->kind == SCN_MAP && component->count == 1) {
        return name_in_component(component->items, false);
    }
    scn_str type = listed ? scn_node_text(scalar_among(component, type_keys)) : component->key;
    if (component->kind == SCN_SCALAR) {
        return scn_word_contains(type, "tagcomponent") || scn_word_contains(type, "namecomponent")
                   ? component
                   : NULL;
    }
    return is_naming_component(type) ? name_in(component) : NULL;
}

static const scn_node *name_among(const scn_node *components) {
    for (size_t i = 0; i < components->count; i++) {
        const scn_node *name =
            name_in_component(&components->items[i], components->kind == SCN_LIST);
        if (name) {
            return name;
        }
    }
    return NULL;
}

static const scn_node *guess_name(const scn_node *root, scn_path id_path) {
    const scn_node *holder = id_path.count > 1 ? scn_node_get(root, id_path.keys[0]) : NULL;
    if (!holder || holder->kind != SCN_MAP || (root->count > 1 && !scn_is_label_key(holder->key))) {
        holder = root;
    }
    const scn_node *name = scalar_among(holder, name_keys);
    if (name || (name = name_among(holder)) != NULL) {
        return name;
    }
    for (size_t i = 0; i < holder->count; i++) {
        if (scn_word_contains(holder->items[i].key, "components") &&
            (name = name_among(&holder->items[i])) != NULL) {
            return name;
        }
    }
    // `Entity:` holds the name where the id is beside it.
    scn_str id = scn_id_at(root, id_path);
    for (size_t i = 0; i < root->count; i++) {
        if (root->items[i].kind == SCN_SCALAR && scn_is_label_key(root->items[i].key) &&
            !scn_str_equal(root->items[i].text, id)) {
            return &root->items[i];
        }
    }
    name = scalar_among(holder, tag_keys);
    // Whatever the component that has the id is called, a name beside that is the entity's.
    const scn_node *with_id = id_path.count > 1 ? scn_node_get(root, id_path.keys[0]) : NULL;
    return name || !with_id ? name : name_in(with_id);
}

static bool holds(const scn_node *node, const scn_node *wanted) {
    for (size_t i = 0; node != wanted && i < node->count; i++) {
        if (holds(&node->items[i], wanted)) {
            return true;
        }
    }
    return node == wanted;
}

// The path as merging spells it. In a list that has no keys, it leads only as far as the list.
static scn_path path_to(scn_field field, const scn_node *wanted, scn_arena *arena) {
    scn_path path = {0};
    scn_fields parts = {0};
    for (bool deeper = true; deeper && scn_field_parts(field, arena, &parts); parts.count = 0) {
        deeper = false;
        for (size_t i = 0; i < parts.count && !deeper; i++) {
            deeper = holds(parts.items[i].node, wanted);
            if (deeper) {
                field = parts.items[i];
                path = scn_path_join(arena, path, field.key);
            }
        }
    }
    free(parts.items);
    return path;
}

const scn_node *scn_find_name(const scn_schema *schema, scn_path id_path, const scn_node *root,
                              scn_arena *arena, scn_path *path) {
    scn_field field = scn_field_root(schema, (scn_str){0}, root);
    const scn_node *name =
        schema->name_path.count ? scn_field_find(field, schema->name_path).node : NULL;
    bool guessed = !name && !scn_schema_declared(schema)->name_path.count;
    if (guessed) {
        name = guess_name(root, id_path);
    }
    if (!name || name->kind != SCN_SCALAR) {
        return NULL;
    }
    if (path) {
        *path = guessed ? path_to(field, name, arena) : schema->name_path;
    }
    return name;
}
