// Finding, making and deleting entities.
#include "client/sdk/level.h"
#include "common/dialect/hierarchy.h"
#include "common/scene/links.h"

const char *scn_level_next(scn_level *level, size_t *cursor) {
    const scn_entity *entity = scn_level_enter(level) ? scn_scene_next(level->scene, cursor) : NULL;
    return entity ? scn_level_give(level, scn_entity_id(entity)) : NULL;
}

const char *scn_level_find(scn_level *level, const char *id_or_name) {
    const scn_entity *entity =
        scn_level_enter(level)
            ? scn_edit_lookup(level->scene, scn_str_of(id_or_name), scn_thread_error())
            : NULL;
    return entity ? scn_level_give(level, scn_entity_id(entity)) : NULL;
}

const char *scn_level_name(scn_level *level, const char *id) {
    scn_field root;
    if (!scn_level_root(level, id, &root)) {
        return NULL;
    }
    return scn_level_give(
        level, scn_node_text(scn_scene_name_node(level->scene, root.node, &level->scratch, NULL)));
}

const char *scn_level_parent(scn_level *level, const char *id) {
    scn_field root;
    if (!scn_level_root(level, id, &root)) {
        return NULL;
    }
    return scn_level_give(level, scn_parent_of(level->scene, root.node, &level->scratch));
}

const char *scn_level_create(scn_level *level, const scn_entity_desc *desc) {
    if (!scn_level_enter(level)) {
        return NULL;
    }
    scn_create_request request = {0};
    if (desc) {
        request = (scn_create_request){scn_str_of(desc->id), scn_str_of(desc->name),
                                       scn_str_of(desc->parent), scn_str_of(desc->copy)};
    }
    scn_diff diff = {0};
    scn_str id = {0};
    bool made = scn_edit_create(&diff, level->scene, &request, &id, scn_thread_error());
    const char *given = scn_level_give(level, id);
    return scn_level_edit(level, &diff, made) ? given : NULL;
}

bool scn_level_delete(scn_level *level, const char *id) {
    scn_diff diff = {0};
    return scn_level_enter(level) &&
           scn_level_edit(level, &diff,
                          scn_edit_delete(&diff, level->scene, scn_str_of(id), scn_thread_error()));
}

bool scn_level_set_parent(scn_level *level, const char *id, const char *parent) {
    scn_field root;
    scn_str target = scn_str_of(parent);
    if ((target.len && !scn_level_root(level, parent, &root)) ||
        !scn_level_root(level, id, &root)) {
        return false;
    }
    if (scn_str_is(target, SCN_SETTINGS_ID) || scn_str_is(scn_str_of(id), SCN_SETTINGS_ID)) {
        return scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                        "\"scene\" is neither a parent nor a child; give NULL to make a root");
    }
    scn_str present = scn_parent_of(level->scene, root.node, &level->scratch);
    if (scn_str_equal(present, target)) {
        return true;
    }
    scn_relations own = scn_relations_of(root.schema, root.node, &level->scratch);
    scn_path path = own.nodes[SCN_RELATION_PARENT]
                        ? own.paths[SCN_RELATION_PARENT]
                        : scn_schema_likely_hierarchy(root.schema)->parent;
    if (path.count == 0 && root.schema->components.field_count > 0) {
        return scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                        "the schema \"%.*s\" has no place for a parent; give it a Hierarchy",
                        SCN_FMT(root.schema->name));
    }
    scn_str usual = SCN_STR("Parent");
    path = path.count ? path : (scn_path){&usual, 1};
    scn_link old = {SCN_LINK_PARENT, present, NULL, path};
    scn_node value = scn_id_node(target.len ? target : scn_link_none(level->scene, &old));
    scn_diff diff = {0};
    return scn_level_edit(
        level, &diff,
        scn_edit_set(&diff, level->scene, scn_str_of(id), path, &value, scn_thread_error()));
}
