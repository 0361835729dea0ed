#include "client/cli/filter.h"

#include "common/merge/edit.h"
#include "common/scene/links.h"

#include <sqlite3.h>

typedef struct entity_filter {
    cli_call *call;
    const scn_scene *scene;
    scn_table children; // the ids that --parent allows
    scn_table below;    // those that --under does
    scn_arena scratch;
} entity_filter;

bool cli_has_filter(const cli_call *call) {
    return cli_has(call, "component") || cli_has(call, "name") || cli_has(call, "parent") ||
           cli_has(call, "under");
}

static bool is_called(scn_str name, scn_str wanted) {
    bool has_suffix = scn_str_ends(name, "Component");
    return scn_str_equal(name, wanted) ||
           (has_suffix && scn_str_equal(scn_str_slice(name, 0, name.len - 9), wanted));
}

// Engines keep components as keys, or in a list whose items begin `- Sprite:` or `- Type: Sprite`.
static bool holds_component(const scn_node *holder, scn_str wanted) {
    for (size_t i = 0; holder->kind == SCN_MAP && i < holder->count; i++) {
        const scn_node *part = &holder->items[i];
        if (is_called(part->key, wanted)) {
            return true;
        }
        for (size_t j = 0; part->kind == SCN_LIST && j < part->count; j++) {
            const scn_node *first = part->items[j].count > 0 ? part->items[j].items : NULL;
            if (first &&
                (is_called(first->key, wanted) || is_called(scn_node_text(first), wanted))) {
                return true;
            }
        }
    }
    return false;
}

// Some put all of an entity under its one key.
static bool has_component(const scn_node *root, const char *name) {
    return holds_component(root, scn_str_of(name)) ||
           (root->count == 1 && holds_component(root->items, scn_str_of(name)));
}

static bool passes(entity_filter *filter, const scn_entity *entity) {
    const cli_call *call = filter->call;
    scn_str id = scn_entity_id(entity);
    if ((cli_has(call, "parent") && !scn_table_get(&filter->children, id)) ||
        (cli_has(call, "under") && !scn_table_get(&filter->below, id))) {
        return false;
    }
    const char *pattern = cli_value(call, "name");
    if (pattern) {
        scn_str name = scn_scene_name_of(filter->scene, entity, &filter->scratch);
        if (!scn_str_is(name, pattern) &&
            sqlite3_strglob(pattern, scn_str_copy(&filter->scratch, name).ptr) != 0) {
            return false;
        }
    }
    for (size_t i = 0; i < call->flags.count; i++) {
        const cli_given_flag *given = &call->flags.items[i];
        if (strcmp(given->flag->name, "component") == 0 &&
            !has_component(scn_entity_parse(entity, &filter->scratch), given->value)) {
            return false;
        }
    }
    return true;
}

static bool find_family(entity_filter *filter, scn_scene *scene, scn_error *error) {
    cli_call *call = filter->call;
    const char *parent_name = cli_value(call, "parent");
    const char *ancestor_name = cli_value(call, "under");
    const scn_entity *parent =
        parent_name ? scn_edit_lookup(scene, scn_str_of(parent_name), error) : NULL;
    const scn_entity *ancestor =
        ancestor_name ? scn_edit_lookup(scene, scn_str_of(ancestor_name), error) : NULL;
    if ((parent_name && !parent) || (ancestor_name && !ancestor)) {
        return false;
    }
    scn_strs children = {0};
    if (parent) {
        scn_links_children(scn_scene_links(scene), scn_entity_id(parent), &call->arena, &children);
    }
    for (size_t i = 0; i < children.count; i++) {
        scn_table_put(&filter->children, children.items[i], filter);
    }
    free(children.items);
    if (ancestor) {
        scn_edit_subtree(scene, scn_entity_id(ancestor), &call->arena, &filter->below);
        scn_table_remove(&filter->below, scn_entity_id(ancestor));
    }
    return true;
}

bool cli_filter_entities(cli_call *call, scn_scene *scene, scn_strs *ids, scn_error *error) {
    entity_filter filter = {.call = call, .scene = scene};
    bool ok = find_family(&filter, scene, error);
    size_t cursor = 0;
    for (const scn_entity *entity; ok && (entity = scn_scene_next(scene, &cursor));) {
        if (passes(&filter, entity)) {
            SCN_PUSH(*ids, scn_str_copy(&call->arena, scn_entity_id(entity)));
        }
        scn_arena_reset(&filter.scratch);
    }
    scn_table_free(&filter.children);
    scn_table_free(&filter.below);
    scn_arena_free(&filter.scratch);
    return ok;
}
