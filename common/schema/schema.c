// Reads a schema's file (docs/schemas.md) into types.
#include "common/schema/schema.h"

#include "common/base/number.h"

typedef struct reader {
    scn_schema *schema;
    const char *file;
    scn_error *error;
    const scn_str *source;
} reader;

static const struct {
    const char *name;
    size_t length;
    scn_type_kind kind;
    bool color;
} type_names[] = {
    {"any", 0, SCN_TYPE_ANY, false},       {"string", 0, SCN_TYPE_STRING, false},
    {"bool", 0, SCN_TYPE_BOOL, false},     {"int", 0, SCN_TYPE_INT, false},
    {"float", 0, SCN_TYPE_FLOAT, false},   {"vec2", 2, SCN_TYPE_VECTOR, false},
    {"vec3", 3, SCN_TYPE_VECTOR, false},   {"vec4", 4, SCN_TYPE_VECTOR, false},
    {"color3", 3, SCN_TYPE_VECTOR, true},  {"color4", 4, SCN_TYPE_VECTOR, true},
    {"enum", 0, SCN_TYPE_ENUM, false},     {"entity", 0, SCN_TYPE_ENTITY, false},
    {"map", 0, SCN_TYPE_MAP, false},       {"list", 0, SCN_TYPE_LIST, false},
    {"double", 0, SCN_TYPE_DOUBLE, false},
};

static bool at_node(const reader *r, const scn_node *node) {
    return scn_error_context(r->error, "%s:%zu", r->file, scn_line_at(*r->source, node->entry));
}

static bool refuse(const reader *r, const scn_node *node, const char *cause) {
    scn_fail(r->error, SCN_BAD_INPUT, "%.*s %s", SCN_FMT(node->key), cause);
    return at_node(r, node);
}

static bool only_keys(const reader *r, const scn_node *map, const char *const *known) {
    for (size_t i = 0; i < map->count; i++) {
        if (scn_str_among(map->items[i].key, known)) {
            continue;
        }
        scn_buf list = {0};
        for (const char *const *key = known; *key; key++) {
            scn_buf_format(&list, "%s%s", key == known ? "" : ", ", *key);
        }
        scn_fail(r->error, SCN_BAD_INPUT, "%.*s is not known here; use one of %s",
                 SCN_FMT(map->items[i].key), list.ptr);
        scn_buf_free(&list);
        return at_node(r, &map->items[i]);
    }
    return true;
}

static bool read_type_name(const reader *r, const scn_node *node, scn_type *type) {
    scn_str name = scn_node_text(node);
    if (scn_str_ends(name, "?")) {
        type->required = false;
        name.len--;
    }
    for (size_t i = 0; i < SCN_COUNT(type_names); i++) {
        if (scn_str_is(name, type_names[i].name)) {
            type->kind = type_names[i].kind;
            type->length = type_names[i].length;
            type->color = type_names[i].color;
            return true;
        }
    }
    return refuse(r, node,
                  "has an unknown type; use string, bool, int, float, double, vec2, vec3, vec4, "
                  "color3, color4, enum, entity, map, list or any");
}

typedef bool read_member(const reader *r, const scn_node *node, scn_type *type);

static bool read_members(const reader *r, const scn_node *map, read_member *read, scn_type *type) {
    type->kind = SCN_TYPE_MAP;
    if (!map || scn_node_is_null(map)) {
        return true;
    }
    if (map->kind != SCN_MAP) {
        return refuse(r, map, "must be a map; put each name on an indented line of its own");
    }
    scn_type *members = scn_arena_alloc(&r->schema->arena, map->count * sizeof *members);
    type->fields = members;
    type->field_count = map->count;
    for (size_t i = 0; i < map->count; i++) {
        members[i] = (scn_type){.name = map->items[i].key, .required = true};
        if (!read(r, &map->items[i], &members[i])) {
            return false;
        }
    }
    return true;
}

static bool read_bound(const reader *r, const scn_node *node, scn_str *bound) {
    *bound = scn_node_text(node);
    return !node || scn_is_integer(*bound) || refuse(r, node, "must be a whole number");
}

static bool read_key(const reader *r, const scn_node *node, scn_type *type) {
    bool several = node && node->kind == SCN_LIST && node->count;
    for (size_t i = 0; several && i < node->count; i++) {
        if (!scn_node_text(&node->items[i]).len) {
            return refuse(r, node, "must be a field's name, or a list of them like [Target, Path]");
        }
    }
    type->key = scn_node_text(node);
    type->key_fields = several ? node : NULL;
    return true;
}

// A class has its fields by name, in whatever order its editor happens to write them.
static bool read_order(const reader *r, const scn_node *node, scn_type *type) {
    bool matters = !type->class_from.len;
    bool read = scn_order_read(node, &matters, r->error) || at_node(r, node);
    type->unordered = !matters;
    return read;
}

static bool read_type(const reader *r, const scn_node *node, scn_type *type);

static bool read_parts(const reader *r, const scn_node *node, scn_type *type) {
    const scn_node *fields = scn_node_child(node, "Fields");
    const scn_node *items = scn_node_child(node, "Items");
    if (fields) {
        return read_members(r, fields, read_type, type);
    }
    if (items || type->key.len || type->key_fields || scn_node_child(node, "Order")) {
        type->kind = SCN_TYPE_LIST;
    }
    if (!items) {
        return true;
    }
    scn_type *item = scn_arena_alloc(&r->schema->arena, sizeof *item);
    *item = (scn_type){.name = type->name};
    type->item = item;
    return read_type(r, items, item);
}

static bool read_type(const reader *r, const scn_node *node, scn_type *type) {
    static const char *const known[] = {"Type",      "Required", "Default", "Values", "Min",
                                        "Max",       "Fields",   "Items",   "Key",    "TypedBy",
                                        "ClassFrom", "Order",    NULL};
    if (node->kind != SCN_MAP) {
        if (!read_type_name(r, node, type)) {
            return false;
        }
    } else {
        const scn_node *name = scn_node_child(node, "Type");
        const scn_node *required = scn_node_child(node, "Required");
        if (!only_keys(r, node, known) || (name && !read_type_name(r, name, type))) {
            return false;
        }
        if (required && !scn_is_flag(required->text)) {
            return refuse(r, required, "must be true or false");
        }
        if (required && !scn_is_true(required->text)) {
            type->required = false;
        }
        type->initial = scn_node_child(node, "Default");
        type->values = scn_node_child(node, "Values");
        type->typed_by = scn_node_text(scn_node_child(node, "TypedBy"));
        type->class_from = scn_node_text(scn_node_child(node, "ClassFrom"));
        if (!read_bound(r, scn_node_child(node, "Min"), &type->minimum) ||
            !read_bound(r, scn_node_child(node, "Max"), &type->maximum) ||
            !read_key(r, scn_node_child(node, "Key"), type) ||
            !read_order(r, scn_node_child(node, "Order"), type) || !read_parts(r, node, type)) {
            return false;
        }
    }
    bool has_values = type->values && type->values->kind == SCN_LIST && type->values->count;
    return type->kind != SCN_TYPE_ENUM || has_values ||
           refuse(r, node, "is an enum with no values; add Values: [A, B]");
}

// A component or a script class: a map of fields, or a type's name when it is a single value.
static bool read_class(const reader *r, const scn_node *node, scn_type *type) {
    bool single = node->kind == SCN_SCALAR && !scn_node_is_null(node);
    bool read = single ? read_type(r, node, type) : read_members(r, node, read_type, type);
    type->required = false;
    return read;
}

static bool read_path(const reader *r, const scn_node *map, const char *key, scn_path *path) {
    const scn_node *node = scn_node_child(map, key);
    return !node || scn_path_from_node(&r->schema->arena, node, path, r->error) || at_node(r, node);
}

static const char *const children_forms[] = {[SCN_CHILDREN_IDS] = "ids",
                                             [SCN_CHILDREN_HANDLES] = "handles",
                                             [SCN_CHILDREN_INDEXED] = "indexed",
                                             [SCN_CHILDREN_LINKED] = "linked"};

static bool read_form(const reader *r, const scn_node *node, scn_hierarchy *hierarchy) {
    hierarchy->form = hierarchy->children.count ? SCN_CHILDREN_IDS : SCN_CHILDREN_NONE;
    if (!node || !hierarchy->children.count) {
        return true;
    }
    for (size_t i = SCN_CHILDREN_IDS; i < SCN_COUNT(children_forms); i++) {
        if (scn_str_is(node->text, children_forms[i])) {
            hierarchy->form = (scn_children_form)i;
            return true;
        }
    }
    return refuse(r, node, "must be ids, handles, indexed or linked");
}

static scn_str text_or(const scn_node *map, const char *key, scn_str otherwise) {
    const scn_node *node = scn_node_child(map, key);
    return node ? node->text : otherwise;
}

// Sets only what the map states, since a dialect leaves out what its scene has not shown yet.
static bool read_relations(const reader *r, const scn_node *node, scn_hierarchy *hierarchy) {
    hierarchy->none = text_or(node, "None", hierarchy->none);
    hierarchy->handle_key = text_or(node, "Handle", hierarchy->handle_key);
    hierarchy->no_sibling = text_or(node, "NoSibling", hierarchy->none);
    return read_path(r, node, "Parent", &hierarchy->parent) &&
           read_path(r, node, "Children", &hierarchy->children) &&
           read_path(r, node, "Count", &hierarchy->count) &&
           read_path(r, node, "Next", &hierarchy->next) &&
           read_path(r, node, "Previous", &hierarchy->previous) &&
           read_form(r, scn_node_child(node, "Form"), hierarchy);
}

static bool read_hierarchy(const reader *r, const scn_node *node, scn_hierarchy *hierarchy) {
    static const char *const known[] = {"Parent", "None", "Children", "Form",      "Handle",
                                        "Count",  "Next", "Previous", "NoSibling", NULL};
    r->schema->flat = scn_str_is(scn_node_text(node), "none");
    if (!node || r->schema->flat) {
        return true;
    }
    if (!scn_node_child(node, "Parent") && !scn_node_child(node, "Children")) {
        return refuse(r, node,
                      "needs Parent: the path at which an entity names its parent; or Children "
                      "alone, or the word none");
    }
    hierarchy->none = SCN_STR("0");
    hierarchy->handle_key = SCN_STR("Handle");
    return only_keys(r, node, known) && read_relations(r, node, hierarchy);
}

scn_node scn_hierarchy_node(const scn_hierarchy *hierarchy, scn_arena *arena) {
    const struct {
        const char *key;
        scn_path path;
        scn_str text;
    } rows[] = {
        {"Parent", .path = hierarchy->parent},
        {"None", .text = hierarchy->none},
        {"Children", .path = hierarchy->children},
        {"Form", .text = scn_str_of(children_forms[hierarchy->form])},
        {"Handle",
         .text = hierarchy->form == SCN_CHILDREN_HANDLES ? hierarchy->handle_key : (scn_str){0}},
        {"Count", .path = hierarchy->count},
        {"Next", .path = hierarchy->next},
        {"Previous", .path = hierarchy->previous},
        {"NoSibling", .text = hierarchy->form == SCN_CHILDREN_LINKED &&
                                      !scn_str_equal(hierarchy->no_sibling, hierarchy->none)
                                  ? hierarchy->no_sibling
                                  : (scn_str){0}},
    };
    scn_node *entries = scn_arena_alloc(arena, SCN_COUNT(rows) * sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        if (rows[i].path.count || rows[i].text.ptr) {
            entries[count] = rows[i].path.count ? scn_path_node(arena, rows[i].path)
                             : rows[i].text.len ? scn_node_plain(rows[i].text)
                                                : scn_node_string(rows[i].text);
            entries[count++].key = scn_str_of(rows[i].key);
        }
    }
    return scn_node_collection(SCN_MAP, entries, count);
}

static bool read_new_entity(const reader *r, const scn_node *list) {
    r->schema->new_entity = list;
    if (list && list->kind != SCN_LIST) {
        return refuse(r, list, "must be a list of components, like [TagComponent]");
    }
    for (size_t i = 0; list && i < list->count; i++) {
        if (!scn_type_field(&r->schema->components, list->items[i].text)) {
            return refuse(r, list, "names a component that is not under Components; add it there");
        }
    }
    return true;
}

static bool read_habits(const reader *r, const scn_node *node) {
    scn_schema *schema = r->schema;
    if (scn_str_is(node ? scn_node_text(node) : schema->name, "hazel")) {
        scn_habits_of_hazel(&schema->habits, &schema->arena);
        return true;
    }
    return scn_habits_read(&schema->habits, node, schema->text, r->file, &schema->arena, r->error);
}

static bool read_merging(const reader *r, const scn_node *root) {
    const scn_node *where = root;
    return scn_merging_read(&r->schema->merging, root, &r->schema->arena, &where, r->error) ||
           at_node(r, where);
}

static bool read_document(const reader *r, const scn_node *root) {
    static const char *const known[] = {
        "Schema",    "List",     "Id",         "IdType",    "Name",        "ComponentsIn",
        "NewEntity", "Settings", "EditorOwns", "Hierarchy", "Components",  "ScriptTypes",
        "Scripts",   "Habits",   "Together",   "Unique",    "EntityOrder", NULL};
    scn_schema *schema = r->schema;
    schema->document = root;
    schema->name = scn_node_text(scn_node_child(root, "Schema"));
    if (!schema->name.len) {
        return scn_fail(r->error, SCN_BAD_INPUT,
                        "%s:1: this is not a schema, which begins with `Schema: NAME`; "
                        "`scenesync schema infer SCENE` prints one",
                        r->file);
    }
    schema->name = scn_str_copy(&schema->arena, schema->name);
    schema->editor_owns = scn_node_child(root, "EditorOwns");
    const scn_node *id_type = scn_node_child(root, "IdType");
    return only_keys(r, root, known) && read_path(r, root, "List", &schema->list_path) &&
           read_path(r, root, "Id", &schema->id_path) &&
           (!id_type || read_type(r, id_type, &schema->id_type)) &&
           read_path(r, root, "Name", &schema->name_path) &&
           read_path(r, root, "ComponentsIn", &schema->components_path) &&
           read_hierarchy(r, scn_node_child(root, "Hierarchy"), &schema->hierarchy) &&
           read_members(r, scn_node_child(root, "Settings"), read_type, &schema->settings) &&
           read_members(r, scn_node_child(root, "Components"), read_class, &schema->components) &&
           read_members(r, scn_node_child(root, "ScriptTypes"), read_type, &schema->script_types) &&
           read_members(r, scn_node_child(root, "Scripts"), read_class, &schema->scripts) &&
           read_new_entity(r, scn_node_child(root, "NewEntity")) && read_merging(r, root) &&
           read_habits(r, scn_node_child(root, "Habits"));
}

scn_schema *scn_schema_read(scn_str text, const char *file, scn_error *error) {
    scn_schema *schema = scn_alloc(sizeof *schema);
    schema->refs = 1;
    schema->keys = scn_original_vocabulary;
    reader r = {schema, file ? file : "the schema", error, &schema->text};
    const scn_node *root = scn_yaml_parse_copy(&schema->arena, text, r.file, &schema->text, error);
    if (root && read_document(&r, root)) {
        return schema;
    }
    scn_schema_release(schema);
    return NULL;
}

static bool read_findings(const reader *r, const scn_node *root) {
    scn_schema *schema = r->schema;
    if (root->kind != SCN_MAP) {
        return scn_fail(r->error, SCN_BAD_INPUT, "%s:1: this is not a map of findings", r->file);
    }
    schema->findings = root;
    scn_vocabulary_read(&schema->keys, scn_node_child(root, "Keys"), &schema->arena);
    schema->first_root = scn_node_text(scn_node_child(root, "FirstRoot"));
    bool open = !schema->flat && !scn_hierarchy_exists(&schema->hierarchy);
    return read_path(r, root, "List", &schema->found_list_path) &&
           read_path(r, root, "Id", &schema->found_id_path) &&
           (schema->name_path.count || read_path(r, root, "Name", &schema->name_path)) &&
           (!open || (read_relations(r, scn_node_child(root, "Hierarchy"), &schema->hierarchy) &&
                      read_relations(r, scn_node_child(root, "Unproven"), &schema->unproven)));
}

scn_schema *scn_schema_complete(const scn_schema *schema, scn_str dialect, scn_error *error) {
    // The copy points into the declared schema, which it holds. Other threads may be counting the
    // owners of that, so the count and the arena, which come first, are left out.
    const scn_schema *declared = scn_schema_declared(schema);
    scn_schema *complete = scn_alloc(sizeof *complete);
    size_t shared = offsetof(scn_schema, name);
    memcpy((char *)complete + shared, (const char *)declared + shared, sizeof *complete - shared);
    complete->refs = 1;
    complete->declared = scn_schema_retain(declared);
    reader r = {complete, "the dialect", error, &complete->dialect};
    const scn_node *root =
        scn_yaml_parse_copy(&complete->arena, dialect, r.file, &complete->dialect, error);
    if (root && read_findings(&r, root)) {
        return complete;
    }
    scn_schema_release(complete);
    return NULL;
}

scn_schema *scn_schema_assume_hierarchy(const scn_schema *schema) {
    if (!scn_hierarchy_exists(&schema->unproven)) {
        return scn_schema_retain(schema);
    }
    scn_schema *assuming = scn_schema_complete(schema, schema->dialect, NULL);
    assuming->hierarchy = assuming->unproven;
    return assuming;
}

scn_schema *scn_schema_retain(const scn_schema *schema) {
    scn_schema *shared = (scn_schema *)schema;
    if (shared) {
        scn_refs_add(&shared->refs);
    }
    return shared;
}

void scn_schema_release(scn_schema *schema) {
    if (!schema || !scn_refs_drop(&schema->refs)) {
        return;
    }
    scn_schema_release((scn_schema *)schema->declared);
    scn_arena_free(&schema->arena);
    free(schema);
}
