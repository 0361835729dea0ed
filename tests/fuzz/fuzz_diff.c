// Diffs: read, written and read again, then applied, replayed and taken back.
#include "tests/fuzz/fuzz.h"

static void require_replayable(const scn_scene *result, const scn_outcome *outcome,
                               scn_arena *arena) {
    scn_scene *scene = sample_scene(NULL);
    scn_diff effects = through_text(&outcome->effects, arena);
    REQUIRE(scn_replay(scene, &effects, NULL, NULL));
    REQUIRE_SAME(bytes_of(scene, arena), bytes_of(result, arena));
    scn_diff_free(&effects);
    scn_scene_free(scene);
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_diff held = {0};
        fuzz_note(outcome->conflicts.items[i].diff);
        REQUIRE(scn_diff_read(&held, outcome->conflicts.items[i].diff, "conflict", NULL));
        scn_diff_free(&held);
    }
}

static void apply(const scn_diff *diff, bool take, scn_arena *arena) {
    scn_scene *scene = sample_scene(NULL);
    scn_str before = bytes_of(scene, arena);
    scn_outcome outcome = {0};
    if (scn_apply(scene, diff, &(scn_apply_options){.take = take}, &outcome, NULL)) {
        scn_scene_free(read_back(scene, NULL));
        require_replayable(scene, &outcome, arena);
        scn_outcome_roll_back(&outcome, scene);
    }
    REQUIRE_SAME(bytes_of(scene, arena), before);
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

void fuzz(scn_str input) {
    scn_diff diff = {0};
    if (!scn_diff_read(&diff, input, "input", NULL)) {
        return;
    }
    scn_arena arena = {0};
    scn_diff again = through_text(&diff, &arena);
    REQUIRE_SAME(text_of(&again, &arena), text_of(&diff, &arena));
    apply(&diff, false, &arena);
    apply(&diff, true, &arena);
    scn_diff_free(&again);
    scn_diff_free(&diff);
    scn_arena_free(&arena);
}
