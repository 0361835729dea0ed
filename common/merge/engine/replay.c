// Carrying out changes that need no judging, and taking an outcome back.
#include "common/merge/engine/writer.h"
#include "common/merge/learn.h"

bool scn_replay(scn_scene *scene, const scn_diff *effects, scn_outcome *outcome, scn_error *error) {
    scn_outcome own = {0};
    scn_writer writer = {.scene = scene, .outcome = &own, .steps_only = !outcome};
    own.schema_before = scn_learn_from_diff(scene, effects, NULL);
    bool done = true;
    for (size_t i = 0; done && i < effects->changes.count; i++) {
        done = scn_writer_write(&writer, &effects->changes.items[i], error);
    }
    if (!done) {
        scn_writer_retract(&writer);
    }
    scn_writer_free(&writer);
    if (outcome) {
        *outcome = own;
    } else {
        scn_outcome_free(&own);
    }
    return done;
}

bool scn_conform(scn_scene *scene, scn_scene *target, scn_outcome *outcome, scn_error *error) {
    scn_diff changes = {0};
    scn_diff_scenes(&changes, scene, target, SCN_DIFF_BARE);
    bool done = scn_replay(scene, &changes, outcome, error);
    scn_diff_free(&changes);
    return done;
}

void scn_outcome_roll_back(const scn_outcome *outcome, scn_scene *scene) {
    for (size_t i = outcome->steps.count; i--;) {
        scn_scene_undo(scene, &outcome->steps.items[i]);
    }
    if (outcome->schema_before) {
        scn_scene_set_schema(scene, outcome->schema_before);
    }
}

void scn_outcome_free(scn_outcome *outcome) {
    for (size_t i = 0; i < outcome->steps.count; i++) {
        scn_step_release(&outcome->steps.items[i]);
    }
    scn_schema_release(outcome->schema_before);
    free(outcome->steps.items);
    free(outcome->conflicts.items);
    scn_diff_free(&outcome->effects);
    *outcome = (scn_outcome){0};
}
