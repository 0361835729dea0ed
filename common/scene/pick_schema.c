// Chooses between the built-in schemas, for a scene that was given none.
#include "common/scene/scene.h"
#include "common/schema/validate.h"

bool scn_has_hazel_extension(const char *file) {
    static const char extension[] = ".hazel";
    size_t len = file ? strlen(file) : 0;
    if (len < sizeof extension - 1) {
        return false;
    }
    for (size_t i = 0; extension[i]; i++) {
        if ((file[len - (sizeof extension - 1) + i] | 0x20) != extension[i]) {
            return false;
        }
    }
    return true;
}

// A fork that renamed every component breaks no rule, yet Hazel's new entities would not suit it.
static bool has_known_component(const scn_schema *schema, const scn_node *root) {
    for (size_t i = 0; i < root->count; i++) {
        if (scn_type_field(&schema->components, root->items[i].key)) {
            return true;
        }
    }
    return false;
}

static bool fits(const scn_schema *schema, const scn_scene *scene) {
    size_t count = scn_scene_count(scene);
    if (count && (!scn_path_equal(scn_scene_list_path(scene), schema->list_path) ||
                  !scn_path_equal(scn_scene_id_path(scene), schema->id_path))) {
        return false;
    }
    scn_arena arena = {0};
    scn_violations found = {0};
    bool familiar = count == 0;
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID));
         entity && !found.count; entity = scn_scene_next(scene, &cursor)) {
        scn_arena_reset(&arena);
        const scn_node *root = scn_entity_parse(entity, &arena);
        scn_validate(schema, scn_entity_id(entity), root, &arena, &found);
        familiar = familiar || has_known_component(schema, root);
    }
    scn_arena_free(&arena);
    free(found.items);
    return familiar && !found.count;
}

scn_schema *scn_schema_pick(const scn_scene *scene, const char *file) {
    if (scn_has_hazel_extension(file)) {
        scn_schema *hazel = scn_schema_builtin("hazel");
        if (fits(hazel, scene)) {
            return hazel;
        }
        scn_schema_release(hazel);
    }
    return scn_schema_builtin("generic");
}
