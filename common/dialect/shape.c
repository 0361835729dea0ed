#include "common/dialect/shape.h"

#include "common/base/number.h"
#include "common/dialect/id_style.h"

// Each in the order of preference.
static const char *const list_keys[] = {"entities", "actors", "gameobjects", NULL};
static const char *const vague_list_keys[] = {"objects", "nodes", NULL};
static const char *const prefab_keys[] = {"prefab", NULL};
static const char *const wrapper_keys[] = {"prefab", "scene", "level", "world", NULL};
static const char *const label_keys[] = {"entity", "actor", "gameobject", NULL};
static const char *const own_id_keys[] = {"entityid", "actorid", NULL};
static const char *const id_keys[] = {"entityid", "actorid", "guid", "uuid", "id", NULL};
static const char *const id_components[] = {"idcomponent", "uuid", "guid", "identi", NULL};
static const char *const naming_components[] = {"tag",  "name",   "label",  "meta", "info",
                                                "base", "header", "entity", NULL};

static bool word_starts(scn_str text, const char *word) {
    for (size_t i = 0; word[i]; i++) {
        if (i == text.len || (text.ptr[i] | 0x20) != (word[i] | 0x20)) {
            return false;
        }
    }
    return true;
}

static bool word_is(scn_str text, const char *word) {
    return word_starts(text, word) && text.len == strlen(word);
}

bool scn_word_among(scn_str text, const char *const *words) {
    for (; *words; words++) {
        if (word_is(text, *words)) {
            return true;
        }
    }
    return false;
}

bool scn_word_contains(scn_str text, const char *word) {
    for (size_t at = 0; at < text.len; at++) {
        if (word_starts(scn_str_slice(text, at, text.len), word)) {
            return true;
        }
    }
    return false;
}

bool scn_word_contains_any(scn_str text, const char *const *words) {
    for (; *words; words++) {
        if (scn_word_contains(text, *words)) {
            return true;
        }
    }
    return false;
}

const scn_node *scn_entry_among(const scn_node *map, const char *const *words) {
    for (; map->kind == SCN_MAP && *words; words++) {
        for (size_t i = 0; i < map->count; i++) {
            if (word_is(map->items[i].key, *words)) {
                return &map->items[i];
            }
        }
    }
    return NULL;
}

bool scn_is_list_key(scn_str key) {
    return scn_word_among(key, list_keys) || scn_word_among(key, prefab_keys);
}

bool scn_is_label_key(scn_str key) {
    return scn_word_among(key, label_keys);
}

bool scn_is_id_key(scn_str key) {
    return scn_is_label_key(key) || scn_word_among(key, id_keys);
}

static const scn_node *opening_entry(const scn_node *map) {
    const scn_node *label = scn_entry_among(map, label_keys);
    return label ? label : scn_entry_among(map, own_id_keys);
}

bool scn_is_entity(const scn_node *map) {
    return opening_entry(map) != NULL;
}

const scn_node *scn_find_undashed(const scn_node *map) {
    const scn_node *first = opening_entry(map);
    for (const scn_node *entry = first; entry && ++entry < map->items + map->count;) {
        if (scn_str_equal(entry->key, first->key)) {
            return entry;
        }
    }
    return NULL;
}

static scn_path path_of(scn_arena *arena, const scn_node *first, const scn_node *second) {
    scn_path path = scn_path_join(arena, (scn_path){0}, first->key);
    return second ? scn_path_join(arena, path, second->key) : path;
}

// An id alone does not tell an entity from an asset.
static bool has_components(const scn_node *node) {
    for (size_t i = 0; node->kind == SCN_MAP && i < node->count; i++) {
        if (scn_word_contains(node->items[i].key, "component") ||
            scn_word_contains(node->items[i].key, "transform")) {
            return true;
        }
    }
    return false;
}

static scn_path find_plain_id(const scn_node *entity, scn_arena *arena);

bool scn_is_plainly_entity(const scn_node *node, scn_arena *arena) {
    return scn_is_entity(node) || (has_components(node) && find_plain_id(node, arena).count);
}

// Under a key that we do not know, a list has to show that it holds entities.
static const scn_node *list_of_entities(const scn_node *map, scn_arena *arena) {
    for (size_t i = 0; map->kind == SCN_MAP && i < map->count; i++) {
        const scn_node *list = &map->items[i];
        for (size_t j = 0; list->kind == SCN_LIST && j < list->count; j++) {
            if (scn_is_plainly_entity(&list->items[j], arena)) {
                return list;
            }
        }
    }
    return NULL;
}

scn_path scn_find_list(const scn_node *root, scn_arena *arena) {
    const scn_node *list = scn_entry_among(root, list_keys);
    if (list) {
        return path_of(arena, list, NULL);
    }
    if (scn_is_entity(root)) {
        return (scn_path){0};
    }
    const scn_node *prefab = scn_entry_among(root, prefab_keys);
    for (size_t i = 0; i < root->count; i++) {
        if ((list = scn_entry_among(&root->items[i], list_keys)) != NULL &&
            (scn_word_among(root->items[i].key, wrapper_keys) ||
             list == list_of_entities(&root->items[i], arena))) {
            return path_of(arena, &root->items[i], list);
        }
    }
    if (prefab && (prefab->kind == SCN_LIST || scn_node_is_null(prefab) || scn_is_entity(prefab))) {
        return path_of(arena, prefab, NULL);
    }
    if ((list = list_of_entities(root, arena)) != NULL) {
        return path_of(arena, list, NULL);
    }
    for (size_t i = 0; i < root->count; i++) {
        if (scn_word_among(root->items[i].key, wrapper_keys) &&
            (list = list_of_entities(&root->items[i], arena)) != NULL) {
            return path_of(arena, &root->items[i], list);
        }
    }
    if (prefab && scn_is_plainly_entity(prefab, arena)) {
        return path_of(arena, prefab, NULL);
    }
    list = scn_entry_among(root, vague_list_keys);
    if (list && list->kind == SCN_LIST && list->count == 0) {
        return path_of(arena, list, NULL);
    }
    return scn_path_join(arena, (scn_path){0}, SCN_STR("Entities"));
}

static scn_str id_text(const scn_node *node) {
    return scn_node_is_null(node) ? (scn_str){0} : scn_node_text(node);
}

static bool could_be_id(const scn_node *node) {
    return scn_is_integer(id_text(node)) || scn_id_is_distinctive(id_text(node));
}

// Such as IDComponent.ID, in a component whose key has one of these words in it.
static scn_path id_in_component(const scn_node *entity, const char *const *components,
                                scn_arena *arena) {
    for (size_t i = 0; i < entity->count; i++) {
        const scn_node *component = &entity->items[i];
        const scn_node *id = scn_entry_among(component, id_keys);
        for (const char *const *word = components; id_text(id).len && *word; word++) {
            if (scn_word_contains(component->key, *word)) {
                return path_of(arena, component, id);
            }
        }
    }
    return (scn_path){0};
}

// A first key that we do not know, such as `Object: 7`, but not `Health: 100`.
static bool opens_with_id(const scn_node *first) {
    static const char *const keys[] = {"object", "objectid", "node",      "nodeid",
                                       "handle", "uid",      "entity_id", NULL};
    return scn_id_is_distinctive(id_text(first)) ||
           (could_be_id(first) && scn_word_among(first->key, keys));
}

static scn_path id_among_keys(const scn_node *entity, scn_arena *arena) {
    const scn_node *label = scn_entry_among(entity, label_keys);
    const scn_node *id = scn_entry_among(entity, id_keys);
    if (id_text(id).len &&
        (!scn_id_is_distinctive(id_text(label)) || scn_id_is_distinctive(id_text(id)))) {
        return path_of(arena, id, NULL);
    }
    scn_path path =
        could_be_id(label) ? (scn_path){0} : id_in_component(entity, id_components, arena);
    if (path.count) {
        return path;
    }
    if (id_text(label).len) {
        return path_of(arena, label, NULL);
    }
    return entity->count && !label && opens_with_id(entity->items)
               ? path_of(arena, entity->items, NULL)
               : path;
}

static scn_path find_plain_id(const scn_node *entity, scn_arena *arena) {
    if (entity->kind != SCN_MAP) {
        return (scn_path){0};
    }
    scn_path path = id_among_keys(entity, arena);
    const scn_node *wrapper =
        entity->count == 1 ? entity->items : scn_entry_among(entity, label_keys);
    if (path.count || !wrapper || wrapper->kind != SCN_MAP) {
        return path;
    }
    scn_path inner = id_among_keys(wrapper, arena);
    for (size_t i = 0; i < inner.count; i++) {
        path = scn_path_join(arena, i ? path : path_of(arena, wrapper, NULL), inner.keys[i]);
    }
    return path;
}

// An id beside the name, as in Tag.ID, does for an item of the entity list that has no other. It is
// too little to tell that list by.
scn_path scn_find_id(const scn_node *entity, scn_arena *arena) {
    scn_path path = find_plain_id(entity, arena);
    return path.count || entity->kind != SCN_MAP
               ? path
               : id_in_component(entity, naming_components, arena);
}

scn_path scn_find_label_id(const scn_node *entity, scn_arena *arena) {
    const scn_node *label = scn_entry_among(entity, label_keys);
    return could_be_id(label) ? path_of(arena, label, NULL) : (scn_path){0};
}

scn_str scn_id_at(const scn_node *entity, scn_path path) {
    return id_text(scn_path_follow(entity, path));
}

// A list of maps, or a map of them by their ids.
static bool may_hold_entities(const scn_node *node) {
    const scn_node *first = node->count ? node->items : NULL;
    return first && first->kind == SCN_MAP &&
           (node->kind == SCN_LIST || scn_is_integer(first->key) ||
            scn_id_is_distinctive(first->key));
}

const scn_node *scn_find_unread_list(const scn_node *root) {
    for (size_t i = 0; i < root->count; i++) {
        const scn_node *entry = &root->items[i];
        const scn_node *found = may_hold_entities(entry) ? entry : NULL;
        if (found || (entry->kind == SCN_MAP && (found = scn_find_unread_list(entry)) != NULL)) {
            return found;
        }
    }
    return NULL;
}

bool scn_has_scene_key(const scn_node *root) {
    for (size_t i = 0; i < root->count; i++) {
        if (scn_word_among(root->items[i].key, wrapper_keys) ||
            word_is(root->items[i].key, "scenename")) {
            return true;
        }
    }
    return false;
}

bool scn_is_unity_text(scn_str text) {
    enum {
        OPENING = 256
    };
    text.len = text.len < OPENING ? text.len : OPENING;
    return scn_str_contains(text, SCN_STR("%TAG !u! ")) || scn_str_starts(text, "--- !u!") ||
           scn_str_contains(text, SCN_STR("\n--- !u!"));
}
