// Plans: whatever one does leaves a scene that reads back, and can be rolled back exactly.
#include "common/merge/plan.h"
#include "tests/fuzz/fuzz.h"

typedef struct run {
    scn_scene *scene;
    scn_outcome outcomes[2];
    size_t count;
} run;

static bool apply(void *context, const scn_diff *diff, scn_error *error) {
    run *state = context;
    REQUIRE(state->count < SCN_COUNT(state->outcomes));
    bool applied = scn_apply(state->scene, diff, &(scn_apply_options){0},
                             &state->outcomes[state->count], error);
    state->count += applied;
    return applied;
}

void fuzz(scn_str input) {
    scn_arena arena = {0};
    run state = {.scene = sample_scene(NULL)};
    scn_str before = bytes_of(state.scene, &arena);
    if (scn_plan_run(input, state.scene, apply, &state, NULL)) {
        scn_scene_free(read_back(state.scene, NULL));
    }
    for (size_t i = state.count; i-- > 0;) {
        scn_outcome_roll_back(&state.outcomes[i], state.scene);
    }
    REQUIRE_SAME(bytes_of(state.scene, &arena), before);
    for (size_t i = 0; i < SCN_COUNT(state.outcomes); i++) {
        scn_outcome_free(&state.outcomes[i]);
    }
    scn_scene_free(state.scene);
    scn_arena_free(&arena);
}
