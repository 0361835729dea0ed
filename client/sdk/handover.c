#include "client/sdk/handover.h"

#include "common/schema/schema.h"

static void compare(scn_scene *given, const scn_scene *view, scn_str id, scn_table *changed) {
    const scn_entity *before = scn_scene_find(given, id);
    const scn_entity *after = scn_scene_find(view, id);
    if (before == after) {
        return;
    }
    if (!before || !after || !scn_str_equal(scn_entity_text(before), scn_entity_text(after))) {
        scn_arrival *arrival = scn_alloc(sizeof *arrival);
        *arrival = (scn_arrival){scn_entity_retain(after ? after : before), !after};
        scn_table_put(changed, scn_entity_id(arrival->entity), arrival);
    }
    scn_step step = after ? scn_scene_put(given, after) : scn_scene_remove(given, id);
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

void scn_handover_collect(scn_handover *handover, const scn_scene *view, const scn_strs *touched,
                          scn_arrivals *arrivals) {
    if (!handover->given) {
        handover->given = scn_scene_copy(view);
        arrivals->scene = scn_scene_copy(view);
        scn_scene_links(arrivals->scene); // here, and not in the frame of the first deletion
        scn_roster_fill(&arrivals->roster, view);
        return;
    }
    scn_arena arena = {0};
    scn_strs all = {0};
    if (!touched) {
        list_every_id(view, handover->given, &arena, &all);
        touched = &all;
    }
    for (size_t i = 0; i < touched->count; i++) {
        compare(handover->given, view, touched->items[i], &arrivals->by_id);
    }
    const scn_schema *schema = scn_scene_schema(view);
    const scn_schema *given = scn_scene_schema(handover->given);
    if (schema != given && !(scn_str_equal(schema->text, given->text) &&
                             scn_str_equal(schema->dialect, given->dialect))) {
        scn_scene_set_schema(handover->given, schema);
        arrivals->successor = scn_scene_copy(handover->given);
        scn_scene_links(arrivals->successor);
    }
    free(all.items);
    scn_arena_free(&arena);
}

void scn_handover_free(scn_handover *handover) {
    scn_scene_free(handover->given);
}
