// The exact bytes that changes leave. tests/fuzz/fuzz_scene.c holds the properties.
#include "tests/unit/common/scene_text.h"

#define SET(id, path, value) "- {Set: " #id ", Path: " path ", To: " value "}\n"
#define REMOVE(id, path) "- {Remove: " #id ", Path: " path "}\n"
#define DELETE(id) "- {Delete: " #id "}\n"
#define CREATE(id, more) "- {Create: " #id ", To: {Entity: " #id more "}}\n"
#define ONE "Entities:\n  - Entity: 1\n"
#define HOLDER ONE "    T: &t\n      At: [0, 0]\n    B: 1\n"
#define USER "  - Entity: 2\n    T: *t\n    B: 1\n"
#define EXPANDED(at) "  - Entity: 2\n    T: {At: " at "}\n    B: 1\n"

static const struct change_case {
    const char *name;
    const char *before;
    const char *changes;
    const char *after;
} cases[] = {
    {"a value keeps the comment and spacing around it", ONE "    A:   [1,2]   # c\n    B: 1",
     SET(1, "A", "[3, 4]"), ONE "    A:   [3, 4]   # c\n    B: 1"},
    {"a component is written as a block", ONE "    A: 1", SET(1, "C", "{V: [1, 2], L: []}"),
     ONE "    A: 1\n    C:\n      V: [1, 2]\n      L:\n        []"},
    {"braces stay where the entity has them", ONE "    A: {x: 1}\n", SET(1, "B", "{x: 2}"),
     ONE "    A: {x: 1}\n    B: {x: 2}\n"},
    {"a block vector stays a block", ONE "    A:\n    - 1\n    - 2\n", SET(1, "A", "[3, 4]"),
     ONE "    A:\n    - 3\n    - 4\n"},
    {"a list empties and fills under its comment", ONE "    L: # c\n      - {Name: a, V: 1}\n",
     REMOVE(1, "L.a") SET(1, "L.b", "{Name: b, V: 2}"),
     ONE "    L: # c\n      - Name: b\n        V: 2\n"},
    {"the key beside the dash can go", "Entities:\n  - A: 1\n    # c\n    Entity: 1\n",
     REMOVE(1, "A"), "Entities:\n  - # c\n    Entity: 1\n"},
    {"a string over several lines is replaced whole",
     ONE "    A: |\n      x\n\n    B: \"y\n      z\"\n", SET(1, "A", "1") SET(1, "B", "2"),
     ONE "    A: 1\n\n    B: 2\n"},
    {"a new entity has the file's endings, mark and indentation",
     "\xEF\xBB\xBF"
     "Entities:\r\n- Entity: 1\r\n  A:\r\n      B: 1",
     CREATE(2, ", A: {L: [{a: 1}], E: []}"),
     "\xEF\xBB\xBF"
     "Entities:\r\n- Entity: 1\r\n  A:\r\n      B: 1\r\n"
     "- Entity: 2\r\n  A:\r\n      L:\r\n      - a: 1\r\n      E: []"},
    {"an entity takes its own comments with it",
     "Entities:\n  # one\n  - Entity: 1\n    # of one\n  # two\n  - Entity: 2\n# after\nK: 1\n",
     DELETE(1), "Entities:\n  # two\n  - Entity: 2\n# after\nK: 1\n"},
    {"the last entity leaves an empty list", ONE "K: 1", DELETE(1), "Entities:\n  []\nK: 1"},
    {"a stray carriage return keeps the line break after it",
     "Entities:\r\n- Entity: 1\r\n  A: x\r\r\n  B: 1", REMOVE(1, "B"),
     "Entities:\r\n- Entity: 1\r\n  A: x\r\r\n"},
    {"an empty list fills", "Entities:\n  []", CREATE(1, ""), "Entities:\n  - Entity: 1"},
    {"a null list fills", "Entities:\nK: 1\n", CREATE(1, ""), ONE "K: 1\n"},
    {"a missing list is added", "K: 1\n", CREATE(1, ""), "K: 1\n" ONE},
    {"an empty scene takes its id from its first entity", "Entities: []\n",
     "- {Create: 5, To: {EntityID: 5}}\n" SET(5, "A", "1"),
     "Entities:\n  - EntityID: 5\n    A: 1\n"},
    {"a list in brackets stays in them", "Entities: [\n  {Entity: 1},\n  {Entity: 2}\n]\n",
     DELETE(1) SET(2, "A", "1") CREATE(3, ""),
     "Entities: [\n  {Entity: 2, A: 1},\n  {Entity: 3}\n]\n"},
    {"a prefab of one entity stays so", "Entity: 1\nA:\n  B: 1\n", SET(1, "A.C", "2"),
     "Entity: 1\nA:\n  B: 1\n  C: 2\n"},
    {"a second entity gives it a list", "Prefab:\n  Entity: 1\n  A: 1\n", CREATE(2, ""),
     "Prefab:\n  - Entity: 1\n    A: 1\n  - Entity: 2\n"},
    {"settings change on both sides of the list", "A: 1\n" ONE "B: 1",
     SET(scene, "A", "{x: 1}") REMOVE(scene, "B") SET(scene, "C", "2"), "A:\n  x: 1\n" ONE "C: 2"},
    {"other fields leave anchors and aliases alone", HOLDER USER, SET(1, "B", "2") SET(2, "B", "3"),
     ONE "    T: &t\n      At: [0, 0]\n    B: 2\n  - Entity: 2\n    T: *t\n    B: 3\n"},
    {"editing an anchored value spares its users", HOLDER USER, SET(1, "T.At", "[1, 1]"),
     ONE "    T:\n      At: [1, 1]\n    B: 1\n" EXPANDED("[0, 0]")},
    {"deleting the holder spares its users", HOLDER USER, DELETE(1),
     "Entities:\n" EXPANDED("[0, 0]")},
    {"editing through an alias changes that place alone", HOLDER USER, SET(2, "T.At", "[1, 1]"),
     HOLDER EXPANDED("[1, 1]")},
    {"an anchor within an entity spares its aliases", ONE "    A: &a 1\n    B: *a\n",
     SET(1, "A", "2"), ONE "    A: 2\n    B: 1\n"},
    {"the settings lend and borrow too", "G: &g 1\n" ONE "    A: *g\n    B: &b 2\nK: *b\n",
     SET(scene, "G", "5") REMOVE(1, "B"), "G: 5\n" ONE "    A: 1\nK: 2\n"},
};

static void changes_give_these_bytes(void **state) {
    const struct change_case *c = *state;
    scn_scene *scene = scene_read("f", scn_str_of(c->before));
    scene_change(scene, c->changes);
    assert_written(scene, c->after);
    scn_scene_free(scene);
}

static void utf16_is_written_back_as_utf16(void **state) {
    (void)state;
    scn_scene *scene = scene_read("f", SCN_STR("\xFF\xFEK\0:\0 \0001\0"));
    scene_change(scene, SET(scene, "K", "\xF0\x9F\x92\xA1"));
    scn_scene *expected = scene_read("f", SCN_STR("\xFF\xFEK\0:\0 \0\x3D\xD8\xA1\xDC"));
    assert_same_bytes(scene, expected);
    assert_field(expected, "scene", "K", "\xF0\x9F\x92\xA1");
    scn_scene_free(expected);
    scn_scene_free(scene);
}

static void an_entity_from_another_layout_is_fitted(void **state) {
    (void)state;
    scn_scene *from = scene_read("f", SCN_STR(HOLDER USER));
    scn_scene *into = scene_read("f", SCN_STR("Entities:\n- Entity: 1\n"));
    const scn_entity *user = scn_scene_find(from, SCN_STR("2"));
    scn_entity *stored = scn_entity_from_text(SCN_STR("2"), scn_entity_text(user), NULL);
    scn_step step = scn_scene_put(into, stored);
    assert_written(into, "Entities:\n- Entity: 1\n- Entity: 2\n  T:\n    At: [0, 0]\n  B: 1\n");
    assert_null(scn_entity_from_text(SCN_STR("2"), SCN_STR("- a\n- b\n"), NULL));
    scn_step_release(&step);
    scn_entity_release(stored);
    scn_scene_free(from);
    scn_scene_free(into);
}

static void changes_that_would_not_read_back_are_refused(void **state) {
    static const char *const refused[][2] = {
        {"Changes:\n" SET(1, "Entity", "2"), "cannot be changed"},
        {"Changes:\n" SET(1, "guid", "2"), "would be read as the entity's id"},
        {"Changes:\n" SET(scene, "Entities", "[{Entity: 2}]"), "not a setting"},
    };
    (void)state;
    scn_scene *scene = scene_read("f", SCN_STR(ONE));
    for (size_t i = 0; i < SCN_COUNT(refused); i++) {
        scn_diff diff = {0};
        scn_error error = {0};
        assert_true(scn_diff_read(&diff, scn_str_of(refused[i][0]), "d", NULL));
        assert_false(scn_replay(scene, &diff, NULL, &error));
        assert_contains(scn_str_of(error.message), refused[i][1]);
        scn_diff_free(&diff);
    }
    assert_written(scene, ONE);
    scn_scene_free(scene);
}

int main(void) {
    struct CMUnitTest tests[3 + SCN_COUNT(cases)] = {
        cmocka_unit_test(utf16_is_written_back_as_utf16),
        cmocka_unit_test(an_entity_from_another_layout_is_fitted),
        cmocka_unit_test(changes_that_would_not_read_back_are_refused),
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        tests[3 + i] = (struct CMUnitTest){.name = cases[i].name,
                                           .test_func = changes_give_these_bytes,
                                           .initial_state = (void *)&cases[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
