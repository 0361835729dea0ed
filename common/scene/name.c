// Finds what an entity is called.
#include "common/dialect/name.h"
#include "common/scene/internal.h"
#include "common/schema/field.h"

static bool holds(const scn_node *node, const scn_node *wanted) {
    for (size_t i = 0; node != wanted && i < node->count; i++) {
        if (holds(&node->items[i], wanted)) {
            return true;
        }
    }
    return node == wanted;
}

// The path as merging spells it. In a list that has no keys, it leads only as far as the list.
static scn_path path_to(scn_field field, const scn_node *wanted, scn_arena *arena) {
    scn_path path = {0};
    scn_fields parts = {0};
    for (bool deeper = true; deeper && scn_field_parts(field, arena, &parts); parts.count = 0) {
        deeper = false;
        for (size_t i = 0; i < parts.count && !deeper; i++) {
            deeper = holds(parts.items[i].node, wanted);
            if (deeper) {
                field = parts.items[i];
                path = scn_path_join(arena, path, field.key);
            }
        }
    }
    free(parts.items);
    return path;
}

const scn_node *scn_scene_name_node(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                                    scn_path *path) {
    const scn_schema *schema = scene->schema;
    scn_field field = scn_field_root(schema, (scn_str){0}, root);
    const scn_node *name = schema->name_path.count ? scn_field_find(field, schema->name_path).node
                                                   : scn_guess_name(root, scene->id_path);
    if (!name || name->kind != SCN_SCALAR) {
        return NULL;
    }
    if (path) {
        *path = schema->name_path.count ? schema->name_path : path_to(field, name, arena);
    }
    return name;
}

scn_str scn_scene_name_of(const scn_scene *scene, const scn_entity *entity, scn_arena *arena) {
    if (!entity || scn_is_settings(scn_entity_id(entity))) {
        return SCN_STR("");
    }
    const scn_node *name = scn_scene_name_node(scene, scn_entity_parse(entity, arena), arena, NULL);
    return scn_str_copy(arena, scn_node_text(name));
}
