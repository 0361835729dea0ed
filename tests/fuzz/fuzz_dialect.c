// Dialects, as a server may send them: read, then used to change a scene.
#include "common/merge/apply.h"
#include "common/merge/edit.h"
#include "tests/fuzz/fuzz.h"

// Whatever the dialect says, the edit is refused or leaves a file that loads, and can be undone.
static void try_edit(scn_scene *scene, scn_diff *diff, bool described) {
    scn_buf before = {0};
    scn_buf after = {0};
    scn_outcome outcome = {0};
    scn_buf_add(&before, scn_scene_dialect(scene));
    scn_scene_write(scene, &before);
    if (described && scn_apply(scene, diff, NULL, &outcome, NULL)) {
        scn_scene_free(read_back(scene, scn_scene_schema(scene)));
        scn_outcome_roll_back(&outcome, scene);
    }
    scn_buf_add(&after, scn_scene_dialect(scene));
    scn_scene_write(scene, &after);
    REQUIRE_SAME(scn_buf_str(&before), scn_buf_str(&after));
    scn_outcome_free(&outcome);
    scn_diff_free(diff);
    scn_buf_free(&before);
    scn_buf_free(&after);
}

void fuzz(scn_str input) {
    scn_scene *scene = sample_scene(NULL);
    scn_error error = {0};
    if (scn_scene_set_dialect(scene, input, &error)) {
        scn_diff diff = {0};
        scn_str id;
        scn_create_request child = {.id = SCN_STR("9"), .parent = SCN_STR("1")};
        scn_create_request copy = {.id = SCN_STR("9"), .copy = SCN_STR("1")};
        try_edit(scene, &diff, scn_edit_create(&diff, scene, &child, &id, NULL));
        try_edit(scene, &diff, scn_edit_create(&diff, scene, &copy, &id, NULL));
        try_edit(scene, &diff, scn_edit_delete(&diff, scene, SCN_STR("2"), NULL));
    } else {
        REQUIRE(scn_str_starts(scn_str_of(error.message), "the dialect:"));
    }
    scn_scene_free(scene);
}
