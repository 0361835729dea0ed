// Schemas: read, then used to read, check, fix, merge and add to a scene.
#include "common/check/fix.h"
#include "common/merge/apply.h"
#include "common/merge/edit.h"
#include "common/schema/release.h"
#include "tests/fuzz/fuzz.h"

static void create_child(scn_scene *scene) {
    scn_diff diff = {0};
    scn_outcome outcome = {0};
    scn_create_request request = {
        .id = SCN_STR("9"), .name = SCN_STR("Lamp"), .parent = SCN_STR("1")};
    scn_str id;
    if (scn_edit_create(&diff, scene, &request, &id, NULL) &&
        scn_apply(scene, &diff, NULL, &outcome, NULL)) {
        scn_scene_free(read_back(scene, scn_scene_schema(scene)));
    }
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
}

// Two edits of every list, under whatever the schema says of them, are each accounted for.
static void merge_lists(const scn_scene *base) {
    static const char *const sides[] = {
        "Changes:\n- {Set: 3, Path: Map.Tiles, To: [5, 0, 1, 0, 2, 0]}\n"
        "- {Set: 3, Path: Stops, To: [{Name: Well, Value: 2}, {Name: Gate, Value: 7}]}\n",
        "Changes:\n- {Set: 3, Path: Map.Tiles, To: [0, 0, 1, 0, 2, 6]}\n"
        "- {Set: 3, Path: Stops, To: [{Name: Pond, Value: 4}, {Name: Gate, Value: 1}]}\n"
        "- {Set: 1, Path: TagComponent.Tag, To: Door}\n"};
    scn_scene *scenes[] = {scn_scene_copy(base), scn_scene_copy(base)};
    for (size_t i = 0; i < SCN_COUNT(sides); i++) {
        scn_diff edits;
        REQUIRE(scn_diff_read(&edits, scn_str_of(sides[i]), "side", NULL));
        scn_replay(scenes[i], &edits, NULL, NULL);
        scn_diff_free(&edits);
    }
    scn_diff theirs = {0};
    scn_outcome outcome = {0};
    scn_diff_scenes(&theirs, base, scenes[1], SCN_DIFF_EDITS);
    scn_apply(scenes[0], &theirs, NULL, &outcome, NULL);
    for (size_t i = 0; i < outcome.conflicts.count; i++) {
        REQUIRE(outcome.conflicts.items[i].kind != SCN_CONFLICT_UNACCOUNTED);
    }
    scn_outcome_free(&outcome);
    scn_diff_free(&theirs);
    scn_scene_free(scenes[0]);
    scn_scene_free(scenes[1]);
}

static void require_portable(const scn_schema *schema) {
    scn_buf text = {0};
    scn_schema_write_for_release(schema, &text);
    scn_schema *read = scn_schema_read(scn_buf_str(&text), "written", NULL);
    REQUIRE(read && !read->merging.groups && !read->merging.entity_order_matters);
    scn_schema_release(read);
    scn_buf_free(&text);
}

void fuzz(scn_str input) {
    scn_error error = {0};
    scn_schema *schema = scn_schema_read(input, "input", &error);
    REQUIRE(schema || scn_str_starts(scn_str_of(error.message), "input:"));
    scn_scene *scene = schema ? sample_scene(schema) : NULL;
    if (scene) {
        scn_report report = {0};
        scn_check(scene, NULL, &report);
        scn_report_free(&report);
        scn_scene *fixed = scn_fix(scene, NULL, NULL, NULL);
        if (fixed) {
            scn_scene_free(read_back(fixed, schema));
        }
        scn_scene_free(fixed);
        require_portable(schema);
        merge_lists(scene);
        create_child(scene);
    }
    scn_scene_free(scene);
    scn_schema_release(schema);
}
