#include "client/sdk/arrivals.h"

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
    scn_scene_free(arrivals->successor);
    *arrivals = (scn_arrivals){0};
}

scn_step scn_arrival_put(const scn_arrival *arrival, scn_scene *scene) {
    scn_str id = scn_entity_id(arrival->entity);
    if (!arrival->removed) {
        return scn_scene_put(scene, arrival->entity);
    }
    return scn_scene_find(scene, id) ? scn_scene_remove(scene, id) : (scn_step){0};
}

void scn_arrivals_merge(scn_arrivals *earlier, scn_arrivals *later) {
    earlier->included = later->included;
    if (!earlier->scene && !earlier->successor && earlier->by_id.count == 0) {
        *earlier = *later;
        *later = (scn_arrivals){0};
    } else if (later->successor) {
        scn_scene *overwritten = earlier->successor;
        earlier->successor = later->successor;
        later->successor = overwritten;
    } else {
        for (size_t i = 0; earlier->successor && i < later->by_id.count; i++) {
            scn_step step = scn_arrival_put(later->by_id.items[i].value, earlier->successor);
            scn_step_release(&step);
        }
    }
    for (size_t i = 0; i < later->by_id.count; i++) {
        scn_table_entry *entry = &later->by_id.items[i];
        entry->value = scn_table_put(&earlier->by_id, entry->key, entry->value);
    }
}
