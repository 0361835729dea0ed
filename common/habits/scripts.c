#include "common/habits/scripts.h"

#include "common/base/number.h"
#include "common/dialect/editor.h"

#include <float.h>
#include <math.h>

// Where the schema does not say which of a script's settings names its class, all of them do.
static scn_str class_key_of(scn_field fields, scn_arena *arena) {
    const scn_node *script = fields.container;
    if (fields.type && fields.type->class_from.len) {
        return scn_node_text(scn_node_get(script, fields.type->class_from));
    }
    scn_buf key = {0};
    for (size_t i = 0; i < script->count; i++) {
        if (scn_may_name_script_class(script->items[i].key)) {
            scn_buf_format(&key, "%.*s ", SCN_FMT(scn_node_text(&script->items[i])));
        }
    }
    return scn_buf_move(&key, arena);
}

static bool script_at(scn_field root, scn_path path, bool declared, scn_arena *arena,
                      scn_script *script) {
    scn_field fields = scn_field_find(root, path);
    if (!fields.container || fields.container->kind != SCN_MAP) {
        return false;
    }
    *script = (scn_script){path, fields, class_key_of(fields, arena), declared};
    return true;
}

static void guess_scripts(scn_field root, scn_arena *arena, scn_scripts *scripts) {
    scn_path holder = root.schema->components_path;
    scn_fields components = {0};
    scn_field_parts(scn_field_find(root, holder), arena, &components);
    for (size_t i = 0; i < components.count; i++) {
        scn_field component = components.items[i];
        const scn_node *fields = scn_guess_script_fields(component.key, component.node);
        scn_script script;
        if (fields && script_at(root,
                                scn_path_join(arena, scn_path_join(arena, holder, component.key),
                                              fields->key),
                                false, arena, &script)) {
            SCN_PUSH(*scripts, script);
        }
    }
    free(components.items);
}

void scn_scripts_of(scn_field root, scn_arena *arena, scn_scripts *scripts) {
    scn_paths declared = root.schema->habits.script_fields;
    if (!declared.count) {
        guess_scripts(root, arena, scripts);
    }
    for (size_t i = 0; i < declared.count; i++) {
        scn_script script;
        if (script_at(root, declared.items[i], true, arena, &script)) {
            SCN_PUSH(*scripts, script);
        }
    }
}

bool scn_script_in(const scn_script *script, scn_field root, scn_arena *arena, scn_script *other) {
    return script_at(root, script->path, script->declared, arena, other) &&
           scn_str_equal(script->class_key, other->class_key);
}

// A value as it lies in an editor's memory, lowest byte first.
typedef struct image {
    unsigned char bytes[4 * sizeof(float)];
    size_t size;
} image;

static bool add_bits(image *out, uint64_t bits, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out->bytes[out->size++] = (unsigned char)(bits >> 8 * i);
    }
    return true;
}

static bool add_real(image *out, const scn_node *node, bool single) {
    double number;
    if (!scn_parse_double(scn_node_text(node), &number) || (single && fabs(number) > FLT_MAX)) {
        return false;
    }
    union {
        float single;
        double wide;
        uint32_t single_bits;
        uint64_t wide_bits;
    } as = {.wide = number};
    if (single) {
        as.single = (float)number;
    }
    return single ? add_bits(out, as.single_bits, 4) : add_bits(out, as.wide_bits, 8);
}

static bool add_integer(image *out, scn_str text, scn_str maximum) {
    bool negative = scn_str_starts(text, "-");
    uint64_t number;
    uint64_t most;
    if (!scn_parse_u64(scn_str_slice(text, negative, text.len), &number) ||
        !scn_parse_u64(maximum, &most)) {
        return false;
    }
    size_t size = most > UINT32_MAX ? 8 : most > UINT16_MAX ? 4 : most > UINT8_MAX ? 2 : 1;
    return add_bits(out, negative ? 0 - number : number, size);
}

static bool image_of(scn_field value, image *out) {
    switch (value.type && value.node ? value.type->kind : SCN_TYPE_ANY) {
    case SCN_TYPE_FLOAT:
    case SCN_TYPE_DOUBLE:
        return add_real(out, value.node, value.type->kind == SCN_TYPE_FLOAT);
    case SCN_TYPE_INT:
    case SCN_TYPE_ENTITY:
        return add_integer(out, scn_node_text(value.node), value.type->maximum);
    case SCN_TYPE_VECTOR:
        for (size_t i = 0; i < value.node->count; i++) {
            if (out->size == sizeof out->bytes || !add_real(out, &value.node->items[i], true)) {
                return false;
            }
        }
        return true;
    default:
        return false;
    }
}

bool scn_script_field_is_misread(scn_field loaded, scn_field saved) {
    for (size_t i = 0; loaded.type && i < loaded.type->field_count; i++) {
        const scn_type *slot = &loaded.type->fields[i];
        scn_field was = scn_field_child(loaded, slot->name);
        scn_field is = scn_field_child(saved, slot->name);
        image before = {0};
        image after = {0};
        if (slot->typed_by.len && was.type != is.type && image_of(was, &before) &&
            image_of(is, &after)) {
            return memcmp(before.bytes, after.bytes, after.size) == 0;
        }
    }
    return false;
}

bool scn_script_field_is_zero(scn_field field) {
    static const image zero;
    for (size_t i = 0; field.type && i < field.type->field_count; i++) {
        const scn_type *slot = &field.type->fields[i];
        if (!slot->typed_by.len) {
            continue;
        }
        scn_field value = scn_field_child(field, slot->name);
        image held = {0};
        return image_of(value, &held) ? memcmp(held.bytes, zero.bytes, sizeof zero.bytes) == 0
                                      : scn_str_is(scn_node_text(value.node), "false");
    }
    return false;
}
