#include "common/habits/needs.h"

#include "common/dialect/editor.h"
#include "common/habits/scripts.h"

typedef struct collector {
    scn_str id;
    scn_arena *arena;
    scn_needs *needs;
} collector;

static void add(const collector *c, scn_need_kind kind, const scn_node *node, scn_path path) {
    if (scn_node_text(node).len && !scn_node_is_null(node)) {
        SCN_PUSH(*c->needs, (scn_need){kind, node->text, c->id, path, node->entry});
    }
}

// What lies in a plain list has the list's path.
static void guess_in_value(const collector *c, const scn_node *node, scn_str key, scn_path path) {
    if (node->kind == SCN_SCALAR && scn_looks_like_asset(key, node->text)) {
        add(c, SCN_NEED_ASSET, node, path);
    }
    for (size_t i = 0; i < node->count; i++) {
        guess_in_value(c, &node->items[i], node->kind == SCN_MAP ? node->items[i].key : key, path);
    }
}

static void guess_assets(const collector *c, scn_field field, scn_path path) {
    scn_fields parts = {0};
    if (!scn_field_parts(field, c->arena, &parts)) {
        guess_in_value(c, field.node, field.key, path);
    }
    for (size_t i = 0; i < parts.count; i++) {
        guess_assets(c, parts.items[i], scn_path_join(c->arena, path, parts.items[i].key));
    }
    free(parts.items);
}

static void add_classes(const collector *c, scn_field root) {
    scn_scripts scripts = {0};
    scn_scripts_of(root, c->arena, &scripts);
    for (size_t i = 0; i < scripts.count; i++) {
        const scn_script *script = &scripts.items[i];
        scn_str key = script->fields.type ? script->fields.type->class_from : (scn_str){0};
        scn_path owner = {script->path.keys, script->path.count - 1};
        if (key.len) {
            add(c, SCN_NEED_SCRIPT, scn_node_get(script->fields.container, key),
                scn_path_join(c->arena, owner, key));
        }
    }
    free(scripts.items);
}

void scn_needs_of(scn_str id, scn_field root, scn_arena *arena, scn_needs *needs) {
    const scn_habits *habits = &root.schema->habits;
    collector c = {id, arena, needs};
    if (!habits->assets.count) {
        guess_assets(&c, root, (scn_path){0});
    }
    for (size_t i = 0; i < habits->assets.count; i++) {
        scn_path path = habits->assets.items[i];
        add(&c, SCN_NEED_ASSET, scn_field_find(root, path).node, path);
    }
    if (habits->source_suffix.len) {
        add_classes(&c, root);
    }
}

typedef struct gatherer {
    const scn_scene *scene;
    const scn_entity *entity; // whose needs are in `all`
    scn_needs all;
    scn_arena scratch;
    scn_table names;
    scn_arena *arena;
    scn_needs *needs;
} gatherer;

static void gather(gatherer *g, const scn_entity *entity, scn_path within) {
    if (entity != g->entity) {
        scn_str id = scn_entity_id(entity);
        scn_arena_reset(&g->scratch);
        g->entity = entity;
        g->all.count = 0;
        scn_needs_of(
            id,
            scn_field_root(scn_scene_schema(g->scene), id, scn_entity_parse(entity, &g->scratch)),
            &g->scratch, &g->all);
    }
    for (size_t i = 0; i < g->all.count; i++) {
        scn_need need = g->all.items[i];
        if (scn_path_within(need.path, within) && !scn_table_get(&g->names, need.name)) {
            need.name = scn_str_copy(g->arena, need.name);
            need.entity = scn_str_copy(g->arena, need.entity);
            need.path = scn_path_copy(g->arena, need.path);
            scn_table_put(&g->names, need.name, g);
            SCN_PUSH(*g->needs, need);
        }
    }
}

void scn_needs_brought(const scn_scene *scene, const scn_diff *changes, scn_arena *arena,
                       scn_needs *needs) {
    gatherer g = {.scene = scene, .arena = arena, .needs = needs};
    size_t cursor = 0;
    for (const scn_entity *entity; !changes && (entity = scn_scene_next(scene, &cursor));) {
        gather(&g, entity, (scn_path){0});
    }
    for (size_t i = 0; changes && i < changes->changes.count; i++) {
        const scn_change *change = &changes->changes.items[i];
        const scn_entity *entity = scn_scene_find(scene, change->entity);
        if (entity && change->to) {
            gather(&g, entity, change->path);
        }
    }
    free(g.all.items);
    scn_table_free(&g.names);
    scn_arena_free(&g.scratch);
}
