// Schemas: read, then used to read, check, fix and add to a scene.
#include "common/check/fix.h"
#include "common/merge/apply.h"
#include "common/merge/edit.h"
#include "common/schema/schema.h"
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
        create_child(scene);
    }
    scn_scene_free(scene);
    scn_schema_release(schema);
}
