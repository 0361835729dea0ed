#include "common/scene/pick_schema.h"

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

scn_schema *scn_schema_candidate(const char *file) {
    return scn_has_hazel_extension(file) ? scn_schema_builtin("hazel") : NULL;
}

scn_fit scn_fit_with(scn_fit so_far, const scn_schema *candidate, scn_str id, const scn_node *root,
                     scn_arena *arena) {
    if (!candidate || so_far == SCN_FIT_BROKEN) {
        return SCN_FIT_BROKEN;
    }
    scn_violations found = {0};
    scn_validate(candidate, id, root, arena, &found);
    free(found.items);
    if (found.count) {
        return SCN_FIT_BROKEN;
    }
    return so_far == SCN_FIT_FAMILIAR || has_known_component(candidate, root) ? SCN_FIT_FAMILIAR
                                                                              : SCN_FIT_FOREIGN;
}

scn_schema *scn_schema_pick(const scn_scene *scene, const scn_schema *candidate, scn_fit fit) {
    scn_arena arena = {0};
    scn_str settings = SCN_STR(SCN_SETTINGS_ID);
    const scn_node *root = scn_entity_parse(scn_scene_find(scene, settings), &arena);
    bool fits = scn_fit_with(fit, candidate, settings, root, &arena) != SCN_FIT_BROKEN &&
                (fit == SCN_FIT_NO_ENTITY ||
                 (fit == SCN_FIT_FAMILIAR &&
                  scn_path_equal(scn_scene_list_path(scene), candidate->list_path) &&
                  scn_path_equal(scn_scene_id_path(scene), candidate->id_path)));
    scn_arena_free(&arena);
    return fits ? scn_schema_retain(candidate) : scn_schema_builtin("generic");
}
