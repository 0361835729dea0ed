#include "common/merge/engine/writer.h"

#include "common/base/limits.h"

static scn_arena *spare_arena(scn_writer *writer) {
    scn_arena *arena = &writer->arenas[!writer->current];
    scn_arena_reset(arena);
    return arena;
}

// Takes over the caller's share of `entity`, whose map is in the spare arena.
static void keep(scn_writer *writer, scn_entity *entity, const scn_node *root) {
    scn_entity_release(writer->entity);
    writer->entity = entity;
    writer->root = root;
    writer->current = !writer->current;
}

scn_field scn_writer_read(scn_writer *writer, scn_str id, scn_path path) {
    const scn_entity *entity = scn_scene_find(writer->scene, id);
    if (entity && entity != writer->entity) {
        keep(writer, scn_entity_retain(entity), scn_entity_parse(entity, spare_arena(writer)));
    }
    const scn_node *root = entity ? writer->root : NULL;
    return scn_field_find(scn_field_root(scn_scene_schema(writer->scene), id, root), path);
}

static void record(scn_writer *writer, scn_change *effect, const scn_node *root, scn_arena *arena) {
    if (writer->steps_only) {
        return;
    }
    if (!scn_str_is(effect->entity, SCN_SETTINGS_ID)) {
        effect->name = scn_node_text(scn_scene_name_node(writer->scene, root, arena, NULL));
    }
    scn_diff_add(&writer->outcome->effects, effect);
}

static bool no_place(scn_str id, scn_path path, scn_arena *arena, scn_error *error) {
    scn_str where = scn_path_text(arena, path);
    return scn_fail(error, SCN_BAD_INPUT,
                    "entity %.*s has no place for %s; `scenesync get` shows what it holds",
                    SCN_FMT(id), path.count ? where.ptr : "this change");
}

bool scn_writer_write(scn_writer *writer, scn_str id, scn_path path, const scn_node *value,
                      scn_error *error) {
    scn_field field = scn_writer_read(writer, id, path);
    scn_arena *arena = spare_arena(writer);
    scn_change effect = {SCN_SET, id, path, .from = field.node, .to = value};
    scn_entity *made = NULL;
    const scn_node *root = NULL;
    scn_splice splice;
    if (path.count && scn_field_splice(field, value, arena, &splice)) {
        effect.kind = !value ? SCN_REMOVE : field.node ? SCN_SET : SCN_ADD;
        made = scn_entity_splice(writer->scene, writer->entity, &splice, arena, &root, error);
    } else if (path.count || !field.node == !value) {
        return no_place(id, path, arena, error);
    } else if (!value) {
        effect.kind = SCN_DELETE;
        record(writer, &effect, field.node, arena);
        SCN_PUSH(writer->outcome->steps, scn_scene_remove(writer->scene, id));
        return true;
    } else if (scn_scene_count(writer->scene) >= SCN_MAX_ENTITIES) {
        return scn_fail(error, SCN_LIMIT, "a scene is limited to %zu entities; split it",
                        SCN_MAX_ENTITIES);
    } else {
        effect.kind = SCN_CREATE;
        made = scn_entity_make(writer->scene, id, value, arena, &root, error);
    }
    if (!made) {
        return false;
    }
    record(writer, &effect, root, arena);
    SCN_PUSH(writer->outcome->steps, scn_scene_put(writer->scene, made));
    keep(writer, made, root);
    return scn_scene_bytes(writer->scene) <= SCN_MAX_SCENE_BYTES ||
           scn_fail(error, SCN_LIMIT, "a scene is limited to 1 GiB; split it");
}

void scn_writer_retract(scn_writer *writer) {
    scn_outcome_roll_back(writer->outcome, writer->scene);
    scn_outcome_free(writer->outcome);
}

void scn_writer_free(scn_writer *writer) {
    scn_entity_release(writer->entity);
    scn_arena_free(&writer->arenas[0]);
    scn_arena_free(&writer->arenas[1]);
}
