// Finding entities and fields as a person names them, and changing them.
#include "common/merge/edit.h"

#include "common/base/nearest.h"
#include "common/base/number.h"
#include "common/merge/context.h"
#include "common/merge/learn.h"
#include "common/scene/hierarchy.h"
#include "common/scene/links.h"

// One entity opened for a request.
typedef struct opened {
    scn_arena *arena;
    scn_str id;
    scn_str name;
    scn_field root;
} opened;

static bool no_entity(scn_str id, scn_error *error) {
    return scn_fail(error, SCN_NOT_FOUND, "no entity has the id %.*s; `scenesync ls` lists them",
                    SCN_FMT(id));
}

// A name spelled with anything else may be escaped, folded or quoted in the text.
static bool is_written_as_is(scn_str name) {
    for (size_t i = 0; i < name.len; i++) {
        char lower = (char)(name.ptr[i] | 0x20);
        if (!(lower >= 'a' && lower <= 'z') && !(name.ptr[i] >= '0' && name.ptr[i] <= '9')) {
            return false;
        }
    }
    return true;
}

// Parses entities to learn their names, so a very large scene is searched only in part.
static void suggest_entity(const scn_scene *scene, scn_str typed, scn_error *error) {
    enum {
        SEARCHED = 10000
    };
    scn_nearest nearest = {.typed = typed};
    scn_arena names = {0};
    scn_arena arena = {0};
    size_t cursor = 0;
    for (size_t i = 0; i < SEARCHED; i++) {
        const scn_entity *entity = scn_scene_next(scene, &cursor);
        if (!entity) {
            break;
        }
        scn_arena_reset(&arena);
        if (scn_nearest_consider(&nearest, scn_scene_name_of(scene, entity, &arena))) {
            nearest.word = scn_str_copy(&names, nearest.word);
        }
    }
    scn_fail(error, SCN_NOT_FOUND, "no entity has the id or name %.*s%s; `scenesync ls` lists them",
             SCN_FMT(typed), scn_nearest_hint(&nearest, &names));
    scn_arena_free(&arena);
    scn_arena_free(&names);
}

const scn_entity *scn_edit_lookup(const scn_scene *scene, scn_str id_or_name, scn_error *error) {
    enum {
        SHOWN = 5
    };
    const scn_entity *found = scn_scene_find(scene, id_or_name);
    if (found) {
        return found;
    }
    scn_arena arena = {0};
    scn_buf ids = {0};
    bool searchable = is_written_as_is(id_or_name);
    size_t matches = 0;
    size_t cursor = 0;
    for (const scn_entity *entity; id_or_name.len && (entity = scn_scene_next(scene, &cursor));) {
        scn_arena_reset(&arena);
        if ((searchable && !scn_str_contains(scn_entity_text(entity), id_or_name)) ||
            !scn_str_equal(scn_scene_name_of(scene, entity, &arena), id_or_name)) {
            continue;
        }
        found = entity;
        if (matches++ < SHOWN) {
            scn_buf_format(&ids, "%s%.*s", ids.len ? ", " : "", SCN_FMT(scn_entity_id(entity)));
        }
    }
    if (matches == 0 && error) {
        suggest_entity(scene, id_or_name, error);
    } else if (matches > 1) {
        scn_fail(error, SCN_BAD_INPUT, "%zu entities are called %.*s; give one's id: %s%s", matches,
                 SCN_FMT(id_or_name), ids.ptr, matches > SHOWN ? ", ..." : "");
    }
    scn_buf_free(&ids);
    scn_arena_free(&arena);
    return matches == 1 ? found : NULL;
}

static bool open_entity(opened *o, const scn_scene *scene, scn_str id, scn_arena *arena,
                        scn_error *error) {
    const scn_entity *entity = scn_scene_find(scene, id);
    *o = (opened){.arena = arena, .id = id, .name = id};
    if (!entity) {
        return no_entity(id, error);
    }
    o->root = scn_field_root(scn_scene_schema(scene), id, scn_entity_parse(entity, arena));
    const scn_node *name = scn_str_is(id, SCN_SETTINGS_ID)
                               ? NULL
                               : scn_scene_name_node(scene, o->root.node, arena, NULL);
    if (name) {
        o->name = name->text;
    }
    return true;
}

// Says what there is at the point where the path goes astray.
static bool no_field(const opened *o, scn_path path, scn_error *error) {
    enum {
        SHOWN = 12
    };
    scn_field field = o->root;
    size_t depth = 0;
    while (depth < path.count && scn_field_child(field, path.keys[depth]).node) {
        field = scn_field_child(field, path.keys[depth++]);
    }
    scn_fields parts = {0};
    scn_field_parts(field, o->arena, &parts);
    scn_nearest nearest = {.typed = depth < path.count ? path.keys[depth] : SCN_STR("")};
    for (size_t i = 0; i < parts.count; i++) {
        scn_nearest_consider(&nearest, parts.items[i].key);
    }
    scn_buf known = {0};
    for (size_t i = 0; i < parts.count && i < SHOWN; i++) {
        scn_buf_format(&known, "%s%.*s", i ? ", " : "; there is ", SCN_FMT(parts.items[i].key));
    }
    scn_str text = scn_path_text(o->arena, path);
    scn_fail(error, SCN_NOT_FOUND, "%.*s has no %.*s%s%s", SCN_FMT(o->name), SCN_FMT(text),
             scn_nearest_hint(&nearest, o->arena),
             known.len ? known.ptr : "; `scenesync get` shows what it holds");
    scn_buf_free(&known);
    free(parts.items);
    return false;
}

// Which item of the list that holds `field` its key picks, as "2" or "z" picks the third.
static bool picks_item(scn_field field, size_t *index) {
    static const char axes[] = "xyzwrgba";
    uint64_t number = 0;
    if (field.node || !field.container || field.container->kind != SCN_LIST) {
        return false;
    }
    const char *axis = field.key.len == 1 ? memchr(axes, field.key.ptr[0], sizeof axes - 1) : NULL;
    if (axis) {
        number = (uint64_t)(axis - axes) % 4;
    } else if (!scn_parse_u64(field.key, &number)) {
        return false;
    }
    *index = (size_t)number;
    return number < field.container->count;
}

const scn_node *scn_edit_get(const scn_scene *scene, scn_str id, scn_path path, scn_arena *arena,
                             scn_error *error) {
    opened o;
    if (!open_entity(&o, scene, id, arena, error)) {
        return NULL;
    }
    scn_field field = o.root;
    for (size_t i = 0, index = 0; i < path.count; i++) {
        field = scn_field_child(field, path.keys[i]);
        if (picks_item(field, &index)) {
            field.node = &field.container->items[index];
        }
    }
    if (!field.node) {
        no_field(&o, path, error);
    }
    return field.node;
}

// A copy of `container` in which the item at `index`, or a new last one, is `value`.
static const scn_node *with_item(scn_arena *arena, const scn_node *container, size_t index,
                                 scn_str key, const scn_node *value) {
    size_t count = container->count + (index == container->count);
    scn_node *nodes = scn_arena_alloc(arena, (count + 1) * sizeof *nodes);
    for (size_t i = 0; i < container->count; i++) {
        nodes[i] = container->items[i];
    }
    nodes[index] = *value;
    nodes[index].key = container->kind == SCN_MAP ? key : (scn_str){0};
    nodes[count] = scn_node_collection((scn_node_kind)container->kind, nodes, count);
    nodes[count].flow = container->flow && container->count;
    return &nodes[count];
}

static const scn_node *blank_for(scn_field field, scn_arena *arena) {
    static const scn_node empty_map = {.kind = SCN_MAP};
    bool typed = field.type && field.type->kind != SCN_TYPE_ANY;
    return typed ? scn_type_default(field.type, arena) : &empty_map;
}

static const scn_node *with_list_item(scn_field list, scn_field part, scn_path rest,
                                      const scn_node *value, scn_arena *arena) {
    value = scn_edit_with_value(part, (scn_path){rest.keys + 1, rest.count - 1}, value, arena);
    scn_splice splice;
    if (!value || !scn_field_splice(part, value, arena, &splice)) {
        return NULL;
    }
    size_t index = splice.kind == SCN_SPLICE_APPEND ? list.node->count : splice.index;
    value = splice.value;
    if (splice.container != list.node) {
        index = (size_t)(splice.container - list.node->items);
        value = with_item(arena, splice.container, 0, part.key, value);
    }
    return with_item(arena, list.node, index, part.key, value);
}

const scn_node *scn_edit_with_value(scn_field field, scn_path rest, const scn_node *value,
                                    scn_arena *arena) {
    if (!rest.count) {
        return value;
    }
    if (!field.node) {
        field.node = blank_for(field, arena);
    }
    scn_field part = scn_field_child(field, rest.keys[0]);
    size_t index = field.node->count;
    if (picks_item(part, &index)) {
        part.node = &field.node->items[index];
    } else if (field.node->kind != SCN_MAP) {
        return with_list_item(field, part, rest, value, arena);
    } else if (part.node) {
        index = (size_t)(part.node - field.node->items);
    }
    value = scn_edit_with_value(part, (scn_path){rest.keys + 1, rest.count - 1}, value, arena);
    return value ? with_item(arena, field.node, index, part.node ? part.node->key : part.key, value)
                 : NULL;
}

// Marks the ids in the new value that only this scene can tell from an asset's handle.
static const scn_node *references_in(scn_scene *scene, const opened *o, scn_field field,
                                     const scn_change *change) {
    scn_link_list links = {0};
    scn_links_in(scene, o->id, scn_field_holding(field, change->to), change->path, o->arena,
                 &links);
    scn_node *ids = scn_arena_alloc(o->arena, (links.count + 1) * sizeof *ids);
    size_t count = 0;
    for (size_t i = 0; i < links.count; i++) {
        if (links.items[i].kind == SCN_LINK_LOOKALIKE &&
            scn_scene_find(scene, links.items[i].target)) {
            ids[count++] = scn_node_plain(links.items[i].target);
        }
    }
    free(links.items);
    ids[count] = scn_node_collection(SCN_LIST, ids, count);
    ids[count].flow = true;
    return count ? &ids[count] : NULL;
}

static bool is_derived(const opened *o, scn_path path, const scn_node *value, scn_error *error) {
    scn_relation relation = scn_relation_of(o->root.schema, path, value);
    if (relation <= SCN_RELATION_CHILDREN || scn_str_is(o->id, SCN_SETTINGS_ID)) {
        return false;
    }
    scn_str text = scn_path_text(o->arena, path);
    scn_fail(error, SCN_BAD_INPUT, "%.*s follows from the children; set a child's parent instead",
             SCN_FMT(text));
    return true;
}

static bool set(scn_diff *diff, scn_scene *scene, const opened *o, scn_path path,
                const scn_node *value, scn_error *error) {
    // The change is made to the deepest field on the path that can be set by itself.
    scn_field field = o->root;
    size_t depth = 0;
    for (size_t index = 0; field.node && depth < path.count; depth++) {
        scn_field part = scn_field_child(field, path.keys[depth]);
        if (depth && picks_item(part, &index)) {
            break;
        }
        field = part;
    }
    scn_change change = {field.node ? SCN_SET : SCN_ADD,
                         o->id,
                         {path.keys, depth},
                         .from = field.node,
                         .name = o->name};
    change.to = scn_edit_with_value(field, (scn_path){path.keys + depth, path.count - depth}, value,
                                    o->arena);
    scn_splice splice;
    if (!change.to || !scn_field_splice(field, change.to, o->arena, &splice)) {
        return no_field(o, path, error);
    }
    change.refers = references_in(scene, o, field, &change);
    scn_change_add_context(&change, scene, o->root, o->arena);
    scn_diff_add(diff, &change);
    scn_vouch_for_parents(diff, diff->changes.count - 1, scene);
    return true;
}

static bool needs_path(scn_path path, scn_error *error) {
    return path.count || scn_fail(error, SCN_BAD_INPUT,
                                  "the path is empty; name a field, like TransformComponent.Scale");
}

bool scn_edit_set(scn_diff *diff, scn_scene *scene, scn_str id, scn_path path,
                  const scn_node *value, scn_error *error) {
    scn_arena arena = {0};
    opened o;
    bool done = needs_path(path, error) && open_entity(&o, scene, id, &arena, error) &&
                !is_derived(&o, path, value, error) && set(diff, scene, &o, path, value, error);
    scn_arena_free(&arena);
    return done;
}

bool scn_edit_unset(scn_diff *diff, scn_scene *scene, scn_str id, scn_path path, scn_error *error) {
    scn_arena arena = {0};
    opened o;
    bool done = needs_path(path, error) && open_entity(&o, scene, id, &arena, error);
    const scn_node *value = done ? scn_field_find(o.root, path).node : NULL;
    done = done && (value || no_field(&o, path, error)) && !is_derived(&o, path, value, error);
    if (done) {
        scn_diff_add(diff, &(scn_change){SCN_REMOVE, id, path, .from = value, .name = o.name});
    }
    scn_arena_free(&arena);
    return done;
}

static void add_descendants(scn_scene *scene, scn_arena *arena, scn_table *ids) {
    scn_strs children = {0};
    for (size_t i = 0; i < ids->count; i++) {
        children.count = 0;
        scn_links_children(scn_scene_links(scene), ids->items[i].key, arena, &children);
        for (size_t j = 0; j < children.count; j++) {
            scn_table_put(ids, children.items[j], scene);
        }
    }
    free(children.items);
}

void scn_edit_subtree(scn_scene *scene, scn_str id, scn_arena *arena, scn_table *ids) {
    scn_table_put(ids, id, scene);
    add_descendants(scene, arena, ids);
}

bool scn_edit_delete(scn_diff *diff, scn_scene *scene, scn_str id, scn_error *error) {
    return scn_edit_delete_all(diff, scene, &id, 1, error);
}

bool scn_edit_delete_all(scn_diff *diff, scn_scene *scene, const scn_str *ids, size_t count,
                         scn_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (scn_str_is(ids[i], SCN_SETTINGS_ID) || !scn_scene_find(scene, ids[i])) {
            return no_entity(ids[i], error);
        }
    }
    scn_arena arena = {0};
    scn_table subtree = {0};
    scn_strs dependants = {0};
    for (size_t i = 0; i < count; i++) {
        scn_table_put(&subtree, ids[i], scene);
    }
    add_descendants(scene, &arena, &subtree);
    for (size_t i = 0; i < subtree.count; i++) {
        opened o;
        open_entity(&o, scene, subtree.items[i].key, &arena, NULL);
        scn_diff_add(diff, &(scn_change){SCN_DELETE, o.id, .from = o.root.node, .name = o.name});
        scn_links_dependants(scn_scene_links(scene), o.id, &arena, &dependants);
    }
    scn_table cleared = {0};
    for (size_t i = 0; i < dependants.count; i++) {
        if (!scn_table_get(&subtree, dependants.items[i]) &&
            !scn_table_put(&cleared, dependants.items[i], scene)) {
            scn_diff_clear_links(diff, scene, dependants.items[i], &subtree);
        }
    }
    free(dependants.items);
    scn_table_free(&cleared);
    scn_table_free(&subtree);
    scn_arena_free(&arena);
    return true;
}
