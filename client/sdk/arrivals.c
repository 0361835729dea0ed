#include "client/sdk/arrivals.h"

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

void scn_arrivals_merge(scn_arrivals *earlier, scn_arrivals *later) {
    earlier->included = later->included;
    if (!earlier->scene && !earlier->schema && earlier->by_id.count == 0) {
        *earlier = *later;
        *later = (scn_arrivals){0};
    } else if (later->schema) {
        scn_schema *overwritten = earlier->schema;
        earlier->schema = later->schema;
        later->schema = overwritten;
    }
    for (size_t i = 0; i < later->by_id.count; i++) {
        scn_table_entry *entry = &later->by_id.items[i];
        entry->value = scn_table_put(&earlier->by_id, entry->key, entry->value);
    }
}
