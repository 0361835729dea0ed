// Passes the replica's view to the level, whole at first and then entity by entity. What the level
// has not taken yet is overwritten, so one that stops updating costs no more than a scene.
#include "client/sdk/worker_state.h"
#include "common/schema/schema.h"

void scn_roster_fill(scn_table *roster, const scn_scene *scene) {
    SCN_VECTOR(const scn_entity *) entities = {0};
    size_t cursor = 0;
    for (const scn_entity *entity = NULL; (entity = scn_scene_next(scene, &cursor)) != NULL;) {
        SCN_PUSH(entities, entity);
    }
    while (entities.count > 0) {
        scn_entity *entity = scn_entity_retain(entities.items[--entities.count]);
        scn_table_put(roster, scn_entity_id(entity), entity);
    }
    free(entities.items);
}

void scn_roster_free(scn_table *roster) {
    for (size_t i = 0; i < roster->count; i++) {
        scn_entity_release(roster->items[i].value);
    }
    scn_table_free(roster);
    *roster = (scn_table){0};
}

static void free_arrival(scn_arrival *arrival) {
    if (arrival) {
        scn_entity_release(arrival->entity);
        free(arrival);
    }
}

void scn_arrivals_free(scn_arrivals *arrivals) {
    for (size_t i = 0; i < arrivals->by_id.count; i++) {
        free_arrival(arrivals->by_id.items[i].value);
    }
    scn_table_free(&arrivals->by_id);
    scn_roster_free(&arrivals->roster);
    scn_scene_free(arrivals->scene);
    scn_schema_release(arrivals->schema);
    *arrivals = (scn_arrivals){0};
}

static void compare(scn_worker *worker, const scn_scene *view, scn_str id, scn_table *changed) {
    const scn_entity *before = scn_scene_find(worker->handed_over, id);
    const scn_entity *after = scn_scene_find(view, id);
    if (before == after) {
        return;
    }
    if (!before || !after || !scn_str_equal(scn_entity_text(before), scn_entity_text(after))) {
        scn_arrival *arrival = scn_alloc(sizeof *arrival);
        *arrival = (scn_arrival){scn_entity_retain(after ? after : before), !after};
        scn_table_put(changed, scn_entity_id(arrival->entity), arrival);
    }
    scn_step step = after ? scn_scene_put(worker->handed_over, after)
                          : scn_scene_remove(worker->handed_over, id);
    scn_step_release(&step);
}

static void list_every_id(const scn_scene *view, const scn_scene *old, scn_arena *arena,
                          scn_strs *ids) {
    SCN_PUSH(*ids, SCN_STR(SCN_SETTINGS_ID));
    const scn_entity *entity = NULL;
    for (size_t cursor = 0; (entity = scn_scene_next(view, &cursor)) != NULL;) {
        SCN_PUSH(*ids, scn_entity_id(entity));
    }
    for (size_t cursor = 0; (entity = scn_scene_next(old, &cursor)) != NULL;) {
        if (!scn_scene_find(view, scn_entity_id(entity))) {
            SCN_PUSH(*ids, scn_str_copy(arena, scn_entity_id(entity)));
        }
    }
}

static void deliver(scn_worker *worker, scn_arrivals *fresh) {
    scn_mailbox *mailbox = &worker->mailbox;
    uv_mutex_lock(&mailbox->lock);
    scn_arrivals *waiting = &mailbox->arrivals;
    if (!waiting->scene && !waiting->schema && waiting->by_id.count == 0) {
        *waiting = *fresh;
        *fresh = (scn_arrivals){0};
    } else if (fresh->schema) {
        scn_schema_release(waiting->schema);
        waiting->schema = scn_schema_retain(fresh->schema);
    }
    // What is overwritten takes the newcomer's place, to be freed outside the lock.
    for (size_t i = 0; i < fresh->by_id.count; i++) {
        scn_table_entry *entry = &fresh->by_id.items[i];
        entry->value = scn_table_put(&waiting->by_id, entry->key, entry->value);
    }
    waiting->included = worker->status.stored;
    uv_mutex_unlock(&mailbox->lock);
    scn_arrivals_free(fresh);
}

bool scn_hand_over(scn_worker *worker, scn_error *error) {
    const scn_scene *view = scn_replica_view(worker->replica, error);
    if (!view) {
        return false;
    }
    scn_arrivals fresh = {0};
    scn_arena arena = {0};
    scn_strs ids = {0};
    bool all = scn_replica_take_touched(worker->replica, &arena, &ids);
    const scn_schema *schema = scn_scene_schema(view);
    if (!worker->handed_over) {
        worker->handed_over = scn_scene_copy(view);
        fresh.scene = scn_scene_copy(view);
        scn_scene_links(fresh.scene); // here, and not in the frame of the first deletion
        scn_roster_fill(&fresh.roster, view);
    } else if (all) {
        list_every_id(view, worker->handed_over, &arena, &ids);
        if (!scn_str_equal(schema->text, scn_scene_schema(worker->handed_over)->text)) {
            scn_scene_set_schema(worker->handed_over, schema);
            fresh.schema = scn_schema_retain(schema);
        }
    }
    for (size_t i = 0; i < ids.count; i++) {
        compare(worker, view, ids.items[i], &fresh.by_id);
    }
    deliver(worker, &fresh);
    free(ids.items);
    scn_arena_free(&arena);
    return true;
}
