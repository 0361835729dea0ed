#include "client/replica/layers.h"

#include <assert.h>

// Past this many ids, comparing whole scenes is as quick as keeping the list.
#define MAX_TOUCHED 65536

struct scn_layers {
    scn_scene *scene;
    SCN_VECTOR(scn_outcome) outcomes;
    bool track_touched;
    bool all_touched;
    scn_table touched; // owns its keys, which are also its values
};

scn_layers *scn_layers_new(bool track_touched) {
    scn_layers *layers = scn_alloc(sizeof *layers);
    layers->track_touched = track_touched;
    layers->all_touched = true;
    return layers;
}

static void forget_touched(scn_layers *layers) {
    for (size_t i = 0; i < layers->touched.count; i++) {
        free(layers->touched.items[i].value);
    }
    scn_table_free(&layers->touched);
    layers->touched = (scn_table){0};
}

void scn_layers_free(scn_layers *layers) {
    scn_layers_replace(layers, NULL);
    forget_touched(layers);
    free(layers->outcomes.items);
    free(layers);
}

scn_scene *scn_layers_scene(const scn_layers *layers) {
    return layers->scene;
}

size_t scn_layers_count(const scn_layers *layers) {
    return layers->outcomes.count;
}

static void touch(scn_layers *layers, const scn_outcome *outcome) {
    for (size_t i = 0; layers->track_touched && !layers->all_touched && i < outcome->steps.count;
         i++) {
        const scn_step *step = &outcome->steps.items[i];
        if (!step->before && !step->after) {
            continue;
        }
        scn_str id = scn_entity_id(step->after ? step->after : step->before);
        if (!scn_table_get(&layers->touched, id)) {
            char *copy = scn_str_dup(id);
            scn_table_put(&layers->touched, (scn_str){copy, id.len}, copy);
            layers->all_touched = layers->touched.count > MAX_TOUCHED;
        }
    }
}

bool scn_layers_take_touched(scn_layers *layers, scn_arena *arena, scn_strs *ids) {
    bool all = layers->all_touched;
    for (size_t i = 0; i < layers->touched.count && !all; i++) {
        SCN_PUSH(*ids, scn_str_copy(arena, layers->touched.items[i].key));
    }
    forget_touched(layers);
    layers->all_touched = false;
    return all;
}

bool scn_layers_push(scn_layers *layers, const scn_diff *diff, scn_error *error) {
    assert(layers->scene);
    scn_outcome outcome = {0};
    bool applied = diff && scn_apply(layers->scene, diff, NULL, &outcome, error);
    touch(layers, &outcome);
    SCN_PUSH(layers->outcomes, outcome);
    return applied;
}

void scn_layers_unwind(scn_layers *layers, size_t keep) {
    while (layers->outcomes.count > keep) {
        scn_outcome *outcome = &layers->outcomes.items[--layers->outcomes.count];
        touch(layers, outcome);
        scn_outcome_roll_back(outcome, layers->scene);
        scn_outcome_free(outcome);
    }
}

void scn_layers_remove(scn_layers *layers, size_t index) {
    if (index >= layers->outcomes.count || layers->outcomes.items[index].steps.count > 0) {
        scn_layers_unwind(layers, index);
        return;
    }
    scn_outcome *gap = &layers->outcomes.items[index];
    scn_outcome_free(gap);
    memmove(gap, gap + 1, (--layers->outcomes.count - index) * sizeof *gap);
}

void scn_layers_replace(scn_layers *layers, scn_scene *scene) {
    layers->all_touched = true;
    scn_layers_unwind(layers, 0);
    scn_scene_free(layers->scene);
    layers->scene = scene;
}

void scn_layers_set_schema(scn_layers *layers, const scn_schema *schema) {
    layers->all_touched = true;
    scn_layers_unwind(layers, 0);
    scn_scene_set_schema(layers->scene, schema);
}

bool scn_layers_set_dialect(scn_layers *layers, scn_str dialect, scn_error *error) {
    if (scn_str_equal(dialect, scn_scene_dialect(layers->scene))) {
        return true;
    }
    scn_layers_unwind(layers, 0);
    return scn_scene_set_dialect(layers->scene, dialect, error);
}

static int64_t cost_of(const scn_outcome *outcome, scn_str effects) {
    size_t cost = effects.len;
    for (size_t i = 0; i < outcome->steps.count; i++) {
        const scn_entity *after = outcome->steps.items[i].after;
        cost += after ? 2 * scn_entity_text(after).len : 0;
    }
    return (int64_t)cost;
}

bool scn_layers_replay(scn_layers *layers, scn_str effects, int64_t *cost, scn_error *error) {
    scn_diff diff = {0};
    if (effects.len > 0 && !scn_diff_read(&diff, effects, "a revision", error)) {
        return false;
    }
    scn_layers_unwind(layers, 0);
    scn_outcome outcome = {0};
    bool replayed = scn_replay(layers->scene, &diff, &outcome, error);
    touch(layers, &outcome);
    *cost = cost_of(&outcome, effects);
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    return replayed;
}

bool scn_layers_confirm_lowest(scn_layers *layers, scn_str effects, int64_t *cost) {
    if (layers->outcomes.count == 0) {
        return false;
    }
    scn_outcome *lowest = &layers->outcomes.items[0];
    scn_buf expected = {0};
    scn_diff_write(&lowest->effects, &expected);
    bool same = scn_str_equal(scn_buf_str(&expected), effects);
    scn_buf_free(&expected);
    if (same) {
        *cost = cost_of(lowest, effects);
        scn_outcome_free(lowest);
        *lowest = (scn_outcome){0};
    }
    return same;
}
