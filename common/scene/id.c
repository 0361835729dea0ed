// Draws an id that looks like the scene's own.
#include "common/scene/internal.h"

enum {
    IDS_SAMPLED = 64
};

static bool has_capitals(scn_str id) {
    for (size_t i = 0; i < id.len; i++) {
        if (id.ptr[i] >= 'A' && id.ptr[i] <= 'F') {
            return true;
        }
    }
    return false;
}

static scn_id_style scene_style(const scn_scene *scene, bool *capitals) {
    bool all_small = scene->index.count && !scn_str_is(scene->schema->name, "hazel");
    size_t cursor = 0;
    for (size_t seen = 0; seen < IDS_SAMPLED && seen < scene->index.count; seen++) {
        scn_str id = scn_entity_written_id(scn_scene_next(scene, &cursor));
        scn_id_style style = scn_id_style_of(id);
        if (style != SCN_ID_DECIMAL31 && style != SCN_ID_DECIMAL64) {
            *capitals = has_capitals(id);
            return style;
        }
        all_small = all_small && style == SCN_ID_DECIMAL31;
    }
    return all_small ? SCN_ID_DECIMAL31 : SCN_ID_DECIMAL64;
}

scn_str scn_scene_new_id(const scn_scene *scene, scn_arena *arena) {
    bool capitals = false;
    scn_id_style style = scene_style(scene, &capitals);
    for (;;) {
        scn_str drawn = scn_id_new(arena, style);
        char *id = scn_arena_copy(arena, drawn.ptr, drawn.len + 1);
        for (char *at = id; capitals && *at; at++) {
            if (*at >= 'a' && *at <= 'f') {
                *at = (char)(*at - 'a' + 'A');
            }
        }
        if (!scn_scene_find(scene, scn_str_of(id))) {
            return scn_str_of(id);
        }
    }
}
