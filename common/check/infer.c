// Every value seen narrows a `shape`, and the shapes are then written as types. A type is given
// only when every example has it, so the examples always pass.
#include "common/check/infer.h"

#include "common/base/number.h"
#include "common/dialect/hierarchy.h"
#include "common/dialect/shape.h"

// The ways of reading a value. A shape keeps those that suit all of its examples.
enum {
    AS_STRING = 1 << 0,
    AS_BOOL = 1 << 1,
    AS_INT = 1 << 2,
    AS_FLOAT = 1 << 3,
    AS_VEC2 = 1 << 4, // and one bit further for each longer vector
    AS_VEC3 = 1 << 5,
    AS_VEC4 = 1 << 6,
    AS_MAP = 1 << 7,
    AS_LIST = 1 << 8,
    AS_ANYTHING = (1 << 9) - 1,
    LONGEST_COUNT = 9, // digits; longer whole numbers are handles or ids
    MOST_FIELDS = 256, // a map with more keys is a table of data
    DEEPEST = 24,      // a type takes two levels of the schema for each of the value
};

typedef struct shape {
    scn_str name;
    unsigned readings;
    size_t seen;
    size_t held;  // by how many of the maps above it
    size_t stamp; // of the latest map that had it
    bool large;   // a whole number too long to be a float
    bool refers;
    bool named;             // every one is a map with a Name
    const scn_node *common; // the value that most examples have, by a majority vote
    size_t lead;
    scn_table fields;
    struct shape *item;
} shape;

typedef struct inference {
    scn_arena arena;
    SCN_VECTOR(shape *) shapes;
    size_t stamp;
    const scn_scene *scene;
    shape *settings;
    shape *entities;
    scn_path name_path;
    bool names_differ;
    bool hierarchies_differ;
    scn_hierarchy hierarchy;
} inference;

static shape *new_shape(inference *in, scn_str name) {
    shape blank = {.name = scn_str_copy(&in->arena, name), .readings = AS_ANYTHING, .named = true};
    shape *made = scn_arena_copy(&in->arena, &blank, sizeof blank);
    SCN_PUSH(in->shapes, made);
    return made;
}

static unsigned readings_of(const scn_node *node) {
    if (node->kind == SCN_MAP) {
        return AS_MAP;
    }
    if (node->kind == SCN_LIST) {
        bool vector = node->count >= 2 && node->count <= 4;
        for (size_t i = 0; vector && i < node->count; i++) {
            vector = scn_is_float(scn_node_text(&node->items[i]));
        }
        return AS_LIST | (vector ? (unsigned)AS_VEC2 << (node->count - 2) : 0);
    }
    if (scn_node_is_null(node)) {
        return AS_STRING | AS_MAP | AS_LIST;
    }
    bool flag = scn_is_flag(node->text);
    return AS_STRING | (flag ? AS_BOOL : 0) | (scn_is_integer(node->text) ? AS_INT : 0) |
           (scn_is_float(node->text) ? AS_FLOAT : 0);
}

static void vote(inference *in, shape *s, const scn_node *node) {
    if (s->lead == 0) {
        s->common = scn_node_copy(&in->arena, node);
    }
    if (scn_node_equal(s->common, node)) {
        s->lead++;
    } else {
        s->lead--;
    }
}

static void observe(inference *in, shape *s, const scn_node *node, size_t depth) {
    unsigned readings = readings_of(node);
    s->readings &= depth < DEEPEST ? readings : 0;
    s->seen++;
    s->named = s->named && scn_node_text(scn_node_child(node, "Name")).len && node->count > 1;
    if (readings & (AS_STRING | AS_VEC2 | AS_VEC3 | AS_VEC4)) {
        vote(in, s, node);
    }
    s->large = s->large || ((readings & AS_INT) && node->text.len > LONGEST_COUNT);
    s->refers = s->refers || (scn_id_is_distinctive(scn_node_text(node)) &&
                              scn_scene_find(in->scene, node->text));
    size_t stamp = ++in->stamp;
    for (size_t i = 0; s->readings && i < node->count; i++) {
        const scn_node *item = &node->items[i];
        shape *part = node->kind == SCN_LIST ? s->item : scn_table_get(&s->fields, item->key);
        if (!part) {
            part = new_shape(in, item->key);
            if (node->kind == SCN_LIST) {
                s->item = part;
            } else {
                scn_table_put(&s->fields, part->name, part);
            }
        }
        // The loader reads the first of a repeated key, but every repeated component is checked.
        bool repeated = node->kind == SCN_MAP && part->stamp == stamp;
        part->stamp = stamp;
        part->held += !repeated;
        if (!repeated || depth < 2) {
            observe(in, part, item, depth + 1);
        }
    }
}

static void observe_scene(inference *in, scn_scene *scene) {
    scn_arena scratch = {0};
    in->scene = scene;
    observe(in, in->settings,
            scn_entity_parse(scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)), &scratch), 2);
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor)) != NULL;) {
        scn_arena_reset(&scratch);
        const scn_node *root = scn_entity_parse(entity, &scratch);
        observe(in, in->entities, root, 0);
        scn_path path;
        if (!scn_scene_name_node(scene, root, &scratch, &path)) {
            continue;
        }
        if (in->name_path.count == 0) {
            in->name_path = scn_path_copy(&in->arena, path);
        }
        in->names_differ = in->names_differ || !scn_path_equal(path, in->name_path);
    }
    scn_arena_free(&scratch);
    const scn_hierarchy *seen = scn_schema_likely_hierarchy(scn_scene_schema(scene));
    if (seen->parent.count && in->hierarchy.parent.count) {
        in->hierarchies_differ =
            in->hierarchies_differ || !scn_path_equal(seen->parent, in->hierarchy.parent);
    }
    if (seen->parent.count && (!in->hierarchy.children.count || seen->handle_key.len)) {
        in->hierarchy = *seen;
    }
}

typedef SCN_VECTOR(scn_node) entries;

static void add_entry(entries *map, scn_str key, scn_node value) {
    value.key = key;
    SCN_PUSH(*map, value);
}

static void add(entries *map, const char *key, scn_node value) {
    add_entry(map, scn_str_of(key), value);
}

static scn_node word(const char *text) {
    return scn_node_plain(scn_str_of(text));
}

// Moves the entries into the arena.
static scn_node close_map(inference *in, entries *map, scn_node_kind kind, bool flow) {
    const scn_node *items = scn_arena_copy(&in->arena, map->items, map->count * sizeof *items);
    scn_node node = scn_node_collection(kind, items, map->count);
    node.flow = flow;
    free(map->items);
    return node;
}

static bool is_text_key(scn_str key) {
    return scn_word_contains(key, "name") || scn_word_contains(key, "path") ||
           scn_str_ends(key, "Text") || scn_str_ends(key, "String");
}

// A whole number may only happen to be whole, so it is an int only where its name or size says so.
static bool is_counted(const shape *s) {
    static const char *const words[] = {"count", "index", "type", "mode", "layer", "handle", NULL};
    for (const char *const *part = words; *part; part++) {
        if (scn_word_contains(s->name, *part)) {
            return true;
        }
    }
    return s->large || scn_str_ends(s->name, "ID") || scn_str_ends(s->name, "Id");
}

static const char *type_name(const shape *s) {
    bool color = scn_word_contains(s->name, "colo");
    if (s->readings & AS_STRING) {
        if (s->refers) {
            return "entity";
        }
        if (s->readings & AS_BOOL) {
            return "bool";
        }
        // Left untyped, a long number is still recognised whenever it names an entity.
        if (s->readings & AS_MAP || s->large) {
            return "any";
        }
        if (!(s->readings & AS_FLOAT) || is_text_key(s->name)) {
            return "string";
        }
        return (s->readings & AS_INT) && is_counted(s) ? "int" : "float";
    }
    if ((s->readings & (AS_VEC2 | AS_VEC3 | AS_VEC4)) && !s->item->large) {
        return s->readings & AS_VEC2   ? "vec2"
               : s->readings & AS_VEC3 ? (color ? "color3" : "vec3")
                                       : (color ? "color4" : "vec4");
    }
    return s->readings & AS_MAP ? "map" : s->readings & AS_LIST ? "list" : "any";
}

static bool has_fields(const shape *s) {
    return (s->readings & AS_MAP) && s->fields.count && s->fields.count <= MOST_FIELDS &&
           !scn_is_integer(s->fields.items[0].key);
}

static bool is_zero(const scn_node *value) {
    static const char *const zeros[] = {"0", "-0", "false", "", NULL};
    for (size_t i = 0; i < value->count; i++) {
        if (!is_zero(&value->items[i])) {
            return false;
        }
    }
    return value->kind != SCN_SCALAR || scn_str_among(value->text, zeros);
}

// What most examples hold, unless that is the type's own zero. Otherwise a scale or a colour gets
// ones, since zeros would make a new entity invisible.
static const scn_node *default_of(inference *in, const shape *s, const char *type) {
    if (!s->readings || s->refers || s->large || (s->readings & AS_MAP) ||
        strcmp(type, "list") == 0) {
        return NULL;
    }
    if (s->seen > 1 && s->lead * 2 > s->seen) {
        return is_zero(s->common) ? NULL : s->common;
    }
    if (!(s->readings & AS_LIST) ||
        !(scn_word_contains(s->name, "scale") || scn_word_contains(s->name, "colo"))) {
        return NULL;
    }
    entries ones = {0};
    for (size_t i = 0; i < s->common->count; i++) {
        add(&ones, "", word("1"));
    }
    scn_node vector = close_map(in, &ones, SCN_LIST, true);
    return scn_arena_copy(&in->arena, &vector, sizeof vector);
}

static scn_node type_of(inference *in, const shape *s, bool required);

static scn_node fields_of(inference *in, const shape *s) {
    entries fields = {0};
    // The value of a script field has whatever type its neighbour names.
    bool variant = s->named && scn_table_get(&s->fields, SCN_STR("Type"));
    for (size_t i = 0; i < s->fields.count; i++) {
        shape field = *(const shape *)s->fields.items[i].value;
        if (variant && (scn_str_is(field.name, "Data") || scn_str_is(field.name, "Value"))) {
            field.readings = 0;
        }
        add_entry(&fields, field.name, type_of(in, &field, field.held == s->seen));
    }
    return close_map(in, &fields, SCN_MAP, false);
}

static scn_node type_of(inference *in, const shape *s, bool required) {
    const char *name = type_name(s);
    bool listed = strcmp(name, "list") == 0 && s->item && has_fields(s->item);
    const scn_node *initial = required ? default_of(in, s, name) : NULL;
    if (!has_fields(s) && !listed && !initial) {
        return scn_node_plain(scn_str_format(&in->arena, "%s%s", name, required ? "" : "?"));
    }
    entries type = {0};
    if (!required) {
        add(&type, "Required", word("false"));
    }
    if (listed) {
        if (s->item->named) {
            add(&type, "Key", word("Name"));
        }
        add(&type, "Items", type_of(in, s->item, true));
    } else if (has_fields(s)) {
        add(&type, "Fields", fields_of(in, s));
    } else {
        add(&type, "Type", word(name));
        add(&type, "Default", *initial);
    }
    return close_map(in, &type, SCN_MAP, !listed && !has_fields(s));
}

static void add_components(inference *in, entries *schema, scn_path id_path) {
    const shape *holder = in->entities;
    const shape *inner = id_path.count > 1 ? scn_table_get(&holder->fields, id_path.keys[0]) : NULL;
    if (inner && scn_is_label_key(inner->name) && (inner->readings & AS_MAP)) {
        add(schema, "ComponentsIn", scn_path_node(&in->arena, (scn_path){id_path.keys, 1}));
        holder = inner;
        id_path = (scn_path){id_path.keys + 1, id_path.count - 1};
    }
    entries components = {0};
    entries usual = {0};
    for (size_t i = 0; i < holder->fields.count; i++) {
        const shape *s = holder->fields.items[i].value;
        if (id_path.count && scn_str_equal(s->name, id_path.keys[0])) {
            continue;
        }
        add_entry(&components, s->name, has_fields(s) ? fields_of(in, s) : word(type_name(s)));
        bool names = in->name_path.count > 1 &&
                     scn_str_equal(s->name, in->name_path.keys[in->name_path.count - 2]);
        if (s->held == holder->seen &&
            (names || scn_word_contains(s->name, "transform") || (s->held > 1 && has_fields(s)))) {
            add(&usual, "", scn_node_string(s->name));
        }
    }
    if (usual.count) {
        add(schema, "NewEntity", close_map(in, &usual, SCN_LIST, true));
    }
    add(schema, "Components", close_map(in, &components, SCN_MAP, false));
}

static void add_path(inference *in, entries *map, const char *key, scn_path path) {
    if (path.count) {
        add(map, key, scn_path_node(&in->arena, path));
    }
}

// The path that every scene with entities has; empty if they differ, to be worked out each time.
static scn_path shared_path(scn_scene *const *scenes, size_t count,
                            scn_path (*path_of)(const scn_scene *)) {
    scn_path shared = {0};
    for (size_t i = 0; i < count; i++) {
        if (scn_scene_count(scenes[i]) == 0) {
            continue;
        }
        if (shared.count && !scn_path_equal(shared, path_of(scenes[i]))) {
            return (scn_path){0};
        }
        shared = path_of(scenes[i]);
    }
    return shared;
}

// The key that leads to the entity list is no setting, in any of the scenes.
static void drop_lists(inference *in, scn_scene *const *scenes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        scn_table_remove(&in->settings->fields, scn_scene_list_path(scenes[i]).keys[0]);
    }
}

void scn_schema_infer(scn_buf *out, scn_str name, scn_scene *const *scenes, size_t count) {
    inference in = {0};
    in.settings = new_shape(&in, (scn_str){0});
    in.entities = new_shape(&in, (scn_str){0});
    for (size_t i = 0; i < count; i++) {
        observe_scene(&in, scenes[i]);
    }
    drop_lists(&in, scenes, count);
    scn_path id_path = shared_path(scenes, count, scn_scene_id_path);
    entries schema = {0};
    add(&schema, "Schema", scn_node_string(name.len ? name : SCN_STR("inferred")));
    add_path(&in, &schema, "List", shared_path(scenes, count, scn_scene_list_path));
    add_path(&in, &schema, "Id", id_path);
    add_path(&in, &schema, "Name", in.names_differ ? (scn_path){0} : in.name_path);
    if (in.settings->fields.count) {
        add(&schema, "Settings", fields_of(&in, in.settings));
    }
    if (in.hierarchy.parent.count && !in.hierarchies_differ) {
        add(&schema, "Hierarchy", scn_hierarchy_node(&in.hierarchy, &in.arena));
    }
    add_components(&in, &schema, id_path);
    scn_node document = close_map(&in, &schema, SCN_MAP, false);
    scn_write_document(out, &document, &(scn_style){.empty_in_line = true});
    for (size_t i = 0; i < in.shapes.count; i++) {
        scn_table_free(&in.shapes.items[i]->fields);
    }
    free((void *)in.shapes.items);
    scn_arena_free(&in.arena);
}
