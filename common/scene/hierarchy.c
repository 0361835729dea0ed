#include "common/scene/hierarchy.h"

const scn_node *scn_first_root(const scn_scene *scene, scn_arena *arena) {
    const scn_node *settings =
        scn_entity_parse(scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)), arena);
    for (size_t i = 0; i < settings->count; i++) {
        if (scn_settings_relation_of((scn_path){&settings->items[i].key, 1})) {
            return &settings->items[i];
        }
    }
    return NULL;
}

static bool is_all_zeros(scn_str text) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '0' && text.ptr[i] != '-') {
            return false;
        }
    }
    return true;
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
        list && list->kind == SCN_LIST && list->count
            ? scn_relations_of(schema, list->items, arena).nodes[SCN_RELATION_PARENT]
            : NULL;
    if (parent && parent->text.len) {
        return parent;
    }
    return scn_relations_of(schema, scn_entity_parse(entity, arena), arena)
        .nodes[SCN_RELATION_PARENT];
}

bool scn_names_nobody(const scn_scene *scene, const scn_node *value) {
    static const char *const sentinels[] = {"-1",   "69420", "4294967295", "18446744073709551615",
                                            "None", "none",  NULL};
    const scn_schema *schema = scn_scene_schema(scene);
    if (!value || value->kind != SCN_SCALAR || scn_node_is_null(value) || !value->text.len ||
        scn_str_equal(value->text, schema->hierarchy.none)) {
        return true;
    }
    if (!is_all_zeros(value->text) && !scn_str_among(value->text, sentinels)) {
        return false;
    }
    const scn_entity *entity = scn_scene_find(scene, value->text);
    if (!entity) {
        return true;
    }
    // An entity 0 whose parent is 0 shows that 0 means none in this scene.
    scn_arena arena = {0};
    const scn_node *parent = stated_parent(schema, entity, &arena);
    bool nobody = parent ? scn_str_equal(parent->text, value->text) : is_all_zeros(value->text);
    scn_arena_free(&arena);
    return nobody;
}

static void observe_form(const scn_node *list, scn_arena *arena, scn_hierarchy *spelling) {
    if (list->kind == SCN_MAP) {
        spelling->form = SCN_CHILDREN_INDEXED;
    } else if (list->count && list->items[0].kind == SCN_MAP) {
        spelling->form = SCN_CHILDREN_HANDLES;
        if (!spelling->handle_key.len) {
            spelling->handle_key = scn_str_copy(arena, list->items[0].items[0].key);
        }
    } else if (list->count) {
        spelling->form = SCN_CHILDREN_IDS;
    } else if (!spelling->form) {
        // Empty lists do not show their form. An entity's own are Hazel's, a component's are bare.
        spelling->form = spelling->children.count == 1 ? SCN_CHILDREN_HANDLES : SCN_CHILDREN_IDS;
    }
}

void scn_hierarchy_observe(const scn_scene *scene, const scn_relations *relations, scn_arena *arena,
                           scn_hierarchy *spelling) {
    scn_path *const paths[SCN_RELATION_KINDS] = {[SCN_RELATION_PARENT] = &spelling->parent,
                                                 [SCN_RELATION_CHILDREN] = &spelling->children,
                                                 [SCN_RELATION_COUNT] = &spelling->count,
                                                 [SCN_RELATION_NEXT] = &spelling->next,
                                                 [SCN_RELATION_FIRST_CHILD] = &spelling->children,
                                                 [SCN_RELATION_PREVIOUS] = &spelling->previous};
    for (size_t relation = SCN_RELATION_PARENT; relation < SCN_RELATION_KINDS; relation++) {
        if (relations->nodes[relation] && !paths[relation]->count) {
            *paths[relation] = scn_path_copy(arena, relations->paths[relation]);
        }
    }
    const scn_node *parent = relations->nodes[SCN_RELATION_PARENT];
    if (parent && !spelling->none.ptr && scn_names_nobody(scene, parent)) {
        spelling->none = scn_str_copy(arena, parent->text);
    }
    if (relations->nodes[SCN_RELATION_CHILDREN]) {
        observe_form(relations->nodes[SCN_RELATION_CHILDREN], arena, spelling);
    } else if (relations->nodes[SCN_RELATION_FIRST_CHILD] && !spelling->form) {
        spelling->form = SCN_CHILDREN_LINKED;
    }
}
