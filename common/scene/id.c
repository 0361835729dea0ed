// Draws an id that looks like the scene's own.
#include "common/scene/internal.h"

enum {
    IDS_SAMPLED = 64
};

// An id whose style the new one is to have.
static scn_str model_id(const scn_scene *scene) {
    bool all_small = scene->index.count && !scn_str_is(scene->schema->name, "hazel");
    size_t cursor = 0;
    for (size_t seen = 0; seen < IDS_SAMPLED && seen < scene->index.count; seen++) {
        scn_str id = scn_entity_written_id(scn_scene_next(scene, &cursor));
        scn_id_style style = scn_id_style_of(id);
        if (style != SCN_ID_DECIMAL31 && style != SCN_ID_DECIMAL64) {
            return id;
        }
        all_small = all_small && style == SCN_ID_DECIMAL31;
    }
    return all_small ? SCN_STR("1") : SCN_STR("");
}

scn_str scn_scene_new_id(const scn_scene *scene, scn_arena *arena) {
    scn_str model = model_id(scene);
    scn_str id;
    do {
        id = scn_id_like(arena, model);
    } while (scn_scene_find(scene, id));
    return id;
}
