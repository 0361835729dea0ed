#include "common/scene/hierarchy.h"

const scn_node *scn_first_root(const scn_scene *scene, scn_arena *arena) {
    scn_str key = scn_scene_schema(scene)->first_root;
    const scn_entity *settings = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID));
    return key.len ? scn_node_get(scn_entity_parse(settings, arena), key) : NULL;
}

static const scn_node *parent_in(const scn_schema *schema, const scn_node *root) {
    scn_path path = scn_schema_likely_hierarchy(schema)->parent;
    return path.count ? scn_field_find(scn_field_root(schema, (scn_str){0}, root), path).node
                      : NULL;
}

// Each of an entity's children asks this, so its long list of them is parsed only if it must be.
static const scn_node *stated_parent(const scn_schema *schema, const scn_entity *entity,
                                     scn_arena *arena) {
    enum {
        OPENING = 512
    };
    scn_str text = scn_entity_text(entity);
    size_t end = text.len > OPENING ? OPENING : 0;
    while (end && text.ptr[end - 1] != '\n') {
        end--;
    }
    const scn_node *list =
        end ? scn_yaml_parse(arena, scn_str_slice(text, 0, end), "", NULL) : NULL;
    const scn_node *parent =
        list && list->kind == SCN_LIST && list->count ? parent_in(schema, list->items) : NULL;
    if (parent && parent->text.len) {
        return parent;
    }
    return parent_in(schema, scn_entity_parse(entity, arena));
}

bool scn_names_nobody(const scn_scene *scene, const scn_node *value) {
    const scn_schema *schema = scn_scene_schema(scene);
    if (!value || value->kind != SCN_SCALAR || scn_node_is_null(value) || !value->text.len ||
        scn_str_equal(value->text, schema->hierarchy.none)) {
        return true;
    }
    if (!scn_spells_nobody(value)) {
        return false;
    }
    const scn_entity *entity = scn_scene_find(scene, value->text);
    if (!entity) {
        return true;
    }
    // An entity 0 whose parent is 0 shows that 0 means none in this scene.
    scn_arena arena = {0};
    const scn_node *parent = stated_parent(schema, entity, &arena);
    bool nobody = parent ? scn_str_equal(parent->text, value->text) : value->text.ptr[0] == '0';
    scn_arena_free(&arena);
    return nobody;
}
