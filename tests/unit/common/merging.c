#include "tests/unit/common/merging.h"

scn_scene *scene_under(const char *schema_text, const char *text) {
    scn_error error = {0};
    scn_schema *schema = scn_schema_builtin(schema_text);
    if (!schema) {
        schema = scn_schema_read(scn_str_of(schema_text), "schema.yaml", &error);
    }
    scn_read_options options = {.file = "level.yaml", .schema = schema};
    scn_scene *scene = schema ? scn_scene_read(scn_str_of(text), &options, &error) : NULL;
    scn_schema_release(schema);
    if (!scene) {
        fail_msg("%s", error.message);
    }
    return scene;
}

scn_scene *scene_of(const char *entities) {
    scn_buf text = {0};
    scn_buf_format(&text, "Scene: Test\nEntities:\n%s", entities);
    scn_scene *scene = scene_under("generic", text.ptr);
    scn_buf_free(&text);
    return scene;
}

static scn_diff read_diff(scn_str text) {
    scn_diff diff;
    scn_error error;
    if (!scn_diff_read(&diff, text, "changes.yaml", &error)) {
        fail_msg("%s in\n%.*s", error.message, SCN_FMT(text));
    }
    return diff;
}

static scn_diff through_text(const scn_diff *diff) {
    scn_buf text = {0};
    scn_diff_write(diff, &text);
    scn_diff read = read_diff(scn_buf_str(&text));
    scn_buf_free(&text);
    return read;
}

scn_outcome applied_diff(scn_scene *scene, const scn_diff *diff, const scn_apply_options *options) {
    scn_scene *replica = scn_scene_copy(scene);
    scn_outcome outcome;
    scn_error error;
    if (!scn_apply(scene, diff, options, &outcome, &error)) {
        fail_msg("%s", error.message);
    }
    for (size_t i = 0; i < outcome.conflicts.count; i++) {
        if (outcome.conflicts.items[i].kind == SCN_CONFLICT_UNACCOUNTED) {
            fail_msg("apply could not account for\n%s", outcome.conflicts.items[i].diff.ptr);
        }
    }
    scn_diff effects = through_text(&outcome.effects);
    if (!scn_replay(replica, &effects, NULL, &error)) {
        fail_msg("%s", error.message);
    }
    assert_same_bytes(scene, replica);
    scn_diff_free(&effects);
    scn_scene_free(replica);
    return outcome;
}

scn_outcome applied(scn_scene *scene, const char *changes, const scn_apply_options *options) {
    scn_buf text = {0};
    scn_buf_format(&text, "Changes:\n%s", changes);
    scn_diff diff = read_diff(scn_buf_str(&text));
    scn_outcome outcome = applied_diff(scene, &diff, options);
    scn_diff_free(&diff);
    scn_buf_free(&text);
    return outcome;
}

scn_outcome merged(const scn_scene *base, scn_scene *ours, scn_scene *theirs) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, base, theirs, SCN_DIFF_EDITS);
    scn_diff sent = through_text(&diff);
    scn_outcome outcome = applied_diff(ours, &sent, &(scn_apply_options){.base = base});
    scn_diff_free(&diff);
    scn_diff_free(&sent);
    return outcome;
}

void take_conflict(scn_scene *scene, const scn_conflict *conflict) {
    scn_diff diff = read_diff(conflict->diff);
    scn_outcome outcome = applied_diff(scene, &diff, &(scn_apply_options){.take = true});
    assert_conflicts(&outcome, "");
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
}

void assert_field(const scn_scene *scene, const char *id, const char *path, const char *expected) {
    scn_arena arena = {0};
    scn_path parsed;
    assert_true(scn_path_parse(&arena, scn_str_of(path), &parsed, NULL));
    const scn_node *value = scn_edit_get(scene, scn_str_of(id), parsed, &arena, NULL);
    scn_buf text = {0};
    if (value) {
        scn_write_inline(&text, value);
    }
    assert_string_equal(value ? text.ptr : "(nothing)", expected ? expected : "(nothing)");
    scn_buf_free(&text);
    scn_arena_free(&arena);
}

void assert_same_meaning(const scn_scene *a, scn_scene *b) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, a, b, SCN_DIFF_BARE);
    scn_buf text = {0};
    scn_diff_write(&diff, &text);
    assert_string_equal(text.ptr, "Changes: []\n");
    scn_buf_free(&text);
    scn_diff_free(&diff);
}

void assert_same_bytes(const scn_scene *a, const scn_scene *b) {
    scn_buf texts[2] = {0};
    scn_scene_write(a, &texts[0]);
    scn_scene_write(b, &texts[1]);
    assert_string_equal(texts[0].ptr, texts[1].ptr);
    scn_buf_free(&texts[0]);
    scn_buf_free(&texts[1]);
}

void assert_conflicts(const scn_outcome *outcome, const char *kinds) {
    scn_buf names = {0};
    scn_buf_reserve(&names, 0);
    for (scn_conflict_kind kind = 0; kind < SCN_CONFLICT_KINDS; kind++) {
        for (size_t i = 0; i < outcome->conflicts.count; i++) {
            if (outcome->conflicts.items[i].kind == kind) {
                scn_buf_format(&names, "%s%s", names.len ? " " : "", scn_conflict_kind_name(kind));
            }
        }
    }
    assert_string_equal(names.ptr, kinds);
    scn_buf_free(&names);
}
