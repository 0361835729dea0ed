#include "common/schema/validate.h"

#include "common/base/limits.h"
#include "common/base/number.h"
#include "common/schema/field.h"

#include <math.h>
#include <stdio.h>

typedef struct validator {
    const scn_schema *schema;
    scn_arena *arena;
    scn_violations *found;
    scn_str keys[SCN_MAX_NESTING + 2];
    size_t depth;
} validator;

// What yaml-cpp reads as a boolean.
static const char *const booleans[] = {
    "true", "false", "True", "False", "TRUE", "FALSE", "yes", "no", "Yes", "No", "YES", "NO",
    "on",   "off",   "On",   "Off",   "ON",   "OFF",   "y",   "n",  "Y",   "N",  NULL};

// Of two integers of any length.
static int compare_integers(scn_str a, scn_str b) {
    bool negative = a.ptr[0] == '-';
    if (negative != (b.ptr[0] == '-')) {
        return negative ? -1 : 1;
    }
    int order = a.len != b.len ? (a.len > b.len ? 1 : -1) : scn_str_compare(a, b);
    return negative ? -order : order;
}

static bool is_int(const scn_type *type, scn_str text) {
    return scn_is_integer(text) &&
           (!type->minimum.len || compare_integers(text, type->minimum) >= 0) &&
           (!type->maximum.len || compare_integers(text, type->maximum) <= 0);
}

static bool is_bounded(const scn_type *type) {
    return type->minimum.len || type->maximum.len;
}

static bool has_allowed_length(const scn_type *type, scn_str text) {
    char length[24];
    (void)snprintf(length, sizeof length, "%zu", text.len);
    return is_int(type, scn_str_of(length));
}

// yaml-cpp reads .inf, but not digits that overflow to it.
static bool is_double(scn_str text) {
    double number;
    return scn_parse_double(text, &number) && (!isinf(number) || scn_is_float(text));
}

static bool is_vector(const scn_type *type, const scn_node *node) {
    if (node->kind != SCN_LIST || node->count != type->length) {
        return false;
    }
    for (size_t i = 0; i < node->count; i++) {
        if (!scn_is_float(scn_node_text(&node->items[i]))) {
            return false;
        }
    }
    return true;
}

static bool is_listed(const scn_node *values, scn_str text) {
    for (size_t i = 0; i < values->count; i++) {
        if (scn_str_equal(values->items[i].text, text)) {
            return true;
        }
    }
    return false;
}

static bool has_type(const scn_type *type, const scn_node *node) {
    switch (type->kind) {
    case SCN_TYPE_STRING:
        return node->kind == SCN_SCALAR &&
               (!is_bounded(type) ||
                (!scn_node_is_null(node) && has_allowed_length(type, node->text)));
    case SCN_TYPE_ENTITY:
        return node->kind == SCN_SCALAR && (!is_bounded(type) || is_int(type, node->text));
    case SCN_TYPE_BOOL:
        return scn_str_among(scn_node_text(node), booleans);
    case SCN_TYPE_INT:
        return is_int(type, scn_node_text(node));
    case SCN_TYPE_FLOAT:
        return scn_is_float(scn_node_text(node));
    case SCN_TYPE_DOUBLE:
        return is_double(scn_node_text(node));
    case SCN_TYPE_VECTOR:
        return is_vector(type, node);
    case SCN_TYPE_ENUM:
        return node->kind == SCN_SCALAR && is_listed(type->values, node->text);
    case SCN_TYPE_MAP:
        return node->kind == SCN_MAP || scn_node_is_null(node);
    case SCN_TYPE_LIST:
        return node->kind == SCN_LIST || scn_node_is_null(node);
    default:
        return true;
    }
}

static void describe(scn_buf *out, const scn_type *type) {
    static const char *const phrases[] = {
        [SCN_TYPE_ANY] = "any value",       [SCN_TYPE_STRING] = "text",
        [SCN_TYPE_BOOL] = "true or false",  [SCN_TYPE_INT] = "a whole number",
        [SCN_TYPE_FLOAT] = "a number",      [SCN_TYPE_VECTOR] = "a list of",
        [SCN_TYPE_ENUM] = "one of ",        [SCN_TYPE_ENTITY] = "an entity's id",
        [SCN_TYPE_MAP] = "a map of fields", [SCN_TYPE_LIST] = "a list",
        [SCN_TYPE_DOUBLE] = "a number"};
    scn_buf_add_text(out, phrases[type->kind]);
    if (type->kind == SCN_TYPE_VECTOR) {
        scn_buf_format(out, " %zu numbers", type->length);
    }
    if (type->kind == SCN_TYPE_ENUM) {
        scn_write_inline(out, type->values);
    }
    if (type->kind == SCN_TYPE_STRING && is_bounded(type)) {
        scn_buf_add_text(out, " with a length in bytes");
    }
    if (type->minimum.len) {
        scn_buf_format(out, " from %.*s", SCN_FMT(type->minimum));
    }
    if (type->maximum.len) {
        scn_buf_format(out, " up to %.*s", SCN_FMT(type->maximum));
    }
}

static bool has_number_past_floats(const scn_type *type, const scn_node *node) {
    for (size_t i = 0; type->kind == SCN_TYPE_VECTOR && i < node->count; i++) {
        if (has_number_past_floats(type, &node->items[i])) {
            return true;
        }
    }
    return (type->kind == SCN_TYPE_FLOAT || type->kind == SCN_TYPE_VECTOR) &&
           scn_is_number(scn_node_text(node)) && !scn_is_float(node->text);
}

// `near` is the value that is wrong, or the map from which it is missing.
static void report(const validator *v, const scn_type *type, const scn_node *near, bool missing) {
    scn_str path = scn_path_text(v->arena, (scn_path){v->keys, v->depth});
    scn_buf message = {0};
    scn_buf_format(&message, missing ? "%.*s is missing; add it as " : "%.*s must be ",
                   SCN_FMT(path));
    describe(&message, type);
    if (!missing && has_number_past_floats(type, near)) {
        scn_buf_add_text(&message, " within 3.4e38 of zero");
    } else if (!missing && type->kind == SCN_TYPE_DOUBLE && scn_is_number(scn_node_text(near))) {
        scn_buf_add_text(&message, " within 1.8e308 of zero");
    }
    scn_violation violation = {path, scn_buf_move(&message, v->arena), near->entry};
    SCN_PUSH(*v->found, violation);
}

static void check(validator *v, const scn_type *type, const scn_node *node, const scn_node *owner);

static void check_at(validator *v, scn_str key, const scn_type *type, const scn_node *node,
                     const scn_node *owner) {
    v->keys[v->depth++] = key;
    if (node) {
        check(v, type, node, owner);
    } else if (type->required) {
        report(v, type, owner, true);
    }
    v->depth--;
}

// A script field also has the type that its class gives it.
static void check_script_field(validator *v, const scn_type *list, const scn_node *owner,
                               const scn_node *item) {
    scn_str class_name = scn_node_text(scn_node_get(owner, list->class_from));
    const scn_type *declared = scn_type_field(scn_type_field(&v->schema->scripts, class_name),
                                              scn_node_text(scn_node_get(item, list->key)));
    for (size_t i = 0; declared && i < list->item->field_count; i++) {
        const scn_type *slot = &list->item->fields[i];
        const scn_node *value = slot->typed_by.len ? scn_node_get(item, slot->name) : NULL;
        if (value) {
            check_at(v, slot->name, declared, value, item);
        }
    }
}

static void check_items(validator *v, const scn_type *type, const scn_node *list,
                        const scn_node *owner) {
    for (size_t i = 0; type->item && i < list->count; i++) {
        const scn_node *item = &list->items[i];
        scn_str identity = scn_node_text(scn_node_get(item, type->key));
        size_t before = v->found->count;
        v->keys[v->depth++] = identity.len ? identity : scn_str_format(v->arena, "%zu", i);
        check(v, type->item, item, list);
        if (type->class_from.len && v->found->count == before) {
            check_script_field(v, type, owner, item);
        }
        v->depth--;
    }
}

static void check(validator *v, const scn_type *type, const scn_node *node, const scn_node *owner) {
    type = scn_type_resolve(v->schema, type, owner);
    if (!type) {
        return;
    }
    if (!has_type(type, node)) {
        report(v, type, node, false);
    } else if (type->kind == SCN_TYPE_LIST) {
        check_items(v, type, node, owner);
    } else {
        for (size_t i = 0; i < type->field_count; i++) {
            const scn_type *field = &type->fields[i];
            check_at(v, field->name, field, scn_node_get(node, field->name), node);
        }
    }
}

static void check_components(validator *v, scn_field holder) {
    if (holder.node->kind == SCN_MAP) {
        for (size_t i = 0; i < holder.node->count; i++) {
            const scn_node *component = &holder.node->items[i];
            const scn_type *type = scn_type_field(holder.type, component->key);
            if (type) {
                check_at(v, component->key, type, component, holder.node);
            }
        }
        return;
    }
    scn_fields parts = {0};
    scn_field_parts(holder, v->arena, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        if (parts.items[i].type) {
            check_at(v, parts.items[i].key, parts.items[i].type, parts.items[i].node, holder.node);
        }
    }
    free(parts.items);
}

static void check_id(validator *v, const scn_node *root) {
    scn_path path = v->schema->id_path;
    const scn_node *id = scn_path_follow(root, path);
    if (!path.count || !id) {
        return;
    }
    for (; v->depth < path.count; v->depth++) {
        v->keys[v->depth] = path.keys[v->depth];
    }
    check(v, &v->schema->id_type, id, root);
    v->depth = 0;
}

void scn_validate(const scn_schema *schema, scn_str id, const scn_node *root, scn_arena *arena,
                  scn_violations *found) {
    validator v;
    v.schema = schema;
    v.arena = arena;
    v.found = found;
    v.depth = 0;
    if (scn_str_is(id, SCN_SETTINGS_ID)) {
        check(&v, &schema->settings, root, root);
        return;
    }
    check_id(&v, root);
    scn_field holder = scn_field_find(scn_field_root(schema, id, root), schema->components_path);
    if (!holder.node || !schema->components.field_count) {
        return;
    }
    for (; v.depth < schema->components_path.count; v.depth++) {
        v.keys[v.depth] = schema->components_path.keys[v.depth];
    }
    check_components(&v, holder);
}
