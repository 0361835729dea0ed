#include "common/merge/renumber.h"

#include "common/dialect/references.h"
#include "common/scene/links.h"

static scn_str renumbered(const scn_table *ids, scn_str id) {
    const scn_str *other = scn_table_get(ids, id);
    return other ? *other : id;
}

// No schema declares these, and a small number does not look like an id. But under a key such as
// `Target`, the very id that is being replaced is hardly anything else.
static void add_likely_references(const scn_node *node, scn_str key, const scn_table *ids,
                                  scn_link_list *links) {
    if (node->kind == SCN_SCALAR && scn_table_get(ids, node->text) &&
        scn_sounds_like_reference(key)) {
        SCN_PUSH(*links, (scn_link){SCN_LINK_LOOKALIKE, node->text, .node = node});
    }
    for (size_t i = 0; i < node->count; i++) {
        add_likely_references(&node->items[i], node->kind == SCN_MAP ? node->items[i].key : key,
                              ids, links);
    }
}

// `field` holds the caller's own copy of a value. Returns whether that has changed.
static bool renumber_value(const scn_scene *scene, scn_str id, scn_field field, scn_path path,
                           const scn_table *ids, scn_arena *arena) {
    if (!field.node) {
        return false;
    }
    scn_link_list links = {0};
    scn_links_in(scene, id, field, path, arena, &links);
    if (!field.type || field.type->kind == SCN_TYPE_ANY || field.node->count) {
        add_likely_references(field.node, field.key, ids, &links);
    }
    if (!path.count && !scn_str_is(id, SCN_SETTINGS_ID)) {
        scn_links_add_own_id(scene, id, field.node, &links);
    }
    bool changed = false;
    for (size_t i = 0; !changed && i < links.count; i++) {
        changed = scn_table_get(ids, links.items[i].target);
    }
    scn_links_remap(&links, ids);
    free(links.items);
    return changed;
}

// `list` is the caller's own copy of a list of ids, or NULL.
static void renumber_list(const scn_node *list, const scn_table *ids) {
    for (size_t i = 0; list && i < list->count; i++) {
        const scn_str *other = scn_table_get(ids, list->items[i].text);
        if (other) {
            scn_link_retarget(&(scn_link){.node = &list->items[i]}, *other);
        }
    }
}

static void renumber_given(const scn_scene *scene, scn_str id, scn_field root,
                           const scn_node *given, const scn_table *ids, scn_arena *arena) {
    for (size_t i = 0; given && i < given->count; i++) {
        scn_path path;
        if (scn_path_parse(arena, given->items[i].key, &path, NULL) && path.count) {
            scn_field field = scn_field_holding(scn_field_find(root, path), &given->items[i]);
            renumber_value(scene, id, field, path, ids, arena);
        }
    }
}

// The items that a patch carries are looked at as if they were the whole list.
static void renumber_patch(const scn_scene *scene, scn_str id, scn_field field,
                           const scn_change *change, const scn_table *ids, scn_arena *arena) {
    const scn_node *parts = scn_node_child(change->patch, "Parts");
    for (size_t i = 0; parts && field.node && field.node->kind == SCN_LIST && i < parts->count;
         i++) {
        const scn_node *lists[] = {scn_node_child(&parts->items[i], "From"),
                                   scn_node_child(&parts->items[i], "To")};
        for (size_t j = 0; j < SCN_COUNT(lists); j++) {
            renumber_value(scene, id, scn_field_holding(field, lists[j]), change->path, ids, arena);
        }
    }
}

static void renumber_change(scn_change *change, const scn_scene *scene, const scn_table *ids,
                            scn_arena *arena) {
    scn_str id = change->entity;
    change->entity = renumbered(ids, id);
    const scn_entity *entity = change->path.count ? scn_scene_find(scene, change->entity) : NULL;
    const scn_node *root = entity ? scn_entity_parse(entity, arena) : NULL;
    scn_field whole = scn_field_root(scn_scene_schema(scene), id, root);
    scn_field field = scn_field_find(whole, change->path);
    if (change->kind != SCN_ORDER) {
        renumber_value(scene, id, scn_field_holding(field, change->from), change->path, ids, arena);
        renumber_value(scene, id, scn_field_holding(field, change->to), change->path, ids, arena);
    } else if (scn_str_is(id, SCN_SETTINGS_ID) &&
               scn_path_equal(change->path, scn_scene_list_path(scene))) {
        renumber_list(change->from, ids);
        renumber_list(change->to, ids);
    }
    renumber_patch(scene, id, field, change, ids, arena);
    renumber_given(scene, id, whole, change->given, ids, arena);
    renumber_list(change->path.count ? NULL : change->among, ids);
    renumber_list(change->holders, ids);
    renumber_list(change->refers, ids);
}

void scn_renumber_diff(scn_diff *diff, const scn_scene *scene, const scn_table *ids) {
    scn_arena scratch = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        scn_arena_reset(&scratch);
        renumber_change(&diff->changes.items[i], scene, ids, &scratch);
    }
    for (size_t i = 0; i < diff->broken.count; i++) {
        scn_broken_link *link = &diff->broken.items[i];
        *link = (scn_broken_link){renumbered(ids, link->source), renumbered(ids, link->target)};
    }
    scn_arena_free(&scratch);
}

static bool relink(scn_scene *copy, const scn_scene *scene, const scn_entity *entity,
                   const scn_table *ids, scn_arena *arena, scn_error *error) {
    scn_str id = scn_entity_id(entity);
    const scn_node *root = scn_node_copy(arena, scn_entity_parse(entity, arena));
    scn_field field = scn_field_root(scn_scene_schema(scene), id, root);
    if (!renumber_value(scene, id, field, (scn_path){0}, ids, arena)) {
        return true;
    }
    scn_entity *made = scn_entity_make(copy, renumbered(ids, id), root, arena, NULL, error);
    if (made) {
        scn_step step = scn_scene_put(copy, made);
        scn_step_release(&step);
        scn_entity_release(made);
    }
    return made != NULL;
}

scn_scene *scn_renumber_scene(const scn_scene *scene, const scn_table *ids, scn_error *error) {
    scn_strs own = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        const scn_str *other = scn_table_get(ids, scn_entity_id(entity));
        SCN_PUSH(own, other ? *other : (scn_str){0});
    }
    scn_scene *copy = scn_scene_with_ids(scene, own.items, error);
    scn_arena arena = {0};
    cursor = 0;
    for (const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)); copy && entity;
         entity = scn_scene_next(scene, &cursor)) {
        scn_arena_reset(&arena);
        if (!relink(copy, scene, entity, ids, &arena, error)) {
            scn_scene_free(copy);
            copy = NULL;
        }
    }
    scn_arena_free(&arena);
    free(own.items);
    return copy;
}
