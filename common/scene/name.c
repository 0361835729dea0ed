// Finds what an entity is called.
#include "common/dialect/name.h"
#include "common/scene/internal.h"

const scn_node *scn_scene_name_node(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                                    scn_path *path) {
    return scn_find_name(scene->schema, scene->id_path, root, arena, path);
}

scn_str scn_scene_name_of(const scn_scene *scene, const scn_entity *entity, scn_arena *arena) {
    if (!entity || scn_is_settings(scn_entity_id(entity))) {
        return SCN_STR("");
    }
    const scn_node *name = scn_scene_name_node(scene, scn_entity_parse(entity, arena), arena, NULL);
    return scn_str_copy(arena, scn_node_text(name));
}
