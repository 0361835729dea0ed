#include "tests/unit/common/scene_text.h"

scn_scene *scene_read(const char *file, scn_str bytes) {
    scn_error error = {0};
    scn_read_options options = {.file = file, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(bytes, &options, &error);
    if (!scene) {
        fail_msg("%s", error.message);
    }
    scn_buf written = {0};
    scn_scene_write(scene, &written);
    assert_int_equal(written.len, bytes.len);
    assert_memory_equal(written.ptr, bytes.ptr, bytes.len);
    scn_buf_free(&written);
    return scene;
}

void assert_written(const scn_scene *scene, const char *expected) {
    scn_buf written = {0};
    scn_scene_write(scene, &written);
    assert_string_equal(written.ptr, expected);
    scn_buf_free(&written);
}

void scene_change(scn_scene *scene, const char *changes) {
    scn_error error = {0};
    scn_buf text = {0};
    scn_buf_format(&text, "Changes:\n%s", changes);
    scn_scene *before = scn_scene_copy(scene);
    scn_diff diff = {0};
    scn_outcome outcome = {0};
    if (!scn_diff_read(&diff, scn_buf_str(&text), "changes", &error) ||
        !scn_replay(scene, &diff, &outcome, &error)) {
        fail_msg("%s", error.message);
    }
    scn_outcome_roll_back(&outcome, scene);
    assert_same_bytes(scene, before);
    assert_true(scn_replay(scene, &diff, NULL, NULL));
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    scn_scene_free(before);
    scn_buf_free(&text);
}

void assert_contains(scn_str text, const char *part) {
    if (!scn_str_contains(text, scn_str_of(part))) {
        fail_msg("\"%s\" is not in: %.*s", part, SCN_FMT(text));
    }
}
