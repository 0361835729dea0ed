// Tells a damaged Hazel file from the file of a fork that kept the extension.
#include "common/check/survey.h"
#include "common/schema/validate.h"

// Whether a component that the schema knows has a field that it does not.
static bool has_strange_field(const scn_schema *schema, const scn_node *root) {
    for (size_t i = 0; i < root->count; i++) {
        const scn_node *component = &root->items[i];
        const scn_type *type = scn_type_field(&schema->components, component->key);
        for (size_t j = 0; type && j < component->count; j++) {
            if (!scn_type_field(type, component->items[j].key)) {
                return true;
            }
        }
    }
    return false;
}

// One strange field may be a slip of the hand. On two entities, or on all, it is another engine's.
static bool is_near(const scn_schema *hazel, const scn_scene *scene) {
    scn_arena arena = {0};
    scn_violations found = {0};
    size_t strange = 0;
    size_t cursor = 0;
    for (const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID));
         entity && strange < 2; entity = scn_scene_next(scene, &cursor)) {
        scn_arena_reset(&arena);
        const scn_node *root = scn_entity_parse(entity, &arena);
        if (!found.count) {
            scn_validate(hazel, scn_entity_id(entity), root, &arena, &found);
        }
        strange += has_strange_field(hazel, root);
    }
    scn_arena_free(&arena);
    free(found.items);
    return found.count && (strange == 0 || (strange == 1 && scn_scene_count(scene) > 1));
}

scn_schema *scn_near_hazel(const scn_scene *scene, const char *file) {
    if (!scn_has_hazel_extension(file) || !scn_str_is(scn_scene_schema(scene)->name, "generic")) {
        return NULL;
    }
    scn_schema *hazel = scn_schema_builtin("hazel");
    if (scn_path_equal(scn_scene_list_path(scene), hazel->list_path) &&
        scn_path_equal(scn_scene_id_path(scene), hazel->id_path) && is_near(hazel, scene)) {
        return hazel;
    }
    scn_schema_release(hazel);
    return NULL;
}
