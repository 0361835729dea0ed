#include "common/merge/engine/scribe.h"

#include "common/base/limits.h"

static scn_arena *spare_arena(scn_scribe *scribe) {
    scn_arena *arena = &scribe->arenas[!scribe->current];
    scn_arena_reset(arena);
    return arena;
}

// Takes over the caller's share of `entity`, whose map is in the spare arena.
static void keep(scn_scribe *scribe, scn_entity *entity, const scn_node *root) {
    scn_entity_release(scribe->entity);
    scribe->entity = entity;
    scribe->root = root;
    scribe->current = !scribe->current;
}

scn_field scn_scribe_read(scn_scribe *scribe, scn_str id, scn_path path) {
    const scn_entity *entity = scn_scene_find(scribe->scene, id);
    if (entity && entity != scribe->entity)
        keep(scribe, scn_entity_retain(entity), scn_entity_parse(entity, spare_arena(scribe)));
    const scn_node *root = entity ? scribe->root : NULL;
    return scn_field_find(scn_field_root(scn_scene_schema(scribe->scene), id, root), path);
}

static void record(scn_scribe *scribe, scn_change *effect, const scn_node *root, scn_arena *arena) {
    if (scribe->steps_only)
        return;
    if (!scn_str_is(effect->entity, SCN_SETTINGS_ID))
        effect->name = scn_node_text(scn_scene_name_node(scribe->scene, root, arena, NULL));
    scn_diff_add(&scribe->outcome->effects, effect);
}

static bool no_place(scn_str id, scn_path path, scn_arena *arena, scn_error *error) {
    scn_str where = scn_path_text(arena, path);
    return scn_fail(error, SCN_BAD_INPUT,
                    "entity %.*s has no place for %s; `scenesync get` shows what it holds",
                    SCN_FMT(id), path.count ? where.ptr : "this change");
}

bool scn_scribe_write(scn_scribe *scribe, scn_str id, scn_path path, const scn_node *value,
                      scn_error *error) {
    scn_field field = scn_scribe_read(scribe, id, path);
    scn_arena *arena = spare_arena(scribe);
    scn_change effect = {SCN_SET, id, path, .from = field.node, .to = value};
    scn_entity *made = NULL;
    const scn_node *root = NULL;
    scn_splice splice;
    if (path.count && scn_field_splice(field, value, arena, &splice)) {
        effect.kind = !value ? SCN_REMOVE : field.node ? SCN_SET : SCN_ADD;
        made = scn_entity_splice(scribe->scene, scribe->entity, &splice, arena, &root, error);
    } else if (path.count || !field.node == !value) {
        return no_place(id, path, arena, error);
    } else if (!value) {
        effect.kind = SCN_DELETE;
        record(scribe, &effect, field.node, arena);
        SCN_PUSH(scribe->outcome->steps, scn_scene_remove(scribe->scene, id));
        return true;
    } else if (scn_scene_count(scribe->scene) >= SCN_MAX_ENTITIES) {
        return scn_fail(error, SCN_LIMIT, "a scene is limited to %zu entities; split it",
                        SCN_MAX_ENTITIES);
    } else {
        effect.kind = SCN_CREATE;
        made = scn_entity_make(scribe->scene, id, value, arena, &root, error);
    }
    if (!made)
        return false;
    record(scribe, &effect, root, arena);
    SCN_PUSH(scribe->outcome->steps, scn_scene_put(scribe->scene, made));
    keep(scribe, made, root);
    return scn_scene_bytes(scribe->scene) <= SCN_MAX_SCENE_BYTES ||
           scn_fail(error, SCN_LIMIT, "a scene is limited to 1 GiB; split it");
}

void scn_scribe_retract(scn_scribe *scribe) {
    scn_outcome_roll_back(scribe->outcome, scribe->scene);
    scn_outcome_free(scribe->outcome);
}

void scn_scribe_free(scn_scribe *scribe) {
    scn_entity_release(scribe->entity);
    scn_arena_free(&scribe->arenas[0]);
    scn_arena_free(&scribe->arenas[1]);
}
