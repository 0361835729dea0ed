#include "common/merge/apply.h"
#include "protocol/view.h"

#include <setjmp.h>
#include <stddef.h>

#include <cmocka.h>
#include <jansson.h>

// Apostrophes in `expected` stand for quotes. Frees `json`.
static void assert_json(scn_buf *json, const char *expected) {
    json_t *parsed = json_loadb(json->ptr, json->len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    assert_non_null(parsed);
    json_decref(parsed);
    for (size_t i = 0; i < json->len; i++) {
        if (json->ptr[i] == '"') {
            json->ptr[i] = '\'';
        }
    }
    assert_string_equal(json->ptr, expected);
    scn_buf_free(json);
}

static scn_scene *scene_of(const char *text) {
    scn_read_options options = {.file = "level.scene"};
    scn_scene *scene = scn_scene_read(scn_str_of(text), &options, NULL);
    assert_non_null(scene);
    return scene;
}

static void nodes_keep_order_spelling_and_repeated_keys(void **state) {
    (void)state;
    scn_arena arena = {0};
    scn_buf json = {0};
    scn_str yaml = SCN_STR("{b: 18446744073709551615, a: [1.0, ~, '~'], b: {}, b: \"\\0\\\\\"}");
    scn_view_node(&json, scn_yaml_parse(&arena, yaml, "node", NULL));
    assert_json(&json,
                "{'b':'18446744073709551615','a':['1.0',null,'~'],'b#2':{},'b#3':'\\u0000\\\\'}");
    scn_arena_free(&arena);
}

static void every_byte_gives_valid_json(void **state) {
    (void)state;
    char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)i;
    }
    scn_buf json = {0};
    scn_view_string(&json, (scn_str){bytes, sizeof bytes});
    json_t *parsed = json_loadb(json.ptr, json.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    assert_int_equal(json_string_length(parsed), 128 + 128 * 2);
    json_decref(parsed);
    scn_buf_free(&json);
}

static void a_snapshot_names_parents_keyed_lists_and_stray_bytes(void **state) {
    (void)state;
    scn_scene *scene = scene_of("Entities:\n"
                                "  - {Entity: 1, Name: Caf\xe9, Parent: 0}\n"
                                "  - {Entity: 2, Parent: 1, Components: [{Body: {Mass: 1}}]}\n");
    scn_buf json = {0};
    scn_view_snapshot(&json, scene);
    assert_json(&json, "{'settings':{'Entities':[]},'schema':{'Schema':'generic'},'entities':["
                       "{'id':'1','name':'Caf\\u00e9','parent':null,"
                       "'data':{'Entity':'1','Name':'Caf\\u00e9','Parent':'0'},"
                       "'raw':{'Caf\\u00e9':'436166e9'}},"
                       "{'id':'2','name':'','parent':'1',"
                       "'data':{'Entity':'2','Parent':'1','Components':[{'Body':{'Mass':'1'}}]},"
                       "'keyed':[{'path':['Components'],'keys':['Body'],'wrapped':true}]}]}");
    scn_scene_free(scene);
}

static void a_revision_holds_each_entity_once(void **state) {
    (void)state;
    scn_scene *scene = scene_of("Fog: 0\nEntities: [{Entity: 1, A: 0, B: 0}, {Entity: 2}]\n");
    scn_diff diff;
    scn_outcome outcome;
    scn_str text = SCN_STR("Changes: [{Set: 1, Path: A, To: 1}, {Set: 1, Path: B, To: 2},"
                           " {Delete: 2}, {Set: scene, Path: Fog, To: 1}]");
    assert_true(scn_diff_read(&diff, text, "diff", NULL));
    assert_true(scn_apply(scene, &diff, NULL, &outcome, NULL));
    scn_buf json = {0};
    scn_view_revision(&json, scene, outcome.steps.items, outcome.steps.count);
    assert_json(&json, "{'changed':[{'id':'1','name':'','parent':null,"
                       "'data':{'Entity':'1','A':'1','B':'2'}}],"
                       "'deleted':['2'],'settings':{'Fog':'1','Entities':[]}}");
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    scn_scene_free(scene);
}

static void a_conflict_has_null_for_a_missing_value(void **state) {
    (void)state;
    scn_conflict conflict = {.base = SCN_STR("[1, 2]"), .incoming = SCN_STR("{A: b}")};
    scn_buf json = {0};
    scn_view_conflict_values(&json, &conflict);
    assert_json(&json, "{'base':['1','2'],'current':null,'incoming':{'A':'b'}}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_keep_order_spelling_and_repeated_keys),
        cmocka_unit_test(every_byte_gives_valid_json),
        cmocka_unit_test(a_snapshot_names_parents_keyed_lists_and_stray_bytes),
        cmocka_unit_test(a_revision_holds_each_entity_once),
        cmocka_unit_test(a_conflict_has_null_for_a_missing_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
