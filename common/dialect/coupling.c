#include "common/dialect/coupling.h"

#include "common/base/number.h"
#include "common/dialect/shape.h"
#include "common/dialect/values.h"

enum {
    LONGEST_VECTOR = 4,
    MOST_SIZES = 8,   // integers beside a list that are tried as its sizes
    WIDEST_MAP = 256, // a larger one is data, and no component
};

static scn_coupling group_of(scn_coupling_kind kind, scn_path path, const scn_str *keys,
                             size_t count, scn_arena *arena) {
    scn_path *members = scn_arena_alloc(arena, count * sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i] = scn_path_join(arena, path, keys[i]);
    }
    return (scn_coupling){kind, members, count};
}

static bool holds_script_fields(scn_str key) {
    static const char *const keys[] = {"scriptfields", "storedfields", "fields", "scriptdata",
                                       "fieldvalues",  "properties",   NULL};
    return scn_word_among(key, keys);
}

// The key beside these script fields that names their class; empty if there is none.
static scn_str class_key(scn_field map, scn_str fields) {
    static const char *const keys[] = {"classname",    "class",      "scriptclass", "scriptname",
                                       "modulename",   "scriptpath", "scriptid",    "classhandle",
                                       "scripthandle", "script",     NULL};
    const scn_type *type = scn_type_field(map.type, fields);
    if (type) {
        return type->class_from;
    }
    for (size_t i = 0; holds_script_fields(fields) && i < map.node->count; i++) {
        const scn_node *entry = &map.node->items[i];
        if (entry->kind == SCN_SCALAR && scn_word_among(entry->key, keys)) {
            return entry->key;
        }
    }
    return (scn_str){0};
}

// An integer beside a list, or a vector of them, as in `Size: [8, 8]`.
typedef struct size {
    scn_str key;
    uint64_t value; // of a vector, the product
    bool is_vector;
    bool named; // its key sounds like a size
} size;

static bool read_size(const scn_node *entry, size *read) {
    static const char *const words[] = {"width", "height", "depth", "size", "count",      "length",
                                        "num",   "row",    "col",   "dim",  "resolution", NULL};
    static const char *const letters[] = {"w", "h", "n", NULL};
    static const uint64_t largest = 1 << 20;
    *read = (size){entry->key, 1, entry->kind != SCN_SCALAR, false};
    size_t count = read->is_vector ? entry->count : 1;
    if (read->is_vector && (count < 2 || count > 3)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t factor = 0;
        if (!scn_parse_u64(scn_node_text(read->is_vector ? &entry->items[i] : entry), &factor) ||
            factor > largest) {
            return false;
        }
        read->value *= factor;
    }
    read->named = scn_word_among(entry->key, letters) || scn_word_contains_any(entry->key, words);
    // Any list would have an unrelated 0 or 1 among its sizes.
    return read->named || (read->value > 1 && !read->is_vector);
}

typedef struct sizes {
    size items[MOST_SIZES];
    size_t count;
} sizes;

static size_t bits_in(unsigned set) {
    return set ? (set & 1) + bits_in(set >> 1) : 0;
}

// Of a list of rows, each of which is a list or a text; 0 for any other.
static size_t width_of(const scn_node *list) {
    const scn_node *row = list->kind == SCN_LIST && list->count ? list->items : NULL;
    if (row && row->kind == SCN_SCALAR) {
        return row->plain && scn_is_number(row->text) ? 0 : row->text.len;
    }
    return row && row->kind == SCN_LIST ? row->count : 0;
}

static bool has_cells(const scn_node *value, uint64_t cells) {
    if (value->kind == SCN_SCALAR) {
        return value->text.len >= cells &&
               (scn_sounds_like_cells(value->key) || scn_str_is(value->key, "Data"));
    }
    return value->kind == SCN_LIST &&
           (value->count == cells || value->count * width_of(value) == cells);
}

// Whether the first item is a layer of that many cells, or has one.
static bool has_layers(const scn_node *value, uint64_t cells) {
    const scn_node *layer = value->count ? value->items : NULL;
    for (size_t i = 0; layer && layer->kind == SCN_MAP && i < layer->count; i++) {
        if (has_cells(&layer->items[i], cells)) {
            return true;
        }
    }
    return layer && has_cells(layer, cells);
}

// Whether the sizes in `set` are those of the list, and in what way.
static scn_coupling_kind fit_of(const sizes *all, unsigned set, const scn_node *list) {
    uint64_t product = 1;
    bool named = true;
    bool has_height = false;
    size_t dimensions = 0;
    for (size_t i = 0; i < all->count; i++) {
        const size *one = &all->items[i];
        if (set >> i & 1) {
            product *= one->value;
            named = named && one->named;
            has_height = has_height || one->is_vector || one->value == list->count;
            dimensions += one->is_vector ? 2 : 1;
        }
    }
    size_t width = width_of(list);
    if (dimensions == 2 && width && has_height && product == width * list->count) {
        return SCN_COUPLING_ROWS;
    }
    if (named && dimensions == 2 && product > LONGEST_VECTOR &&
        (list->kind == SCN_SCALAR ? has_cells(list, product) : has_layers(list, product))) {
        return SCN_COUPLING_GRID;
    }
    if (list->kind != SCN_LIST || product != list->count || dimensions > 3 ||
        (!named && (dimensions == 1 || !product))) {
        return SCN_COUPLING_NONE;
    }
    return dimensions == 1 ? SCN_COUPLING_SIZE : SCN_COUPLING_GRID;
}

// Every size that takes part in some fit belongs to the group.
static scn_coupling sizes_of(const scn_node *map, scn_path path, const scn_node *list,
                             scn_arena *arena) {
    sizes all = {.count = 0};
    for (size_t i = 0; i < map->count && all.count < MOST_SIZES; i++) {
        all.count += &map->items[i] != list && read_size(&map->items[i], &all.items[all.count]);
    }
    scn_coupling_kind kind = SCN_COUPLING_NONE;
    unsigned fitting = 0;
    for (unsigned set = 1; set < 1U << all.count; set++) {
        scn_coupling_kind fit = bits_in(set) <= 3 ? fit_of(&all, set, list) : SCN_COUPLING_NONE;
        fitting |= fit ? set : 0;
        kind = fit > kind ? fit : kind;
    }
    scn_str keys[MOST_SIZES + 1] = {list->key};
    size_t count = 1;
    for (size_t i = 0; i < all.count; i++) {
        if (fitting >> i & 1) {
            keys[count++] = all.items[i].key;
        }
    }
    return kind ? group_of(kind, path, keys, count, arena) : (scn_coupling){0};
}

// Three floats beside `Columns: 3` are a position all the same.
static bool could_have_sizes(scn_field list) {
    const scn_node *node = list.node;
    if (!node || (list.type && list.type->kind == SCN_TYPE_VECTOR)) {
        return false;
    }
    if (node->kind != SCN_LIST) {
        return node->kind == SCN_MAP ? scn_word_contains(list.key, "layers")
                                     : has_cells(node, LONGEST_VECTOR + 1);
    }
    return node->count > LONGEST_VECTOR || !node->count || node->items->kind != SCN_SCALAR ||
           !scn_sounds_like_vector(list.key);
}

scn_coupling scn_coupling_of_entry(scn_field map, scn_path path, scn_str key, scn_arena *arena) {
    if (!map.node || map.node->kind != SCN_MAP || map.node->count > WIDEST_MAP) {
        return (scn_coupling){0};
    }
    const scn_str keys[] = {key, class_key(map, key)};
    if (keys[1].len) {
        return group_of(SCN_COUPLING_CLASS, path, keys, SCN_COUNT(keys), arena);
    }
    scn_field list = scn_field_child(map, key);
    return could_have_sizes(list) ? sizes_of(map.node, path, list.node, arena) : (scn_coupling){0};
}

size_t scn_coupling_member(const scn_coupling *group, scn_path path) {
    size_t i = 0;
    while (i < group->count && !scn_path_within(path, group->members[i]) &&
           !scn_path_within(group->members[i], path)) {
        i++;
    }
    return i;
}

static void add_if_member(scn_coupling group, scn_path path, scn_couplings *groups) {
    if (scn_coupling_member(&group, path) < group.count) {
        SCN_PUSH(*groups, group);
    }
}

// The groups in which the last key of `path` gives a list its meaning. Engines leave an empty list
// of script fields out, so that one is looked for by name too.
static void add_led_groups(scn_field map, scn_path path, scn_arena *arena, scn_couplings *groups) {
    scn_path above = {path.keys, path.count - 1};
    size_t first = groups->count;
    for (size_t i = 0; map.node->count <= WIDEST_MAP && i < map.node->count; i++) {
        const scn_node *entry = &map.node->items[i];
        if ((entry->kind != SCN_SCALAR || scn_node_is_null(entry) || has_cells(entry, 1)) &&
            !scn_str_equal(entry->key, path.keys[above.count])) {
            add_if_member(scn_coupling_of_entry(map, above, entry->key, arena), path, groups);
        }
    }
    scn_str usual = SCN_STR("ScriptFields");
    for (size_t i = 0; map.type && i < map.type->field_count; i++) {
        usual = map.type->fields[i].class_from.len ? map.type->fields[i].name : usual;
    }
    if (groups->count == first && !scn_str_equal(usual, path.keys[above.count])) {
        add_if_member(scn_coupling_of_entry(map, above, usual, arena), path, groups);
    }
}

void scn_couplings_at(scn_field root, scn_path path, scn_arena *arena, scn_couplings *groups) {
    const scn_merging *rules = &root.schema->merging;
    for (size_t i = 0; i < rules->group_count; i++) {
        add_if_member(
            (scn_coupling){SCN_COUPLING_DECLARED, rules->groups[i].items, rules->groups[i].count},
            path, groups);
    }
    scn_field map = root;
    for (size_t depth = 0; map.node && depth < path.count; depth++) {
        scn_path above = {path.keys, depth};
        add_if_member(scn_coupling_of_entry(map, above, path.keys[depth], arena), path, groups);
        if (depth + 1 == path.count && map.node->kind == SCN_MAP) {
            add_led_groups(map, path, arena, groups);
        }
        map = scn_field_child(map, path.keys[depth]);
    }
}

bool scn_is_local_transform(scn_path path) {
    static const char *const keys[] = {"translation",   "position",      "rotation",   "scale",
                                       "localposition", "localrotation", "localscale", NULL};
    for (size_t i = 0; i < path.count; i++) {
        if (scn_word_contains(path.keys[i], "transform") || scn_word_among(path.keys[i], keys)) {
            return true;
        }
    }
    return false;
}
