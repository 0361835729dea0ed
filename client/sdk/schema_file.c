// Writes the registry out as a schema (docs/schemas.md), over the text of a base schema.
#include "client/platform/file.h"
#include "client/platform/paths.h"
#include "client/sdk/level.h"
#include "client/sdk/registry.h"
#include "common/base/number.h"

static const scn_node empty_map = {.kind = SCN_MAP};

// A copy of `map`, which may be NULL, in which `key` holds `value`.
static const scn_node *with(scn_arena *arena, const scn_node *map, scn_str key, scn_node value) {
    map = map && map->kind == SCN_MAP ? map : &empty_map;
    const scn_node *old = scn_node_get(map, key);
    scn_node *nodes = scn_arena_alloc(arena, (map->count + 2) * sizeof *nodes);
    for (size_t i = 0; i < map->count; i++) {
        nodes[i] = map->items[i];
    }
    size_t count = map->count + (old == NULL);
    value.key = key;
    nodes[old ? (size_t)(old - map->items) : map->count] = value;
    nodes[count] = scn_node_collection(SCN_MAP, nodes, count);
    return &nodes[count];
}

static const scn_node *with_in(scn_arena *arena, const scn_node *root, const char *section,
                               scn_str key, const scn_node *value) {
    return with(arena, root, scn_str_of(section),
                *with(arena, scn_node_child(root, section), key, *value));
}

static scn_node names_of(const scn_member *held, scn_arena *arena) {
    size_t count = 0;
    while (held->names[count]) {
        count++;
    }
    scn_node *names = scn_arena_alloc(arena, (count + 1) * sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = scn_node_string(scn_str_of(held->names[i]));
    }
    return scn_node_collection(SCN_LIST, names, count);
}

static const scn_node *with_range(const scn_node *type, const scn_member *held, scn_arena *arena) {
    unsigned long long most = UINT64_MAX >> (64 - 8 * held->size + (held->as == SCN_AS_INT));
    scn_str least =
        held->as == SCN_AS_INT ? scn_str_format(arena, "-%llu", most + 1) : SCN_STR("0");
    type = with(arena, type, SCN_STR("Min"), scn_node_plain(least));
    return with(arena, type, SCN_STR("Max"), scn_node_plain(scn_str_format(arena, "%llu", most)));
}

// `value` is its default, or NULL.
static scn_node describe(const scn_member *held, const scn_node *value, scn_arena *arena) {
    scn_node name = scn_node_plain(scn_schema_type(held, arena));
    const scn_node *type = with(arena, NULL, SCN_STR("Type"), name);
    if (held->optional) {
        type = with(arena, type, SCN_STR("Required"), scn_node_plain(SCN_STR("false")));
    }
    if (held->as == SCN_AS_ENUM) {
        type = with(arena, type, SCN_STR("Values"), names_of(held, arena));
    } else if (held->as == SCN_AS_INT || held->as == SCN_AS_UINT) {
        type = with_range(type, held, arena);
    }
    if (value) {
        type = with(arena, type, SCN_STR("Default"), *value);
    }
    scn_buf line = {0};
    scn_write_inline(&line, type->count == 1 ? &name : type);
    return *scn_yaml_parse(arena, scn_buf_move(&line, arena), "a field", NULL);
}

// A map on the way to a field is required when any field in it is.
static const scn_node *with_field(scn_arena *arena, const scn_node *fields, scn_path path,
                                  scn_node type, bool required) {
    if (path.count > 1) {
        const scn_node *group = scn_node_get(fields, path.keys[0]);
        bool needed = required || scn_is_true(scn_node_text(scn_node_child(group, "Required")));
        const scn_node *inner =
            with_field(arena, scn_node_child(group, "Fields"),
                       (scn_path){path.keys + 1, path.count - 1}, type, required);
        group = with(arena, NULL, SCN_STR("Required"),
                     scn_node_plain(needed ? SCN_STR("true") : SCN_STR("false")));
        type = *with(arena, group, SCN_STR("Fields"), *inner);
    }
    return with(arena, fields, path.keys[0], type);
}

// The fields as `defaults` has them, or with no values when there are none to go by.
static bool list_fields(scn_record *record, scn_error *error) {
    const scn_component *component = record->component;
    if (component->defaults) {
        return scn_record_from_object(record, component->defaults, error);
    }
    for (const scn_member *member = component->members; member && member->name; member++) {
        scn_recorded field = {.held = *member};
        field.path = scn_path_join(record->arena, field.path, scn_str_of(member->name));
        if (!component->script &&
            !scn_path_parse(record->arena, scn_str_of(member->name), &field.path, error)) {
            return scn_error_context(error, "%s", component->name);
        }
        SCN_PUSH(record->fields, field);
    }
    return true;
}

static const scn_node *with_script_holder(const scn_node *root, scn_arena *arena) {
    const scn_node *holder = scn_yaml_parse(arena,
                                            SCN_STR("ClassName: string\n"
                                                    "ScriptFields:\n"
                                                    "  Required: false\n"
                                                    "  Key: Name\n"
                                                    "  ClassFrom: ClassName\n"
                                                    "  Items:\n"
                                                    "    Fields:\n"
                                                    "      Name: string\n"
                                                    "      Type: string\n"
                                                    "      Data: {TypedBy: Type}\n"),
                                            "the script component", NULL);
    return with_in(arena, root, "Components", SCN_STR("ScriptComponent"), holder);
}

static const scn_node *with_script_type(const scn_node *root, scn_member held, scn_arena *arena) {
    scn_str name = scn_str_of(scn_script_type(&held));
    if (scn_node_get(scn_node_child(root, "ScriptTypes"), name)) {
        return root;
    }
    // Several kinds of member share one type, so it must admit them all.
    held.optional = false;
    held.size = held.size < 2 ? 2 : held.size;
    held.as = scn_str_is(name, "Any")   ? SCN_AS_YAML
              : held.as == SCN_AS_ENUM  ? SCN_AS_TEXT
              : held.as == SCN_AS_COLOR ? SCN_AS_VECTOR
                                        : held.as;
    scn_node type = describe(&held, NULL, arena);
    return with_in(arena, root, "ScriptTypes", name, &type);
}

static const scn_node *with_component(const scn_node *root, const scn_component *component,
                                      scn_arena *arena, scn_error *error) {
    scn_record record = {component, arena, .failure = {0}};
    bool listed = scn_registry_check(component, error) && list_fields(&record, error);
    const scn_node *fields = &empty_map;
    for (size_t i = 0; listed && i < record.fields.count; i++) {
        const scn_recorded *field = &record.fields.items[i];
        // A default would put an optional field into every new component.
        bool shows_default = !field->held.optional || component->script;
        fields = with_field(arena, fields, field->path,
                            describe(&field->held, shows_default ? field->value : NULL, arena),
                            !field->held.optional);
        root = component->script ? with_script_type(root, field->held, arena) : root;
    }
    free(record.fields.items);
    free(record.removed.items);
    return listed ? with_in(arena, root, component->script ? "Scripts" : "Components",
                            scn_str_of(component->name), fields)
                  : NULL;
}

// By name, since the order of registration is the linker's.
static int by_name(const void *a, const void *b) {
    return scn_str_compare(scn_str_of((*(const scn_component *const *)a)->name),
                           scn_str_of((*(const scn_component *const *)b)->name));
}

static const scn_node *with_registry(const scn_schema *base, scn_arena *arena, scn_error *error) {
    SCN_VECTOR(const scn_component *) all = {0};
    bool scripts = false;
    for (const scn_component *each = scn_registered(NULL); each; each = scn_registered(each)) {
        SCN_PUSH(all, each);
        scripts |= each->script;
    }
    if (all.count > 0) {
        qsort(all.items, all.count, sizeof *all.items, by_name);
    }
    const scn_node *root = base->document;
    if (scripts && !scn_script_layout_of(base).declared) {
        root = with_script_holder(root, arena);
    }
    for (size_t i = 0; root && i < all.count; i++) {
        root = with_component(root, all.items[i], arena, error);
    }
    free(all.items);
    return root;
}

bool scn_save_schema(const char *file, const char *base) {
    scn_error *error = scn_thread_error();
    scn_schema *schema = scn_schema_named(base ? base : "generic", error);
    scn_arena arena = {0};
    const scn_node *root = schema ? with_registry(schema, &arena, error) : NULL;
    scn_buf text = {0};
    scn_schema *checked = NULL;
    file = file ? file : "";
    if (root) {
        const char *name = scn_filepath_name(file);
        size_t stem = strcspn(name, ".");
        scn_node title = scn_node_string(stem ? (scn_str){name, stem} : SCN_STR("engine"));
        scn_write_document(&text, with(&arena, root, SCN_STR("Schema"), title), &(scn_style){0});
        checked = scn_schema_read(scn_buf_str(&text), file, error);
    }
    bool saved = checked && scn_file_write(file, scn_buf_str(&text), error);
    scn_schema_release(checked);
    scn_schema_release(schema);
    scn_buf_free(&text);
    scn_arena_free(&arena);
    return saved;
}
