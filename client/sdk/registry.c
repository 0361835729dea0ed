// Components register themselves before main, from files that know nothing of each other, so this
// is the library's one piece of global state. It is a list threaded through the descriptions, and
// allocates nothing.
#include "client/sdk/registry.h"

#include "client/sdk/codec.h"

#include <uv.h>

static uv_once_t once = UV_ONCE_INIT;
static uv_mutex_t lock;
static void *first;

static void make_lock(void) {
    if (uv_mutex_init(&lock) != 0) {
        abort(); // only for want of memory
    }
}

static void take_lock(void) {
    uv_once(&once, make_lock);
    uv_mutex_lock(&lock);
}

// The link that points at `component`, or else the one that ends the list.
static void **link_to(const scn_component *component) {
    void **link = &first;
    while (*link && *link != component) {
        link = &((scn_component *)*link)->reserved[0];
    }
    return link;
}

void scn_register(scn_component *component) {
    take_lock();
    void **link = link_to(component);
    if (component && !*link) {
        component->reserved[0] = NULL;
        *link = component;
    }
    uv_mutex_unlock(&lock);
}

void scn_unregister(scn_component *component) {
    take_lock();
    void **link = link_to(component);
    if (component && *link) {
        *link = component->reserved[0];
    }
    uv_mutex_unlock(&lock);
}

const scn_component *scn_registered(const scn_component *previous) {
    take_lock();
    const scn_component *next = previous ? previous->reserved[0] : first;
    uv_mutex_unlock(&lock);
    return next;
}

const scn_component *scn_registry_find(const char *name, scn_error *error) {
    const scn_component *found = NULL;
    size_t count = 0;
    take_lock();
    for (const scn_component *each = first; each && name; each = each->reserved[0]) {
        if (each->name && strcmp(each->name, name) == 0) {
            found = each;
            count++;
        }
    }
    uv_mutex_unlock(&lock);
    if (count == 0) {
        scn_fail(error, SCN_NOT_FOUND,
                 "\"%s\" is not registered; use SCN_REGISTER, in a file that the linker keeps",
                 name ? name : "");
    } else if (count > 1) {
        scn_fail(error, SCN_EXISTS,
                 "\"%s\" is registered twice; keep its description out of headers", name);
    }
    return count == 1 ? found : NULL;
}

bool scn_registry_check(const scn_component *component, scn_error *error) {
    if (!component->name || !component->name[0]) {
        return scn_fail(error, SCN_BAD_INPUT, "a registered component has no `name`; give it one");
    }
    for (const scn_member *member = component->members; member && member->name; member++) {
        if (!scn_codec_check(member, error)) {
            return scn_error_context(error, "%s.%s", component->name, member->name);
        }
    }
    return scn_registry_find(component->name, error) != NULL;
}

static bool describe_script_list(const scn_type *list, scn_script_layout *layout) {
    for (size_t i = 0; list->class_from.len && list->item && i < list->item->field_count; i++) {
        const scn_type *data = &list->item->fields[i];
        if (data->typed_by.len) {
            *layout =
                (scn_script_layout){layout->component, list->class_from, list->name, list->key,
                                    data->typed_by,    data->name,       true};
            return true;
        }
    }
    return false;
}

scn_script_layout scn_script_layout_of(const scn_schema *schema) {
    for (size_t i = 0; i < schema->components.field_count; i++) {
        const scn_type *component = &schema->components.fields[i];
        scn_script_layout layout = {.component = component->name};
        for (size_t f = 0; f < component->field_count; f++) {
            if (describe_script_list(&component->fields[f], &layout)) {
                return layout;
            }
        }
    }
    return (scn_script_layout){SCN_STR("ScriptComponent"),
                               SCN_STR("ClassName"),
                               SCN_STR("ScriptFields"),
                               SCN_STR("Name"),
                               SCN_STR("Type"),
                               SCN_STR("Data"),
                               false};
}

// Hazel writes its UByte as a character, which it cannot read back, so a small integer is a Short.
const char *scn_script_type(const scn_member *held) {
    static const char *const vectors[] = {"Vector2", "Vector3", "Vector4"};
    size_t floats = held->size / sizeof(float);
    switch (held->as) {
    case SCN_AS_BOOL:
        return "Bool";
    case SCN_AS_INT:
        return held->size <= 2 ? "Short" : held->size == 4 ? "Int" : "Long";
    case SCN_AS_UINT:
        return held->size <= 2 ? "UShort" : held->size == 4 ? "UInt" : "ULong";
    case SCN_AS_FLOAT:
        return held->size == sizeof(float) ? "Float" : "Double";
    case SCN_AS_VECTOR:
    case SCN_AS_COLOR:
        return floats >= 2 && floats <= 4 ? vectors[floats - 2] : "Any";
    case SCN_AS_ENTITY:
        return "Entity";
    case SCN_AS_YAML:
        return "Any";
    default:
        return "String";
    }
}

scn_str scn_schema_type(const scn_member *held, scn_arena *arena) {
    static const char *const names[] = {
        [SCN_AS_BOOL] = "bool",   [SCN_AS_INT] = "int",       [SCN_AS_UINT] = "int",
        [SCN_AS_FLOAT] = "float", [SCN_AS_VECTOR] = "list",   [SCN_AS_TEXT] = "string",
        [SCN_AS_ENUM] = "enum",   [SCN_AS_ENTITY] = "entity", [SCN_AS_YAML] = "any"};
    size_t floats = held->size / sizeof(float);
    if (held->as == SCN_AS_COLOR || (held->as == SCN_AS_VECTOR && floats >= 2 && floats <= 4)) {
        return scn_str_format(arena, "%s%zu", held->as == SCN_AS_COLOR ? "color" : "vec", floats);
    }
    bool wide = held->as == SCN_AS_FLOAT && held->size == sizeof(double);
    return scn_str_of(wide ? "double" : names[held->as]);
}
