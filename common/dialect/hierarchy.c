#include "common/dialect/hierarchy.h"

#include "common/base/number.h"

// A parent lies at most this deep, as in Entity.TransformComponent.Parent.guid.
enum {
    DEEPEST = 4,
    LONGEST_KEY = 32
};

// Keys in lower case and without punctuation, so that ParentID and parent_id are one spelling.
static const char *const parent_keys[] = {"parent",         "parentid",   "parententity",
                                          "parentuuid",     "parentguid", "parenthandle",
                                          "parententityid", NULL};
static const char *const children_keys[] = {
    "children",      "childrenids",     "childids",     "childentities", "childrenentities",
    "childrenuuids", "childrenhandles", "childhandles", "childs",        NULL};
static const char *const count_keys[] = {"childrencount", "childcount",  "numchildren",
                                         "childrensize",  "childrennum", NULL};
static const char *const first_keys[] = {"childid", "firstchild", "firstchildid", NULL};
static const char *const next_keys[] = {"nextsibling", "nextsiblingid", NULL};
static const char *const previous_keys[] = {"previoussibling", "previoussiblingid", "prevsibling",
                                            "prevsiblingid", NULL};
static const char *const wrapper_keys[] = {"guid", "id", "uuid", "handle", NULL};

static scn_str folded(scn_str key, char out[LONGEST_KEY]) {
    size_t len = 0;
    for (size_t i = 0; i < key.len && key.len <= LONGEST_KEY; i++) {
        if (key.ptr[i] != '_' && key.ptr[i] != ' ') {
            out[len++] = (char)(key.ptr[i] | 0x20);
        }
    }
    return (scn_str){out, len};
}

// The entity's own keys, or a component whose name is about where the entity stands.
static bool in_hierarchy_place(scn_path path) {
    static const char *const words[] = {"elation", "amily",  "ierarch", "ransform",  "Child",
                                        "Parent",  "Params", "Node",    "SceneGraph"};
    static const char *const bodies[] = {"Entity", "Actor", NULL};
    if (path.count == 1 || (path.count == 2 && scn_str_among(path.keys[0], bodies))) {
        return true;
    }
    for (size_t i = 0; i < SCN_COUNT(words); i++) {
        if (scn_str_contains(path.keys[path.count - 2], scn_str_of(words[i]))) {
            return true;
        }
    }
    return false;
}

static const scn_node *listed_id(const scn_node *item) {
    const scn_node *id = item->kind == SCN_MAP && item->count == 1 ? &item->items[0] : item;
    return id->kind == SCN_SCALAR ? id : NULL;
}

static bool lists_ids(const scn_node *value) {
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

static scn_relation declared_relation(const scn_hierarchy *hierarchy, scn_path path) {
    if (scn_path_equal(path, hierarchy->parent)) {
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

static bool is_parent(scn_path path, scn_str key, const scn_node *value) {
    char room[LONGEST_KEY];
    if (path.count > 1 && scn_str_among(key, wrapper_keys)) {
        key = folded(path.keys[--path.count - 1], room);
    }
    return scn_str_among(key, parent_keys) && !scn_is_flag(value->text) &&
           (in_hierarchy_place(path) || scn_id_is_distinctive(value->text));
}

scn_relation scn_relation_of(const scn_schema *schema, scn_path path, const scn_node *value) {
    if (!path.count || !value) {
        return SCN_RELATION_NONE;
    }
    if (schema->hierarchy.parent.count) {
        return declared_relation(&schema->hierarchy, path);
    }
    scn_str last = path.keys[path.count - 1];
    if (path.count > DEEPEST || !last.len || !strchr("pcnfgiuh", last.ptr[0] | 0x20)) {
        return SCN_RELATION_NONE;
    }
    char room[LONGEST_KEY];
    scn_str key = folded(last, room);
    if (scn_str_among(key, children_keys)) {
        return in_hierarchy_place(path) && lists_ids(value) ? SCN_RELATION_CHILDREN
                                                            : SCN_RELATION_NONE;
    }
    if (value->kind != SCN_SCALAR) {
        return SCN_RELATION_NONE;
    }
    if (is_parent(path, key, value)) {
        return SCN_RELATION_PARENT;
    }
    scn_relation relation = scn_str_among(key, count_keys)      ? SCN_RELATION_COUNT
                            : scn_str_among(key, first_keys)    ? SCN_RELATION_FIRST_CHILD
                            : scn_str_among(key, next_keys)     ? SCN_RELATION_NEXT
                            : scn_str_among(key, previous_keys) ? SCN_RELATION_PREVIOUS
                                                                : SCN_RELATION_NONE;
    return relation && in_hierarchy_place(path) ? relation : SCN_RELATION_NONE;
}

scn_relation scn_settings_relation_of(scn_path path) {
    static const char *const keys[] = {"rootentitychildid", "rootchildid", "firstroot",
                                       "firstrootid", NULL};
    char room[LONGEST_KEY];
    return path.count == 1 && scn_str_among(folded(path.keys[0], room), keys)
               ? SCN_RELATION_FIRST_CHILD
               : SCN_RELATION_NONE;
}

typedef struct search {
    const scn_schema *schema;
    scn_arena *arena;
    scn_relations relations;
    scn_str keys[DEEPEST];
} search;

static void search_within(search *s, const scn_node *node, size_t depth);

static void search_at(search *s, scn_str key, const scn_node *node, size_t depth) {
    s->keys[depth] = key;
    scn_path path = {s->keys, depth + 1};
    scn_relation relation = scn_relation_of(s->schema, path, node);
    if (!relation) {
        search_within(s, node, depth + 1);
    } else if (!s->relations.nodes[relation] || path.count < s->relations.paths[relation].count) {
        s->relations.nodes[relation] = node;
        s->relations.paths[relation] =
            (scn_path){scn_arena_copy(s->arena, path.keys, path.count * sizeof key), path.count};
    }
}

static void search_within(search *s, const scn_node *node, size_t depth) {
    if (depth == DEEPEST || node->count == 0) {
        return;
    }
    if (node->kind == SCN_MAP) {
        for (size_t i = 0; i < node->count; i++) {
            search_at(s, node->items[i].key, &node->items[i], depth);
        }
    } else if (node->items[0].kind == SCN_MAP) {
        scn_fields parts = {0};
        scn_field_parts((scn_field){.schema = s->schema, .node = node, .depth = depth}, s->arena,
                        &parts);
        for (size_t i = 0; i < parts.count; i++) {
            search_at(s, parts.items[i].key, parts.items[i].node, depth);
        }
        free(parts.items);
    }
}

scn_relations scn_relations_of(const scn_schema *schema, const scn_node *root, scn_arena *arena) {
    search s = {.schema = schema, .arena = arena};
    const scn_hierarchy *declared = &schema->hierarchy;
    if (!declared->parent.count) {
        search_within(&s, root, 0);
        return s.relations;
    }
    const scn_path paths[] = {declared->parent, declared->children, declared->count, declared->next,
                              declared->previous};
    for (size_t i = 0; i < SCN_COUNT(paths); i++) {
        if (!paths[i].count) {
            continue;
        }
        scn_relation relation = declared_relation(declared, paths[i]);
        s.relations.paths[relation] = paths[i];
        s.relations.nodes[relation] =
            scn_field_find(scn_field_root(schema, (scn_str){0}, root), paths[i]).node;
    }
    return s.relations;
}

void scn_children_listed(const scn_node *list, scn_strs *ids) {
    for (size_t i = 0; list && i < list->count; i++) {
        const scn_node *id = listed_id(&list->items[i]);
        if (id) {
            SCN_PUSH(*ids, id->text);
        }
    }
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
