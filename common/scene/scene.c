#include "common/dialect/shape.h"
#include "common/scene/envelope.h"
#include "common/scene/links.h"

#include <assert.h>

uint32_t scn_scene_slot(const scn_scene *scene, scn_str id) {
    return (uint32_t)(uintptr_t)scn_table_get(&scene->index, id);
}

static void *as_value(size_t slot) {
    return (void *)(uintptr_t)slot; // NOLINT(performance-no-int-to-ptr): never dereferenced
}

// Counts an entity in (`sign` 1) or out (`sign` -1).
static void tally(scn_scene *scene, const scn_entity *entity, int sign) {
    if (!entity) {
        return;
    }
    scn_piece piece = scn_entity_piece(entity);
    scene->bytes += (size_t)sign * (piece.lead.len + piece.text.len);
    scene->keyed += (size_t)sign * (piece.key_slash > 0);
    scene->borrowers += (size_t)sign * (piece.spelling.len > 0);
}

static uint32_t insert_after(scn_scene *scene, uint32_t previous, scn_entity *entity) {
    uint32_t slot = scene->free_slot;
    if (slot) {
        scene->free_slot = scene->slots.items[slot].next;
    } else {
        slot = (uint32_t)scene->slots.count;
        SCN_PUSH(scene->slots, (scn_slot){0});
    }
    scn_slot *slots = scene->slots.items;
    assert(!slots[slot].entity && !scn_is_settings(scn_entity_id(entity)));
    slots[slot] = (scn_slot){entity, previous, slots[previous].next};
    slots[slots[slot].next].previous = slots[previous].next = slot;
    tally(scene, entity, 1);
    return slot;
}

// Returns the scene's hold on the entity. Freed slots are used again latest first, so undoing steps
// in reverse gives each entity the slot that it had.
static scn_entity *take_out(scn_scene *scene, uint32_t slot) {
    scn_slot *slots = scene->slots.items;
    scn_slot gone = slots[slot];
    assert(gone.entity && slots[gone.previous].next == slot && slots[gone.next].previous == slot);
    slots[gone.previous].next = gone.next;
    slots[gone.next].previous = gone.previous;
    slots[slot] = (scn_slot){.next = scene->free_slot};
    scene->free_slot = slot;
    scn_table_remove(&scene->index, scn_entity_id(gone.entity));
    tally(scene, gone.entity, -1);
    return gone.entity;
}

// Retains `entity`, and returns the scene's hold on the one that had its id, if there was one.
static scn_entity *store(scn_scene *scene, const scn_entity *entity, size_t previous) {
    scn_entity *old = NULL;
    uint32_t slot = scn_scene_slot(scene, scn_entity_id(entity));
    if (slot) {
        old = scene->slots.items[slot].entity;
        scene->slots.items[slot].entity = scn_entity_retain(entity);
        tally(scene, old, -1);
        tally(scene, entity, 1);
    } else {
        slot = insert_after(scene, (uint32_t)previous, scn_entity_retain(entity));
    }
    scn_table_put(&scene->index, scn_entity_id(entity), as_value(slot));
    return old;
}

scn_scene *scn_scene_new(const scn_schema *schema) {
    scn_scene *scene = scn_alloc(sizeof *scene);
    scene->schema = schema ? scn_schema_retain(schema) : scn_schema_builtin("generic");
    SCN_PUSH(scene->slots, (scn_slot){0});
    return scene;
}

scn_scene *scn_scene_without_entities(const scn_scene *scene) {
    scn_scene *copy = scn_scene_new(scene->schema);
    copy->envelope = scene->envelope;
    scn_entity_retain(copy->envelope.settings);
    copy->encoding = scene->encoding;
    copy->style = scene->style;
    copy->list_path = scn_path_copy(&copy->arena, scene->list_path);
    copy->id_path = scn_path_copy(&copy->arena, scene->id_path);
    return copy;
}

bool scn_scene_append(scn_scene *scene, scn_entity *entity) {
    void *earlier =
        scn_table_put(&scene->index, scn_entity_id(entity), as_value(scene->slots.count));
    if (earlier) {
        scn_table_put(&scene->index, scn_entity_id(scene->slots.items[(uintptr_t)earlier].entity),
                      earlier);
    } else {
        insert_after(scene, scene->slots.items[0].previous, entity);
    }
    return !earlier;
}

void scn_scene_forget_entities(scn_scene *scene) {
    scn_table_free(&scene->index);
    scene->slots.count = 1;
    scene->slots.items[0] = (scn_slot){0};
    scene->bytes = scene->borrowers = 0;
}

// The slot that the entity's id has in the index, or else a new one.
static uint32_t claim_slot(scn_scene *scene, const scn_entity *entity) {
    uint32_t slot = scn_scene_slot(scene, scn_entity_id(entity));
    if (!slot) {
        slot = (uint32_t)scene->slots.count;
        SCN_PUSH(scene->slots, (scn_slot){0});
    }
    scn_table_put(&scene->index, scn_entity_id(entity), as_value(slot));
    return slot;
}

bool scn_scene_fill_like(scn_scene *scene, const scn_scene *like, scn_entity *const *entities,
                         const uint32_t *shared, size_t count) {
    assert(scene->index.count == 0 && like->keyed == 0);
    free(scene->slots.items);
    scene->slots.count = scene->slots.capacity = like->slots.count;
    scene->slots.items = scn_alloc(like->slots.count * sizeof(scn_slot));
    scene->index = scn_table_copy(&like->index);
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = shared[i] ? shared[i] : claim_slot(scene, entities[i]);
        if (scene->slots.items[slot].entity) {
            scn_scene_forget_entities(scene);
            return false;
        }
        scene->slots.items[slot] = (scn_slot){entities[i], last, 0};
        scene->slots.items[last].next = slot;
        last = slot;
        tally(scene, entities[i], 1);
    }
    scene->slots.items[0].previous = last;
    for (uint32_t slot = 1; slot < like->slots.count; slot++) {
        if (scene->slots.items[slot].entity) {
            continue;
        }
        if (like->slots.items[slot].entity) {
            scn_table_remove(&scene->index, scn_entity_id(like->slots.items[slot].entity));
        }
        scene->slots.items[slot].next = scene->free_slot;
        scene->free_slot = slot;
    }
    return true;
}

scn_scene *scn_scene_copy(const scn_scene *scene) {
    scn_scene *copy = scn_alloc(sizeof *copy);
    *copy = *scene;
    copy->links = NULL;
    copy->arena = (scn_arena){0};
    copy->list_path = scn_path_copy(&copy->arena, scene->list_path);
    copy->id_path = scn_path_copy(&copy->arena, scene->id_path);
    copy->index = scn_table_copy(&scene->index);
    copy->slots.capacity = scene->slots.count;
    copy->slots.items = scn_resize(NULL, scene->slots.count, sizeof(scn_slot));
    for (size_t i = 0; i < scene->slots.count; i++) {
        copy->slots.items[i] = scene->slots.items[i];
        scn_entity_retain(copy->slots.items[i].entity);
    }
    scn_entity_retain(copy->envelope.settings);
    scn_schema_retain(copy->schema);
    return copy;
}

void scn_scene_free(scn_scene *scene) {
    if (!scene) {
        return;
    }
    scn_links_free(scene->links);
    for (size_t i = 0; i < scene->slots.count; i++) {
        scn_entity_release(scene->slots.items[i].entity);
    }
    free(scene->slots.items);
    scn_table_free(&scene->index);
    scn_entity_release(scene->envelope.settings);
    scn_schema_release(scene->schema);
    scn_arena_free(&scene->arena);
    free(scene);
}

size_t scn_scene_count(const scn_scene *scene) {
    return scene->index.count;
}

size_t scn_scene_bytes(const scn_scene *scene) {
    return (scene->bytes + scn_entity_text(scene->envelope.settings).len) *
           (scene->encoding.utf16 ? 2 : 1);
}

const scn_entity *scn_scene_find(const scn_scene *scene, scn_str id) {
    return scn_is_settings(id) ? scene->envelope.settings
                               : scene->slots.items[scn_scene_slot(scene, id)].entity;
}

const scn_entity *scn_scene_next(const scn_scene *scene, size_t *cursor) {
    // The cursor is one more than the slot to come, so the entity just given may be removed.
    const scn_slot *slots = scene->slots.items;
    size_t slot = *cursor ? *cursor - 1 : slots[0].next;
    *cursor = slot ? slots[slot].next + 1 : 1;
    return slots[slot].entity;
}

const scn_entity *scn_scene_next_unshared(const scn_scene *scene, const scn_scene *other,
                                          size_t *cursor) {
    for (;;) {
        size_t slot = *cursor ? *cursor - 1 : scene->slots.items[0].next;
        const scn_entity *entity = scn_scene_next(scene, cursor);
        bool in_same_slot = slot < other->slots.count && other->slots.items[slot].entity == entity;
        if (!entity || (!in_same_slot && scn_scene_find(other, scn_entity_id(entity)) != entity)) {
            return entity;
        }
    }
}

const scn_entity *scn_scene_beside(const scn_scene *scene, const scn_entity *entity, bool after) {
    const scn_slot *own = &scene->slots.items[scn_scene_slot(scene, scn_entity_id(entity))];
    return scene->slots.items[after ? own->next : own->previous].entity;
}

size_t scn_scene_repeated_ids(const scn_scene *scene) {
    return scene->keyed;
}

const scn_schema *scn_scene_schema(const scn_scene *scene) {
    return scene->schema;
}

void scn_scene_take_schema(scn_scene *scene, scn_schema *schema) {
    scn_schema *old = scene->schema;
    if (schema != old) {
        scn_links_free(scene->links);
        scene->links = NULL;
    }
    scene->schema = schema;
    scn_schema_release(old);
}

scn_path scn_scene_list_path(const scn_scene *scene) {
    return scene->list_path;
}

scn_path scn_scene_id_path(const scn_scene *scene) {
    return scene->id_path;
}

scn_links *scn_scene_links(scn_scene *scene) {
    if (!scene->links) {
        scene->links = scn_links_build(scene);
    }
    return scene->links;
}

static void learn_id_path(scn_scene *scene) {
    scn_arena arena = {0};
    const scn_entity *first = scn_scene_first(scene);
    const scn_node *root = scn_entity_parse(first, &arena);
    scn_path path = scn_find_id(root, &arena);
    if (!scn_path_equal(path, scene->id_path) &&
        scn_str_equal(scn_id_at(root, path), scn_entity_written_id(first))) {
        scene->id_path = scn_path_copy(&scene->arena, path);
    }
    scn_arena_free(&arena);
}

// Brings up to date what follows from the text, once `before` has become `after`.
static void follow(scn_scene *scene, const scn_entity *before, const scn_entity *after,
                   bool was_first) {
    if (!before && scene->index.count == 1 && scene->schema->id_path.count == 0) {
        learn_id_path(scene);
    }
    if (was_first || after == scn_scene_first(scene) || after == scene->envelope.settings) {
        scene->style = scn_envelope_style(scene);
    }
    if (scene->links) {
        scn_links_update(scene->links, scene, before, after);
    }
}

// Takes over the hold that `envelope` has on its settings, and keeps the old envelope for undoing.
static void set_envelope(scn_scene *scene, scn_envelope envelope, scn_step *step) {
    if (step->envelope) {
        scn_entity_release(scene->envelope.settings);
    } else {
        step->envelope = scn_alloc(sizeof *step->envelope);
        *step->envelope = scene->envelope;
    }
    scene->envelope = envelope;
}

// Ends a step.
static void settle(scn_scene *scene, scn_step *step) {
    scn_envelope envelope;
    if (scn_envelope_settle(scene, &envelope)) {
        set_envelope(scene, envelope, step);
    }
    assert(scene->index.count < scene->slots.count && scene->keyed <= scene->index.count);
}

static scn_entity *fit(scn_scene *scene, const scn_entity *entity, scn_step *step) {
    scn_envelope envelope;
    scn_entity *fitted = scn_envelope_fit(scene, entity, &envelope);
    if (scene->index.count == 0) {
        set_envelope(scene, envelope, step);
    } else {
        scn_entity_release(envelope.settings);
    }
    return fitted;
}

static scn_step put(scn_scene *scene, const scn_entity *entity, uint32_t previous) {
    scn_step step = {0};
    if (scn_is_settings(scn_entity_id(entity))) {
        step.before = scn_entity_retain(scene->envelope.settings);
        set_envelope(scene, scn_envelope_with(scene, entity), &step);
        step.after = scn_entity_retain(scene->envelope.settings);
    } else {
        step.after = fit(scene, entity, &step);
        step.before = store(scene, step.after, previous);
    }
    settle(scene, &step);
    follow(scene, step.before, step.after, false);
    return step;
}

scn_step scn_scene_put(scn_scene *scene, const scn_entity *entity) {
    return put(scene, entity, scene->slots.items[0].previous);
}

scn_step scn_scene_put_after(scn_scene *scene, const scn_entity *entity,
                             const scn_entity *previous) {
    return put(scene, entity, previous ? scn_scene_slot(scene, scn_entity_id(previous)) : 0);
}

// Links the slots in the order of `order`, and leaves there the order that they had.
static void exchange_order(scn_scene *scene, uint32_t *order) {
    scn_slot *slots = scene->slots.items;
    size_t count = scene->index.count;
    uint32_t *wanted = scn_alloc((count + 1) * sizeof *wanted);
    for (uint32_t i = 0, slot = slots[0].next; i < count; i++, slot = slots[slot].next) {
        wanted[i] = order[i];
        order[i] = slot;
    }
    for (uint32_t i = 0, previous = 0; i <= count; previous = wanted[i++]) {
        slots[previous].next = wanted[i];
        slots[wanted[i]].previous = previous;
    }
    free(wanted);
    scene->style = scn_envelope_style(scene);
}

scn_step scn_scene_reorder(scn_scene *scene, const scn_str *ids) {
    scn_step step = {.before = scn_entity_retain(scene->envelope.settings),
                     .after = scn_entity_retain(scene->envelope.settings),
                     .order = scn_alloc((scene->index.count + 1) * sizeof *step.order)};
    for (size_t i = 0; i < scene->index.count; i++) {
        step.order[i] = scn_scene_slot(scene, ids[i]);
    }
    exchange_order(scene, step.order);
    settle(scene, &step);
    return step;
}

scn_step scn_scene_remove(scn_scene *scene, scn_str id) {
    uint32_t slot = scn_scene_slot(scene, id);
    if (!slot) {
        return (scn_step){0};
    }
    scn_step step = {.position = scene->slots.items[slot].previous};
    step.before = take_out(scene, slot);
    settle(scene, &step);
    follow(scene, step.before, NULL, step.position == 0);
    return step;
}

void scn_scene_undo(scn_scene *scene, const scn_step *step) {
    if (!step->before && !step->after) {
        return;
    }
    // Steps are undone latest first, so the scene still holds what this one left.
    assert(step->after ? scn_scene_find(scene, scn_entity_id(step->after)) != NULL
                       : !scn_scene_find(scene, scn_entity_id(step->before)));
    scn_entity *settings = scene->envelope.settings;
    scn_entity *undone = NULL;
    if (step->envelope) {
        scene->envelope = *step->envelope;
        scn_entity_retain(scene->envelope.settings);
    }
    bool was_first = step->after == scn_scene_first(scene);
    if (step->order) {
        exchange_order(scene, step->order);
    } else if (!step->before) {
        undone = take_out(scene, scn_scene_slot(scene, scn_entity_id(step->after)));
    } else if (!scn_is_settings(scn_entity_id(step->before))) {
        undone = store(scene, step->before, step->position);
    }
    follow(scene, step->after, step->before, step->envelope || was_first);
    scn_entity_release(undone);
    if (step->envelope) {
        scn_entity_release(settings);
    }
}

void scn_step_release(scn_step *step) {
    scn_entity_release(step->before);
    scn_entity_release(step->after);
    if (step->envelope) {
        scn_entity_release(step->envelope->settings);
    }
    free(step->envelope);
    free(step->order);
    *step = (scn_step){0};
}
