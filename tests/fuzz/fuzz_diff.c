// Diffs: read, written and read again, then applied, replayed, told to the release and taken back.
#include "common/merge/release.h"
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

static void require_same_meaning(const scn_scene *a, scn_scene *b) {
    scn_diff left = {0};
    scn_diff_scenes(&left, a, b, SCN_DIFF_BARE);
    REQUIRE(left.changes.count == 0);
    scn_diff_free(&left);
}

// The release is told the same in the forms that it knows.
static void require_portable(scn_scene *result, const scn_outcome *outcome, scn_arena *arena) {
    scn_scene *scene = sample_scene(NULL);
    scn_diff old_forms = {0};
    scn_outcome_for_release(outcome, result, &old_forms);
    scn_diff sent = through_text(&old_forms, arena);
    REQUIRE(scn_diff_fits_release(&sent) && scn_replay(scene, &sent, NULL, NULL));
    require_same_meaning(scene, result);
    scn_diff_free(&sent);
    scn_diff_free(&old_forms);
    scn_scene_free(scene);
}

// Patches and orders are undone exactly.
static void require_invertible(const scn_scene *result, const scn_outcome *outcome,
                               scn_arena *arena) {
    for (size_t i = 0; i < outcome->effects.changes.count; i++) {
        scn_change_kind kind = outcome->effects.changes.items[i].kind;
        if (kind != SCN_PATCH && kind != SCN_ORDER) {
            return;
        }
    }
    scn_scene *scenes[] = {scn_scene_copy(result), sample_scene(NULL)};
    scn_diff inverse = {0};
    scn_diff_invert(&inverse, &outcome->effects);
    scn_diff sent = through_text(&inverse, arena);
    REQUIRE(scn_replay(scenes[0], &sent, NULL, NULL));
    require_same_meaning(scenes[0], scenes[1]);
    scn_diff_free(&sent);
    scn_diff_free(&inverse);
    scn_scene_free(scenes[0]);
    scn_scene_free(scenes[1]);
}

static void apply(const scn_diff *diff, bool take, scn_arena *arena) {
    scn_scene *scene = sample_scene(NULL);
    scn_str before = bytes_of(scene, arena);
    scn_outcome outcome = {0};
    if (scn_apply(scene, diff, &(scn_apply_options){.take = take}, &outcome, NULL)) {
        scn_scene_free(read_back(scene, NULL));
        require_replayable(scene, &outcome, arena);
        require_portable(scene, &outcome, arena);
        require_invertible(scene, &outcome, arena);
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
