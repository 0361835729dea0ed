// Finding faults, mending them, and inferring a schema.
#include "common/check/fix.h"
#include "common/check/infer.h"
#include "tests/unit/common/scene_text.h"

#define NODE(id, parent, children)                                                                 \
    "  - Entity: " #id "\n    Parent: " #parent "\n    Children: [" children "]\n"
#define LISTING(id, children) "  - Entity: " #id "\n    Children: [" children "]\n"
#define COUNTED(id, parent, count, children)                                                       \
    "  - Entity: " #id "\n    Relationship: {Parent: " #parent ", ChildrenCount: " #count          \
    ", Children: {" children "}}\n"
#define LINKED(id, parent, first, next)                                                            \
    "  - Entity: " #id "\n    Family: {ParentID: " #parent ", ChildID: " #first                    \
    ", NextSiblingID: " #next "}\n"
#define BODY(more) "  - Entity: 1\n    Rigidbody2DComponent:\n      BodyType: " more "\n"

static const struct fault_case {
    const char *name;
    const char *file;
    const char *entities; // from line 3
    const char *faults;   // each as "line severity kind "
    const char *message;  // a part of the first
    const char *fixed;    // NULL when nothing changes
} cases[] = {
    {"a sound hierarchy", "f", NODE(1, 0, "2") NODE(2, 1, ""), "", NULL, NULL},
    {"a dangling parent", "f", NODE(1, -1, "") NODE(2, 9, ""), "7 warning dangling_parent ",
     "f:7: warning: entity 2: Parent names 9, which is not", NODE(1, -1, "") NODE(2, -1, "")},
    {"an orphan above entity 0", "f", NODE(0, 7, "") NODE(7, 9, "0"), "7 warning dangling_parent ",
     "names 9", NODE(0, 7, "") NODE(7, -1, "0")},
    {"a cycle", "f", NODE(1, 2, "2") NODE(2, 1, "1"), "4 error cycle ", "its own ancestor",
     NODE(1, 0, "2") NODE(2, 1, "")},
    {"a child that is not listed", "f", NODE(1, 0, "3") NODE(2, 1, "") NODE(3, 1, ""),
     "5 warning children ", "lacks 2", NODE(1, 0, "3, 2") NODE(2, 1, "") NODE(3, 1, "")},
    {"a child that is listed twice", "f", NODE(1, 0, "2, 2") NODE(2, 1, ""), "5 warning children ",
     "lists 2 twice", NODE(1, 0, "2") NODE(2, 1, "")},
    {"a child of another", "f", NODE(1, 0, "2, 9") NODE(2, 0, ""), "5 warning children ",
     "does not name this entity", NODE(1, 0, "") NODE(2, 0, "")},
    {"a cycle of lists", "f", LISTING(1, "2") LISTING(2, "1") LISTING(3, "3"),
     "6 warning children 8 warning children ", "lists 1, which makes a cycle",
     LISTING(1, "2") LISTING(2, "") LISTING(3, "")},
    {"a wrong count", "f", COUNTED(1, 0, 3, "0: 2") COUNTED(2, 1, 0, ""), "4 warning children ",
     "says 3, but the entity has 1", COUNTED(1, 0, 1, "0: 2") COUNTED(2, 1, 0, "")},
    {"a cut chain", "f", LINKED(1, 0, 2, 0) LINKED(2, 1, 0, 0) LINKED(3, 1, 0, 0),
     "3 warning children ", "sibling links",
     LINKED(1, 0, 2, 0) LINKED(2, 1, 0, 3) LINKED(3, 1, 0, 0)},
    {"a dangling reference", "f",
     "  - Entity: 1\n    Name: \"a\\e\"\n    F:\n      - {Name: Aim, Type: Entity, Data: 9}\n",
     "6 warning dangling_reference ", "entity 1 (a\\x1", NULL},
    {"a Hazel file that lacks a field", "f.hazel", BODY("Static"), "4 warning near_hazel ",
     "FixedRotation is missing", BODY("Static\n      FixedRotation: false")},
    {"a Hazel file with a wrong value", "f.hazel", BODY("Liquid\n      FixedRotation: true"),
     "5 warning near_hazel ", "would not load", NULL},
    {"a fork of Hazel", "f.hazel", BODY("Static\n      Frozen: true"), "", NULL, NULL},
};

static scn_scene *scene_with(const char *file, const char *entities, scn_arena *arena) {
    return scene_read(file, scn_str_format(arena, "Scene: A\nEntities:\n%s", entities));
}

static void assert_faults(const scn_scene *scene, const char *file, const char *faults,
                          const char *message) {
    scn_report report = {0};
    scn_check(scene, file, &report);
    scn_buf text = {0};
    for (size_t i = 0; i < report.faults.count; i++) {
        const scn_fault *fault = &report.faults.items[i];
        scn_buf_format(&text, "%zu %s %s ", fault->line, fault->warning ? "warning" : "error",
                       scn_fault_kind_name(fault->kind));
    }
    assert_string_equal(text.len ? text.ptr : "", faults);
    assert_int_equal(report.errors > 0, strstr(faults, "error") != NULL);
    if (message) {
        scn_fault_write(&text, file, report.faults.items);
        assert_contains(scn_buf_str(&text), message);
    }
    scn_buf_free(&text);
    scn_report_free(&report);
}

static void faults_are_found_and_mended(void **state) {
    const struct fault_case *c = *state;
    scn_arena arena = {0};
    scn_scene *scene = scene_with(c->file, c->entities, &arena);
    assert_faults(scene, c->file, c->faults, c->message);
    scn_report mended = {0};
    scn_scene *fixed = scn_fix(scene, c->file, &mended, NULL);
    assert_written(
        fixed,
        scn_str_format(&arena, "Scene: A\nEntities:\n%s", c->fixed ? c->fixed : c->entities).ptr);
    assert_int_equal(mended.faults.count > 0, c->fixed != NULL);
    assert_faults(fixed, c->file, c->fixed ? "" : c->faults, NULL);
    scn_report_free(&mended);
    scn_scene_free(fixed);
    scn_scene_free(scene);
    scn_arena_free(&arena);
}

static void lines_are_the_files_own(void **state) {
    (void)state;
    const char *schema = "Schema: s\nSettings: {After: int}\nComponents: {A: int}\n";
    scn_schema *typed = scn_schema_read(scn_str_of(schema), "s", NULL);
    static const char *const files[][2] = {
        {"Entities:\n  # c\n  - Entity: 1\n    A: x\nAfter: x\n", "4 error schema 5 error schema "},
        {"Entities: [\n  {Entity: 1},\n  {Entity: 2,\n   A: x}\n]\nAfter: x\n",
         "4 error schema 6 error schema "},
        {"# c\nEntity: 1\nA: x\n", "2 error schema 3 error schema "},
    };
    for (size_t i = 0; i < SCN_COUNT(files); i++) {
        scn_scene *scene = scene_read("f", scn_str_of(files[i][0]));
        scn_scene_set_schema(scene, typed);
        assert_faults(scene, "f", files[i][1], NULL);
        scn_scene_free(scene);
    }
    scn_schema_release(typed);
}

// The scene's ids, in order.
static void list_ids(const scn_scene *scene, const char **ids, size_t count) {
    assert_int_equal(scn_scene_count(scene), count);
    assert_int_equal(scn_scene_repeated_ids(scene), 0);
    for (size_t i = 0, cursor = 0; i < count; i++) {
        ids[i] = scn_entity_id(scn_scene_next(scene, &cursor)).ptr;
    }
}

static void a_subtree_pasted_twice_becomes_two(void **state) {
    scn_scene *scene =
        scene_with("f", NODE(1, 0, "2") NODE(2, 1, "") NODE(1, 0, "2") NODE(2, 1, ""), *state);
    assert_faults(scene, "f", "9 error repeated_id 12 error repeated_id ", "line 3 and line 9");
    scn_scene *fixed = scn_fix(scene, "f", NULL, NULL);
    const char *ids[4];
    list_ids(fixed, ids, 4);
    assert_field(fixed, "1", "Children", "[2]");
    assert_field(fixed, ids[3], "Parent", ids[2]);
    assert_faults(fixed, "f", "", NULL);
    scn_scene_free(fixed);
    scn_scene_free(scene);
}

static void a_constant_id_is_replaced_wherever_it_is_stated(void **state) {
    scn_scene *scene = scene_with("f", "  - {Actor: 5, ID: 5}\n  - {Actor: 5, ID: 5}\n", *state);
    scn_report mended = {0};
    scn_scene *fixed = scn_fix_ids(scene, &mended, NULL);
    const char *ids[2];
    list_ids(fixed, ids, 2);
    assert_int_equal(mended.faults.count, 2);
    assert_null(scn_scene_find(fixed, SCN_STR("5")));
    assert_field(fixed, ids[1], "ID", ids[1]);
    assert_field(fixed, ids[1], "Actor", ids[1]);
    scn_report_free(&mended);
    scn_scene_free(fixed);
    scn_scene_free(scene);
}

static void a_save_with_one_id_gets_the_ids_that_it_had(void **state) {
    scn_scene *reference = scene_with("f",
                                      "  - {Entity: 11, Name: Box, At: 1, Size: 1}\n"
                                      "  - {Entity: 12, Name: Box, At: 2, Size: 2}\n"
                                      "  - {Entity: 13, Name: Old, At: 3}\n"
                                      "  - {Entity: 14, Name: Gone, At: 4}\n",
                                      *state);
    scn_scene *save = scene_with("f",
                                 "  - {Entity: 7, Name: Lamp, At: 5}\n"
                                 "  - {Entity: 7, Name: New, At: 3}\n"
                                 "  - {Entity: 7, Name: Box, At: 9, Size: 2}\n"
                                 "  - {Entity: 7, Name: Box, At: 8, Size: 1}\n",
                                 *state);
    scn_report mended = {0};
    scn_scene *adopted = scn_adopt_ids(save, reference, &mended, NULL);
    const char *ids[4];
    list_ids(adopted, ids, 4);
    assert_null(scn_scene_find(reference, scn_str_of(ids[0])));
    assert_string_equal(scn_str_format(*state, "%s %s %s", ids[1], ids[2], ids[3]).ptr, "13 12 11");
    assert_int_equal(mended.faults.count, 1);
    scn_report_free(&mended);
    scn_scene_free(adopted);
    scn_scene_free(save);
    scn_scene_free(reference);
}

static void a_schema_is_inferred(void **state) {
    scn_scene *scene = scene_with(
        "f",
        NODE(710000000000001, 0,
             "") "    TagComponent: {Tag: a}\n"
                 "    Light: {Color: [1, 1, 1], On: true, Power: 2, Aim: 710000000000002}\n" NODE(
                     710000000000002, 0,
                     "") "    TagComponent: {Tag: 7}\n"
                         "    Light: {Color: [1, 1, 1], On: false, Power: 3, Layer: 1, Aim: 0}\n",
        *state);
    scn_buf text = {0};
    scn_schema_infer(&text, SCN_STR("ours"), &scene, 1);
    assert_contains(scn_buf_str(&text),
                    "Schema: ours\nList: Entities\nId: Entity\nName: TagComponent.Tag\n");
    assert_contains(scn_buf_str(&text),
                    "Hierarchy:\n  Parent: Parent\n  None: 0\n  Children: Children\n");
    assert_contains(scn_buf_str(&text), "  TagComponent:\n    Tag: string\n"
                                        "  Light:\n    Color: {Type: color3, Default: [1, 1, 1]}\n"
                                        "    On: bool\n    Power: float\n    Aim: entity\n"
                                        "    Layer: int?\n");
    scn_buf_free(&text);
    scn_scene_free(scene);
}

int main(void) {
    scn_arena arena = {0};
    struct CMUnitTest tests[5 + SCN_COUNT(cases)] = {
        cmocka_unit_test(lines_are_the_files_own),
        cmocka_unit_test_prestate(a_subtree_pasted_twice_becomes_two, &arena),
        cmocka_unit_test_prestate(a_constant_id_is_replaced_wherever_it_is_stated, &arena),
        cmocka_unit_test_prestate(a_save_with_one_id_gets_the_ids_that_it_had, &arena),
        cmocka_unit_test_prestate(a_schema_is_inferred, &arena),
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        tests[5 + i] = (struct CMUnitTest){.name = cases[i].name,
                                           .test_func = faults_are_found_and_mended,
                                           .initial_state = (void *)&cases[i]};
    }
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scn_arena_free(&arena);
    return failed;
}
