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
static bool in_family_place(scn_path path) {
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

static scn_relation declared_tie(const scn_hierarchy *hierarchy, scn_path path) {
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
           (in_family_place(path) || scn_id_is_distinctive(value->text));
}

scn_relation scn_relation_of(const scn_schema *schema, scn_path path, const scn_node *value) {
    if (!path.count || !value) {
        return SCN_RELATION_NONE;
    }
    if (schema->hierarchy.parent.count) {
        return declared_tie(&schema->hierarchy, path);
    }
    scn_str last = path.keys[path.count - 1];
    if (path.count > DEEPEST || !last.len || !strchr("pcnfgiuh", last.ptr[0] | 0x20)) {
        return SCN_RELATION_NONE;
    }
    char room[LONGEST_KEY];
    scn_str key = folded(last, room);
    if (scn_str_among(key, children_keys)) {
        return in_family_place(path) && lists_ids(value) ? SCN_RELATION_CHILDREN
                                                         : SCN_RELATION_NONE;
    }
    if (value->kind != SCN_SCALAR) {
        return SCN_RELATION_NONE;
    }
    if (is_parent(path, key, value)) {
        return SCN_RELATION_PARENT;
    }
    scn_relation tie = scn_str_among(key, count_keys)      ? SCN_RELATION_COUNT
                       : scn_str_among(key, first_keys)    ? SCN_RELATION_FIRST_CHILD
                       : scn_str_among(key, next_keys)     ? SCN_RELATION_NEXT
                       : scn_str_among(key, previous_keys) ? SCN_RELATION_PREVIOUS
                                                           : SCN_RELATION_NONE;
    return tie && in_family_place(path) ? tie : SCN_RELATION_NONE;
}

scn_relation scn_settings_relation_of(scn_path path) {
    static const char *const keys[] = {"rootentitychildid", "rootchildid", "firstroot",
                                       "firstrootid", NULL};
    char room[LONGEST_KEY];
    return path.count == 1 && scn_str_among(folded(path.keys[0], room), keys)
               ? SCN_RELATION_FIRST_CHILD
               : SCN_RELATION_NONE;
}

const scn_node *scn_first_root(const scn_scene *scene, scn_arena *arena) {
    const scn_node *settings =
        scn_entity_parse(scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)), arena);
    for (size_t i = 0; i < settings->count; i++) {
        if (scn_settings_relation_of((scn_path){&settings->items[i].key, 1})) {
            return &settings->items[i];
        }
    }
    return NULL;
}

typedef struct search {
    const scn_schema *schema;
    scn_arena *arena;
    scn_relations family;
    scn_str keys[DEEPEST];
} search;

static void search_within(search *s, const scn_node *node, size_t depth);

static void search_at(search *s, scn_str key, const scn_node *node, size_t depth) {
    s->keys[depth] = key;
    scn_path path = {s->keys, depth + 1};
    scn_relation tie = scn_relation_of(s->schema, path, node);
    if (!tie) {
        search_within(s, node, depth + 1);
    } else if (!s->family.nodes[tie] || path.count < s->family.paths[tie].count) {
        s->family.nodes[tie] = node;
        s->family.paths[tie] =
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
        return s.family;
    }
    const scn_path paths[] = {declared->parent, declared->children, declared->count, declared->next,
                              declared->previous};
    for (size_t i = 0; i < SCN_COUNT(paths); i++) {
        if (!paths[i].count) {
            continue;
        }
        scn_relation tie = declared_tie(declared, paths[i]);
        s.family.paths[tie] = paths[i];
        s.family.nodes[tie] =
            scn_field_find(scn_field_root(schema, (scn_str){0}, root), paths[i]).node;
    }
    return s.family;
}

static bool is_all_zeros(scn_str text) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '0' && text.ptr[i] != '-') {
            return false;
        }
    }
    return true;
}

// Each of an entity's children asks this, so its long list of them is parsed only if it must be.
static const scn_node *stated_parent(const scn_schema *schema, const scn_entity *entity,
                                     scn_arena *arena) {
    enum {
        OPENING = 512
    };
    scn_str text = scn_entity_text(entity);
    size_t end = text.len > OPENING ? OPENING : 0;
    while (end && text.ptr[end - 1] != '\n') {
        end--;
    }
    const scn_node *list =
        end ? scn_yaml_parse(arena, scn_str_slice(text, 0, end), "", NULL) : NULL;
    const scn_node *parent =
        list && list->kind == SCN_LIST && list->count
            ? scn_relations_of(schema, list->items, arena).nodes[SCN_RELATION_PARENT]
            : NULL;
    if (parent && parent->text.len) {
        return parent;
    }
    return scn_relations_of(schema, scn_entity_parse(entity, arena), arena)
        .nodes[SCN_RELATION_PARENT];
}

bool scn_names_nobody(const scn_scene *scene, const scn_node *value) {
    static const char *const sentinels[] = {"-1",   "69420", "4294967295", "18446744073709551615",
                                            "None", "none",  NULL};
    const scn_schema *schema = scn_scene_schema(scene);
    if (!value || value->kind != SCN_SCALAR || scn_node_is_null(value) || !value->text.len ||
        scn_str_equal(value->text, schema->hierarchy.none)) {
        return true;
    }
    if (!is_all_zeros(value->text) && !scn_str_among(value->text, sentinels)) {
        return false;
    }
    const scn_entity *entity = scn_scene_find(scene, value->text);
    if (!entity) {
        return true;
    }
    // An entity 0 whose parent is 0 shows that 0 means none in this scene.
    scn_arena arena = {0};
    const scn_node *parent = stated_parent(schema, entity, &arena);
    bool nobody = parent ? scn_str_equal(parent->text, value->text) : is_all_zeros(value->text);
    scn_arena_free(&arena);
    return nobody;
}

void scn_children_listed(const scn_node *list, scn_strs *ids) {
    for (size_t i = 0; list && i < list->count; i++) {
        const scn_node *id = listed_id(&list->items[i]);
        if (id) {
            SCN_PUSH(*ids, id->text);
        }
    }
}

static void observe_form(const scn_node *list, scn_arena *arena, scn_hierarchy *spelling) {
    if (list->kind == SCN_MAP) {
        spelling->form = SCN_CHILDREN_INDEXED;
    } else if (list->count && list->items[0].kind == SCN_MAP) {
        spelling->form = SCN_CHILDREN_HANDLES;
        if (!spelling->handle_key.len) {
            spelling->handle_key = scn_str_copy(arena, list->items[0].items[0].key);
        }
    } else if (list->count) {
        spelling->form = SCN_CHILDREN_IDS;
    } else if (!spelling->form) {
        // Empty lists do not show their form. An entity's own are Hazel's, a component's are bare.
        spelling->form = spelling->children.count == 1 ? SCN_CHILDREN_HANDLES : SCN_CHILDREN_IDS;
    }
}

void scn_hierarchy_observe(const scn_scene *scene, const scn_relations *family, scn_arena *arena,
                           scn_hierarchy *spelling) {
    scn_path *const paths[SCN_RELATION_KINDS] = {[SCN_RELATION_PARENT] = &spelling->parent,
                                                 [SCN_RELATION_CHILDREN] = &spelling->children,
                                                 [SCN_RELATION_COUNT] = &spelling->count,
                                                 [SCN_RELATION_NEXT] = &spelling->next,
                                                 [SCN_RELATION_FIRST_CHILD] = &spelling->children,
                                                 [SCN_RELATION_PREVIOUS] = &spelling->previous};
    for (size_t tie = SCN_RELATION_PARENT; tie < SCN_RELATION_KINDS; tie++) {
        if (family->nodes[tie] && !paths[tie]->count) {
            *paths[tie] = scn_path_copy(arena, family->paths[tie]);
        }
    }
    const scn_node *parent = family->nodes[SCN_RELATION_PARENT];
    if (parent && !spelling->none.ptr && scn_names_nobody(scene, parent)) {
        spelling->none = scn_str_copy(arena, parent->text);
    }
    if (family->nodes[SCN_RELATION_CHILDREN]) {
        observe_form(family->nodes[SCN_RELATION_CHILDREN], arena, spelling);
    } else if (family->nodes[SCN_RELATION_FIRST_CHILD] && !spelling->form) {
        spelling->form = SCN_CHILDREN_LINKED;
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
