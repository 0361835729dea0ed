#include "tests/unit/common/merge_table.h"

static const char *table_schema;

static scn_scene *scene_for(const char *entities) {
    scn_buf text = {0};
    scn_buf_format(&text, "Scene: Test\nEntities:\n%s", entities);
    scn_scene *scene = scene_under(table_schema, text.ptr);
    scn_buf_free(&text);
    return scene;
}

static void merge_goes_by_the_table(void **state) {
    const merge_case *c = *state;
    scn_scene *base = scene_for(c->base);
    scn_scene *ours = scene_for(c->ours);
    scn_scene *theirs = scene_for(c->theirs);
    scn_scene *result = scene_for(c->result ? c->result : c->ours);
    scn_scene *taken = scene_for(c->taken ? c->taken : c->result ? c->result : c->ours);
    scn_outcome outcome = merged(base, ours, theirs);
    assert_conflicts(&outcome, c->conflicts);
    assert_same_meaning(ours, result);
    for (size_t i = 0; i < outcome.conflicts.count; i++) {
        take_conflict(ours, &outcome.conflicts.items[i]);
    }
    assert_same_meaning(ours, taken);
    scn_outcome_free(&outcome);
    scn_scene *scenes[] = {base, ours, theirs, result, taken};
    for (size_t i = 0; i < SCN_COUNT(scenes); i++) {
        scn_scene_free(scenes[i]);
    }
}

int run_merge_table(const char *schema, const merge_case *cases, size_t count) {
    table_schema = schema ? schema : "generic";
    struct CMUnitTest *tests = scn_alloc(count * sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        tests[i] = (struct CMUnitTest){cases[i].name, merge_goes_by_the_table, NULL, NULL,
                                       (void *)&cases[i]};
    }
    int failed = _cmocka_run_group_tests("merges", tests, count, NULL, NULL);
    free(tests);
    return failed;
}
