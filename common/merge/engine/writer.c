#include "common/merge/engine/writer.h"

#include "common/base/limits.h"
#include "common/merge/engine/places.h"
#include "common/merge/value/narrow.h"
#include "common/merge/value/order.h"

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
    bool again = writer->in_scene && scn_str_equal(id, scn_entity_id(writer->entity));
    const scn_entity *entity = again ? writer->entity : scn_scene_find(writer->scene, id);
    writer->in_scene = entity != NULL;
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

static bool no_place(const scn_change *change, scn_arena *arena, scn_error *error) {
    scn_str where = scn_path_text(arena, change->path);
    return scn_fail(error, SCN_BAD_INPUT,
                    "entity %.*s has no place for %s; `scenesync get` shows what it holds",
                    SCN_FMT(change->entity), change->path.count ? where.ptr : "this change");
}

static bool finish_step(scn_writer *writer, scn_step step, scn_entity *made, const scn_node *root,
                        scn_error *error) {
    SCN_PUSH(writer->outcome->steps, step);
    writer->in_scene = false;
    keep(writer, made, root);
    return scn_scene_bytes(writer->scene) <= SCN_MAX_SCENE_BYTES ||
           scn_fail(error, SCN_LIMIT, "a scene is limited to 1 GiB; split it");
}

static bool write_splice(scn_writer *writer, scn_change *effect, const scn_splice *splice,
                         scn_arena *arena, scn_error *error) {
    const scn_node *root = NULL;
    scn_entity *made =
        scn_entity_splice(writer->scene, writer->entity, splice, arena, &root, error);
    if (!made) {
        return false;
    }
    record(writer, effect, root, arena);
    return finish_step(writer, scn_scene_put(writer->scene, made), made, root, error);
}

static bool write_patch(scn_writer *writer, const scn_change *change, scn_field field,
                        scn_arena *arena, scn_error *error) {
    const uint32_t *origins = NULL;
    const scn_node *value = scn_patched(change->patch, field.node, arena, &origins);
    scn_splice splice;
    if (!value || !scn_field_splice(field, value, arena, &splice)) {
        return no_place(change, arena, error);
    }
    splice.origins = origins;
    scn_change effect = {SCN_PATCH, change->entity, change->path, .patch = change->patch};
    return write_splice(writer, &effect, &splice, arena, error);
}

static bool write_order(scn_writer *writer, const scn_change *change, scn_field list,
                        scn_arena *arena, scn_error *error) {
    scn_reordering order = scn_reorder(writer->scene, list, change, true, arena);
    scn_change effect = {.kind = SCN_ORDER, .entity = change->entity, .path = change->path};
    bool moves = scn_order_change(&order.before, &order.after, arena, &effect.from, &effect.to);
    bool written = list.node || order.keyed || no_place(change, arena, error);
    if (moves && scn_orders_entities(writer->scene, change)) {
        record(writer, &effect, NULL, arena);
        SCN_PUSH(writer->outcome->steps, scn_scene_reorder(writer->scene, order.after.items));
    } else if (moves) {
        scn_splice splice;
        scn_splice_reordering(list, &order, arena, &splice);
        written = write_splice(writer, &effect, &splice, arena, error);
    }
    scn_reordering_free(&order);
    return written;
}

// Turns the splice that appends an item into one that puts it in its place, and gives the effect of
// adding or removing an item the Among that says where.
static void place_item(scn_writer *writer, const scn_change *change, scn_change *effect,
                       scn_splice *splice, scn_arena *arena) {
    scn_str key = change->path.keys[change->path.count - 1];
    scn_field list = scn_writer_read(writer, change->entity,
                                     (scn_path){change->path.keys, change->path.count - 1});
    if (splice->kind == SCN_SPLICE_REMOVE) {
        effect->among = scn_item_among(list, key, splice->index, arena);
        return;
    }
    size_t index = scn_item_place(list, key, change->among, arena);
    if (index < list.node->count) {
        scn_splice_insertion(list, splice->value, index, arena, splice);
        const scn_node *among =
            scn_item_among(scn_field_holding(list, splice->value), key, index, arena);
        effect->among = among ? among : change->among;
    } else if (list.node->count == 0) {
        scn_node alone = scn_node_collection(SCN_LIST, splice->value, 1);
        effect->among = scn_item_among(scn_field_holding(list, &alone), key, 0, arena);
    }
}

static bool write_field(scn_writer *writer, const scn_change *change, scn_field field,
                        scn_arena *arena, scn_error *error) {
    scn_change effect = {SCN_SET, change->entity, change->path, .from = field.node,
                         .to = change->to};
    effect.patch = writer->narrows ? scn_narrow(field.node, change->to, arena) : NULL;
    if (effect.patch) {
        return write_patch(writer, &effect, field, arena, error);
    }
    scn_splice splice;
    if (!scn_field_splice(field, change->to, arena, &splice)) {
        return no_place(change, arena, error);
    }
    effect.kind = !change->to ? SCN_REMOVE : field.node ? SCN_SET : SCN_ADD;
    if (effect.kind != SCN_SET && field.container->kind == SCN_LIST) {
        place_item(writer, change, &effect, &splice, arena);
    }
    return write_splice(writer, &effect, &splice, arena, error);
}

static bool write_create(scn_writer *writer, const scn_change *change, scn_arena *arena,
                         scn_error *error) {
    scn_scene *scene = writer->scene;
    if (scn_scene_count(scene) >= SCN_MAX_ENTITIES) {
        return scn_fail(error, SCN_LIMIT, "a scene is limited to %zu entities; split it",
                        SCN_MAX_ENTITIES);
    }
    const scn_node *root = NULL;
    scn_entity *made = scn_entity_make(scene, change->entity, change->to, arena, &root, error);
    if (!made) {
        return false;
    }
    scn_change effect = {SCN_CREATE, change->entity, .to = change->to};
    const scn_entity *previous = NULL;
    bool placed = scn_entity_place(scene, change->entity, change->among, &previous);
    scn_step step =
        placed ? scn_scene_put_after(scene, made, previous) : scn_scene_put(scene, made);
    effect.among = placed ? scn_entity_among(scene, step.after, arena) : NULL;
    record(writer, &effect, root, arena);
    return finish_step(writer, step, made, root, error);
}

static void write_delete(scn_writer *writer, scn_str id, const scn_node *root, scn_arena *arena) {
    scn_change effect = {SCN_DELETE, id, .from = root};
    if (scn_scene_schema(writer->scene)->merging.entity_order_matters) {
        effect.among = scn_entity_among(writer->scene, writer->entity, arena);
    }
    record(writer, &effect, root, arena);
    SCN_PUSH(writer->outcome->steps, scn_scene_remove(writer->scene, id));
}

bool scn_writer_write(scn_writer *writer, const scn_change *change, scn_error *error) {
    scn_field field = scn_writer_read(writer, change->entity, change->path);
    scn_arena *arena = spare_arena(writer);
    writer->in_scene = false;
    if (change->kind == SCN_PATCH) {
        return write_patch(writer, change, field, arena, error);
    }
    if (change->kind == SCN_ORDER) {
        return write_order(writer, change, field, arena, error);
    }
    if (change->path.count) {
        return write_field(writer, change, field, arena, error);
    }
    if (!field.node == !change->to) {
        return no_place(change, arena, error);
    }
    if (change->to) {
        return write_create(writer, change, arena, error);
    }
    write_delete(writer, change->entity, field.node, arena);
    return true;
}

void scn_writer_retract(scn_writer *writer) {
    writer->in_scene = false;
    scn_outcome_roll_back(writer->outcome, writer->scene);
    scn_outcome_free(writer->outcome);
}

void scn_writer_free(scn_writer *writer) {
    scn_entity_release(writer->entity);
    scn_arena_free(&writer->arenas[0]);
    scn_arena_free(&writer->arenas[1]);
}
