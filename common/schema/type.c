// What can be asked of a type once it has been read.
#include "common/schema/schema.h"

const scn_type *scn_type_field(const scn_type *type, scn_str name) {
    for (size_t i = 0; type && i < type->field_count; i++) {
        if (scn_str_equal(type->fields[i].name, name)) {
            return &type->fields[i];
        }
    }
    return NULL;
}

static scn_node zero_vector(size_t length, scn_arena *arena) {
    scn_node *items = scn_arena_alloc(arena, length * sizeof *items);
    for (size_t i = 0; i < length; i++) {
        items[i] = scn_node_plain(SCN_STR("0"));
    }
    scn_node vector = scn_node_collection(SCN_LIST, items, length);
    vector.flow = true;
    return vector;
}

// Optional fields are left out unless they have a default, as the engine's own writer would.
static scn_node default_map(const scn_type *type, scn_arena *arena) {
    scn_node *items = scn_arena_alloc(arena, type->field_count * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const scn_type *field = &type->fields[i];
        if (!field->required && !field->initial) {
            continue;
        }
        items[count] = *scn_type_default(field, arena);
        items[count++].key = field->name;
    }
    return scn_node_collection(SCN_MAP, items, count);
}

static scn_node zero_of(const scn_type *type, scn_arena *arena) {
    switch (type->kind) {
    case SCN_TYPE_STRING:
        return scn_node_string(SCN_STR(""));
    case SCN_TYPE_BOOL:
        return scn_node_plain(SCN_STR("false"));
    case SCN_TYPE_VECTOR:
        return zero_vector(type->length, arena);
    case SCN_TYPE_ENUM:
        return type->values->items[0];
    case SCN_TYPE_MAP:
        return default_map(type, arena);
    case SCN_TYPE_LIST:
        return scn_node_collection(SCN_LIST, NULL, 0);
    default:
        return scn_node_plain(SCN_STR("0"));
    }
}

const scn_node *scn_type_default(const scn_type *type, scn_arena *arena) {
    if (type->initial) {
        return type->initial;
    }
    scn_node zero = zero_of(type, arena);
    return scn_arena_copy(arena, &zero, sizeof zero);
}

const scn_type *scn_type_resolve(const scn_schema *schema, const scn_type *type,
                                 const scn_node *owner) {
    if (!type || !type->typed_by.len) {
        return type;
    }
    return scn_type_field(&schema->script_types,
                          scn_node_text(scn_node_get(owner, type->typed_by)));
}
