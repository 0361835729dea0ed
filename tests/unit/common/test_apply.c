// The table of what apply decides, as three-way merges of small scenes.
#include "tests/unit/common/merge_table.h"

static const merge_case cases[] = {
    {"neighbouring fields both land", THING(1, "T: {Move: [0, 0], Turn: 0}"),
     THING(1, "T: {Move: [1, 0], Turn: 0}"), THING(1, "T: {Move: [0, 0], Turn: 2}"), "",
     THING(1, "T: {Move: [1, 0], Turn: 2}"), NULL},
    {"a vector is one field", THING(1, "At: [0, 0]"), THING(1, "At: [1, 0]"),
     THING(1, "At: [0, 2]"), "changed", NULL, THING(1, "At: [0, 2]")},
    {"a vector spelled as a map is one field", THING(1, "At: {x: 0, y: 0}"),
     THING(1, "At: {x: 1, y: 0}"), THING(1, "At: {x: 0, y: 2}"), "changed", NULL,
     THING(1, "At: {x: 0, y: 2}")},
    {"a component that is named as its kind keeps its key", THING(1, "Components: [Move: {X: 0}]"),
     THING(1, "Components: [Move: {X: 1}]"),
     THING(1, "Components: [Move: {X: 0}, Camera: {Name: Camera, Fov: 3}]"), "",
     THING(1, "Components: [Move: {X: 1}, Camera: {Name: Camera, Fov: 3}]"), NULL},
    {"and so does the first of a list", THING(1, "Components: []"), THING(1, "Components: []"),
     THING(1, "Components: [Camera: {Type: Camera, Fov: 3}]"), "",
     THING(1, "Components: [Camera: {Type: Camera, Fov: 3}]"), NULL},
    {"an item with a name joins one that has nothing else", THING(1, "Components: [Type: Move]"),
     THING(1, "Components: [Type: Move]"),
     THING(1, "Components: [Type: Move, {Type: Camera, Fov: 3}]"), "",
     THING(1, "Components: [Type: Move, {Type: Camera, Fov: 3}]"), NULL},
    {"a name is not the component that it spells",
     THING(1, "Components: [Name: Lens, Lens: {A: 0}]"),
     THING(1, "Components: [Name: Lens, Lens: {A: 0, B: 2}]"),
     THING(1, "Components: [Name: Lens, Lens: {A: 1}]"), "",
     THING(1, "Components: [Name: Lens, Lens: {A: 1, B: 2}]"), NULL},
    {"the same edit twice is one", THING(1, "A: 0"), THING(1, "A: 0.1"), THING(1, "A: 0.100000001"),
     "", NULL, NULL},
    {"an edit passes drift", THING(1, "A: 1"), THING(1, "A: 0.999999881"), THING(1, "A: 5"), "",
     THING(1, "A: 5"), NULL},
    {"drift yields to an edit", THING(1, "A: 1"), THING(1, "A: 5"), THING(1, "A: 0.999999881"), "",
     NULL, NULL},
    {"drift yields to a delete", THING(1, "A: 1") THING(2, "A: 1"), THING(2, "A: 1"),
     THING(1, "A: 0.999999881") THING(2, "A: 1"), "", NULL, NULL},
    {"a delete passes drift", THING(1, "A: 1") THING(2, "A: 1"),
     THING(1, "A: 0.999999881") THING(2, "A: 1"), THING(2, "A: 1"), "", THING(2, "A: 1"), NULL},
    {"handles compare exactly", THING(1, "Mesh: 16704718035390383336"),
     THING(1, "Mesh: 16704718035390383337"), THING(1, "Mesh: 16704718035390383338"), "changed",
     NULL, THING(1, "Mesh: 16704718035390383338")},
    {"names compare as text", THING(1, "Tag: 1"), THING(1, "Tag: 1.0"), THING(1, "Tag: 1.00"),
     "changed", NULL, THING(1, "Tag: 1.00")},
    {"hex is no number", THING(1, "Mesh: 12e45678"), THING(1, "Mesh: 34e45678"),
     THING(1, "Mesh: 56e45678"), "changed", NULL, THING(1, "Mesh: 56e45678")},
    {"a tag is part of its value", THING(1, "Shape: !Box {S: 1}"), THING(1, "Shape: !Box {S: 2}"),
     THING(1, "Shape: !Ball {S: 1}"), "changed", NULL, THING(1, "Shape: !Ball {S: 1}")},
    {"the tag that means none is no change", THING(1, "A: x"), THING(1, "A: y"),
     THING(1, "A: !<!> x"), "", NULL, NULL},
    {"what is added to a map that became one value waits", THING(1, "M: {k: 2}\n    A: 0"),
     THING(1, "M: ~\n    A: 0"), THING(1, "M: {k: 2, i: 1, j: 1}\n    A: 1"), "changed changed",
     THING(1, "M: ~\n    A: 1"), THING(1, "M: {i: 1, j: 1}\n    A: 1")},
    {"and so does what is added to a list", THING(1, "F: [{Name: a, Data: 1}]"),
     THING(1, "F: [1, 2]"), THING(1, "F: [{Name: a, Data: 1}, {Name: b, Data: 1}]"), "changed",
     NULL, THING(1, "F: [{Name: b, Data: 1}]")},
    {"keyed lists merge by item", THING(1, "F: [{Name: a, Data: 1}, {Name: b, Data: 1}]"),
     THING(1, "F: [{Name: b, Data: 1}, {Name: a, Data: 2}]"),
     THING(1, "F: [{Name: a, Data: 1}, {Name: b, Data: 3}]"), "",
     THING(1, "F: [{Name: b, Data: 3}, {Name: a, Data: 2}]"), NULL},
    {"both add the first script field", THING(1, "S: {Class: A}"),
     THING(1, "S: {Class: A, F: [{Name: a, Data: 1}]}"),
     THING(1, "S: {Class: A, F: [{Name: b, Data: 2}]}"), "",
     THING(1, "S: {Class: A, F: [{Name: a, Data: 1}, {Name: b, Data: 2}]}"), NULL},
    {"listed components merge by their key", THING(1, "Components: [{Move: {By: 1}}]"),
     THING(1, "Components: [{Move: {By: 2}}]"),
     THING(1, "Components: [{Glow: {Lux: 3}}, {Move: {By: 1}}]"), "",
     THING(1, "Components: [{Glow: {Lux: 3}}, {Move: {By: 2}}]"), NULL},
    {"a repeated key is a field of its own", THING(1, "S: {A: 1}\n    S: {A: 1}"),
     THING(1, "S: {A: 2}\n    S: {A: 1}"), THING(1, "S: {A: 1}\n    S: {A: 3}"), "",
     THING(1, "S: {A: 2}\n    S: {A: 3}"), NULL},
    {"an edit does not slip onto another component of its kind",
     THING(1, "Components: [{Box: {Grip: 0, Size: 1}}, {Box: {Grip: 0, Size: 2}}]"),
     THING(1, "Components: [{Box: {Grip: 0, Size: 2}}]"),
     THING(1, "Components: [{Box: {Grip: 9, Size: 1}}, {Box: {Grip: 0, Size: 2}}]"), "changed",
     NULL, THING(1, "Components: [{Box: {Grip: 9, Size: 1}}]")},
    {"the removal of an edited component does not fall on the next of its kind",
     THING(1, "Components: [{Box: {Size: 1}}, {Box: {Size: 2}}]"),
     THING(1, "Components: [{Box: {Size: 9}}, {Box: {Size: 2}}]"),
     THING(1, "Components: [{Box: {Size: 2}}]"), "changed", NULL,
     THING(1, "Components: [{Box: {Size: 2}}]")},
    {"edits of a deleted entity bring it back", THING(1, "T: {A: 0, B: 0, C: 0}") THING(2, "A: 0"),
     THING(2, "A: 0"), THING(1, "T: {A: 1, B: 2, C: 0}") THING(2, "A: 0"), "gone", NULL,
     THING(1, "T: {A: 1, B: 2, C: 0}") THING(2, "A: 0")},
    {"an edit of a removed component brings it back whole", THING(1, "Box: {Grip: 0, Mass: 2}"),
     "  - Entity: 1\n", THING(1, "Box: {Grip: 1, Mass: 2}"), "gone", NULL,
     THING(1, "Box: {Grip: 1, Mass: 2}")},
    {"an edited component is not removed", THING(1, "Box: {Grip: 0}"), THING(1, "Box: {Grip: 1}"),
     "  - Entity: 1\n", "edited", NULL, "  - Entity: 1\n"},
    {"a reference to a deleted entity waits", AIM(1, 0) THING(2, "A: 0"), AIM(1, 0),
     AIM(1, 2) THING(2, "A: 0"), "target_gone", NULL, AIM(1, 2) THING(2, "A: 0")},
    {"what is newly referred to stays", AIM(1, 0) THING(2, "A: 0"), AIM(1, 2) THING(2, "A: 0"),
     AIM(1, 0), "in_use", NULL, AIM(1, 0)},
    {"a cleared reference does not fall to entity 0", NODE(0, -1, "") AIM(1, -1) THING(2, "A: 0"),
     NODE(0, -1, "") AIM(1, 2) THING(2, "A: 0"), NODE(0, -1, "") AIM(1, -1), "in_use", NULL,
     NODE(0, -1, "") AIM(1, -1)},
    {"a reference that the author left dangling is no conflict", AIM(1, 2) THING(2, "A: 0"),
     AIM(1, 2) THING(2, "A: 0"), AIM(1, 2), "", AIM(1, 2), NULL},
    {"an undeclared reference is known by its id",
     THING(1, "Rope: 0") THING(9000000000000000001, "A: 0"), THING(1, "Rope: 0"),
     THING(1, "Rope: " FAR) THING(9000000000000000001, "A: 0"), "target_gone", NULL,
     THING(1, "Rope: " FAR) THING(9000000000000000001, "A: 0")},
    {"an asset handle is no reference", THING(1, "Mesh: 0"), THING(1, "Mesh: 0"),
     THING(1, "Mesh: " FAR), "", THING(1, "Mesh: " FAR), NULL},
    {"both add a child", NODE(1, 0, "2") NODE(2, 1, ""),
     NODE(1, 0, "2, 3") NODE(2, 1, "") NODE(3, 1, ""),
     NODE(4, 1, "") NODE(1, 0, "2, 4") NODE(2, 1, ""), "",
     NODE(1, 0, "2, 3, 4") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, ""), NULL},
    {"counts follow the children", INDEXED(1, 0, 0, ""),
     INDEXED(1, 0, 1, "0: 2") INDEXED(2, 1, 0, ""), INDEXED(1, 0, 1, "0: 3") INDEXED(3, 1, 0, ""),
     "", INDEXED(1, 0, 2, "0: 2, 1: 3") INDEXED(2, 1, 0, "") INDEXED(3, 1, 0, ""), NULL},
    {"sibling links follow the children", LINKED(1, 69420, 0, 0, 0),
     LINKED(1, 69420, 2, 0, 0) LINKED(2, 1, 0, 0, 0),
     LINKED(1, 69420, 3, 0, 0) LINKED(3, 1, 0, 0, 0), "",
     LINKED(1, 69420, 2, 0, 0) LINKED(2, 1, 0, 3, 0) LINKED(3, 1, 0, 0, 2), NULL},
    {"a reorder survives a new child", NODE(1, 0, "2, 3") NODE(2, 1, "") NODE(3, 1, ""),
     NODE(1, 0, "2, 3, 4") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, ""),
     NODE(1, 0, "3, 2") NODE(2, 1, "") NODE(3, 1, ""), "",
     NODE(1, 0, "3, 2, 4") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, ""), NULL},
    {"two reorders conflict", NODE(1, 0, "2, 3, 4") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, ""),
     NODE(1, 0, "3, 2, 4") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, ""),
     NODE(1, 0, "2, 4, 3") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, ""), "changed", NULL,
     NODE(1, 0, "2, 4, 3") NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, "")},
    {"a parent set by hand is listed", NODE(1, 0, "3") NODE(2, 0, "") NODE(3, 1, ""),
     NODE(1, 0, "3") NODE(2, 0, "") NODE(3, 1, ""), NODE(1, 0, "3") NODE(2, 1, "") NODE(3, 1, ""),
     "", NODE(1, 0, "3, 2") NODE(2, 1, "") NODE(3, 1, ""), NULL},
    {"the second half of a cycle waits", NODE(1, 0, "") NODE(2, 0, ""),
     NODE(1, 2, "") NODE(2, 0, "1"), NODE(1, 0, "2") NODE(2, 1, ""), "cycle", NULL,
     NODE(1, 0, "2") NODE(2, 1, "")},
    {"a child of a deleted parent is made at the root",
     NODE(1, 0, "") NODE(9, 0, "8") NODE(8, 9, ""), NODE(9, 0, "8") NODE(8, 9, ""),
     NODE(1, 0, "2") NODE(2, 1, "") NODE(9, 0, "8") NODE(8, 9, ""), "parent_gone",
     NODE(2, 0, "") NODE(9, 0, "8") NODE(8, 9, ""),
     NODE(1, 0, "2") NODE(2, 1, "") NODE(9, 0, "8") NODE(8, 9, "")},
    {"an edited leaf keeps its ancestors",
     NODE(1, 0, "2, 4") NODE(2, 1, "3") NODE(3, 2, "") NODE(4, 1, "") NODE(9, 0, ""),
     NODE(1, 0, "2, 4") NODE(2, 1, "3") NODE(3, 2, "") "    A: 1\n" NODE(4, 1, "") NODE(9, 0, ""),
     NODE(9, 0, ""), "edited in_use in_use",
     NODE(1, 0, "2") NODE(2, 1, "3") NODE(3, 2, "") "    A: 1\n" NODE(9, 0, ""), NODE(9, 0, "")},
    {"an edit in a deleted subtree brings back its ancestors",
     NODE(1, 0, "2, 3") NODE(2, 1, "") NODE(3, 1, "") NODE(9, 0, ""), NODE(9, 0, ""),
     NODE(1, 0, "2, 3") NODE(2, 1, "") "    A: 1\n" NODE(3, 1, "") NODE(9, 0, ""), "gone", NULL,
     NODE(1, 0, "2") NODE(2, 1, "") "    A: 1\n" NODE(9, 0, "")},
};

static void a_newcomer_with_a_taken_id_keeps_its_child(void **state) {
    (void)state;
    scn_scene *scene = scene_of(NODE(1, 0, ""));
    scn_outcome outcome =
        applied(scene,
                "- {Create: 2, To: {Entity: 2, Parent: 1, Children: []}}\n"
                "- {Create: 1, To: {Entity: 1, Parent: 0, Children: [2], A: 7}}\n",
                NULL);
    assert_conflicts(&outcome, "id_taken");
    assert_int_equal(scn_scene_count(scene), 1);
    take_conflict(scene, &outcome.conflicts.items[0]);
    assert_int_equal(scn_scene_count(scene), 3);
    assert_field(scene, "1", "Children", "[]");
    scn_arena arena = {0};
    const scn_node *child = scn_entity_parse(scn_scene_find(scene, SCN_STR("2")), &arena);
    const char *newcomer = scn_str_copy(&arena, scn_node_child(child, "Parent")->text).ptr;
    assert_field(scene, newcomer, "A", "7");
    assert_field(scene, newcomer, "Children", "[2]");
    scn_arena_free(&arena);
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

static bool one_is_locked(void *context, scn_str id) {
    (void)context;
    return scn_str_is(id, "1");
}

static void a_lock_holds_back_only_its_entity(void **state) {
    (void)state;
    scn_scene *scene = scene_of(THING(1, "A: 0") THING(2, "A: 0"));
    scn_outcome outcome =
        applied(scene, "- {Set: 1, Path: A, To: 1}\n- {Set: 2, Path: A, To: 2}\n",
                &(scn_apply_options){.locked_by_another = one_is_locked, .take = true});
    assert_conflicts(&outcome, "locked");
    assert_field(scene, "1", "A", "0");
    assert_field(scene, "2", "A", "2");
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

static void a_schema_error_refuses_the_whole_diff(void **state) {
    (void)state;
    static const char text[] =
        "Scene: S\nEntities:\n  - Entity: 1\n    TagComponent: {Tag: Door}\n"
        "    TransformComponent: {Translation: [0, 0, 0], Scale: [1, 1, 1]}\n";
    scn_scene *scene = scene_under("hazel", text);
    scn_scene *before = scn_scene_copy(scene);
    scn_diff diff;
    scn_error error;
    scn_outcome outcome;
    assert_true(scn_diff_read(&diff,
                              SCN_STR("Changes:\n- {Set: scene, Path: Scene, To: T}\n"
                                      "- {Set: 1, Path: TransformComponent.Scale, To: [2, 2]}\n"),
                              "d.yaml", NULL));
    assert_false(scn_apply(scene, &diff, NULL, &outcome, &error));
    assert_int_equal(error.status, SCN_SCHEMA);
    assert_string_equal(error.message, "d.yaml:3: Door (1) would not load under the hazel schema: "
                                       "TransformComponent.Scale must be a list of 3 numbers");
    assert_same_bytes(scene, before);
    // The missing Rotation was there before, and blocks nothing.
    outcome = applied(scene, "- {Set: 1, Path: TransformComponent.Scale, To: [2, 2, 2]}\n", NULL);
    assert_field(scene, "1", "TransformComponent.Scale", "[2, 2, 2]");
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    scn_scene_free(before);
    scn_scene_free(scene);
}

static void a_diff_that_would_make_the_file_read_differently_is_refused(void **state) {
    (void)state;
    static const char *const misleading[][3] = {
        {"Things:\n" THING(1, "A: 0"), "Changes: [{Delete: 1}]", "which key holds its entities"},
        {"Entities:\n" THING(1, "ID: 7") THING(2, "A: 0"), "Changes: [{Delete: 2}]",
         "an entity's id"},
        {"Entities:\n" THING(1, "ID: 7") THING(2, "A: 0"), "Changes: [{Add: 2, Path: ID, To: 8}]",
         "an entity's id"},
        {"Entities:\n" THING(1, "ID: 7") THING(2, "ID: 7"), "Changes: [{Set: 2, Path: ID, To: 8}]",
         "an entity's id"},
    };
    for (size_t i = 0; i < SCN_COUNT(misleading); i++) {
        scn_scene *scene = scene_under("generic", misleading[i][0]);
        scn_scene *before = scn_scene_copy(scene);
        scn_diff diff;
        scn_error error;
        scn_outcome outcome;
        assert_true(scn_diff_read(&diff, scn_str_of(misleading[i][1]), "d.yaml", NULL));
        assert_false(scn_apply(scene, &diff, NULL, &outcome, &error));
        assert_non_null(strstr(error.message, misleading[i][2]));
        assert_same_bytes(scene, before);
        scn_scene_free(scene);
        // The remedy that the message gives.
        scene = scene_under(i ? "{Schema: s, List: Entities, Id: Entity}"
                              : "{Schema: s, List: Things, Id: Entity}",
                            misleading[i][0]);
        assert_true(scn_apply(scene, &diff, NULL, &outcome, NULL));
        scn_outcome_free(&outcome);
        scn_diff_free(&diff);
        scn_scene_free(before);
        scn_scene_free(scene);
    }
}

static void an_unconditional_delete_leaves_nothing_dangling(void **state) {
    (void)state;
    scn_scene *scene = scene_of(NODE(1, 0, "2") NODE(2, 1, "3") NODE(3, 2, "") AIM(4, 3));
    scn_scene *expected = scene_of(NODE(1, 0, "") AIM(4, 0));
    scn_outcome outcome = applied(scene, "- Delete: 2\n", NULL);
    assert_conflicts(&outcome, "");
    assert_same_meaning(scene, expected);
    scn_outcome_free(&outcome);
    scn_scene_free(expected);
    scn_scene_free(scene);
}

static void a_change_to_one_of_two_namesakes_waits(void **state) {
    (void)state;
    static const char *const changes[] = {"- {Remove: 1, Path: F.a, From: {Name: a, Data: 1}}\n",
                                          "- {Remove: 1, Path: F.a.Data, From: 1}\n",
                                          "- {Set: 1, Path: F.a.Data, From: 1, To: 2}\n"};
    scn_scene *scene = scene_of(THING(1, "F: [{Name: a, Data: 1}, {Name: a, Data: 9}]"));
    for (size_t i = 0; i < 2 * SCN_COUNT(changes); i++) {
        scn_outcome outcome = applied(scene, changes[i / 2], &(scn_apply_options){.take = i % 2});
        assert_conflicts(&outcome, "changed");
        assert_int_equal(outcome.effects.changes.count, 0);
        scn_outcome_free(&outcome);
    }
    scn_scene_free(scene);
}

static void a_repeated_conflict_keeps_every_edit(void **state) {
    (void)state;
    scn_scene *base = scene_of(THING(1, "T: {A: 0, B: 0, C: 0}"));
    scn_scene *scene = scene_of(THING(2, "A: 0"));
    scn_apply_options options = {.base = base};
    scn_outcome older =
        applied(scene, "- {Set: 1, Path: T.A, To: 1}\n- {Set: 1, Path: T.B, To: 1}\n", &options);
    scn_outcome newer =
        applied(scene, "- {Set: 1, Path: T.B, To: 2}\n- {Set: 1, Path: T.C, To: 2}\n", &options);
    scn_conflict_supersede(newer.conflicts.items, older.conflicts.items, &newer.effects.arena);
    take_conflict(scene, newer.conflicts.items);
    assert_field(scene, "1", "T", "{A: 1, B: 2, C: 2}");
    scn_outcome_free(&older);
    scn_outcome_free(&newer);
    scn_scene_free(base);
    scn_scene_free(scene);
}

static void a_bad_diff_names_its_line_and_cause(void **state) {
    (void)state;
    static const char *const bad[][2] = {
        {"Entities: []\n", "d.yaml:1: this is not a diff"},
        {"Changes:\n- Set: 1\n  Path: A\n  Form: 1\n  To: 2\n",
         "d.yaml:4: this Set cannot have the key Form"},
        {"Changes:\n- Set: 1\n  Path: A\n  To: 2\n  Set: 2\n",
         "d.yaml:5: this Set cannot have a second Set"},
        {"Changes:\n- Move: 1\n", "d.yaml:2: this is not a change"},
        {"Changes:\n- {Set: 1, To: 2}\n", "d.yaml:2: the change has no Path"},
        {"Changes:\n- {Add: 1, Path: A}\n", "d.yaml:2: the change has no To"},
        {"Changes:\n- {Set: 1, Path: A..B, To: 1}\n", "d.yaml:2: the path A..B has an empty key"},
        {"Changes:\n- Delete: scene\n", "d.yaml:2: `scene` cannot be created or deleted"},
        {"Changes:\n- {Create: 1, To: 2}\n", "d.yaml:2: the To of a Create must be the whole"},
        {"Changes:\n- Delete: 1\n  From:\n", "d.yaml:2: the From of a Delete must be the whole"},
    };
    for (size_t i = 0; i < SCN_COUNT(bad); i++) {
        scn_diff diff;
        scn_error error;
        assert_false(scn_diff_read(&diff, scn_str_of(bad[i][0]), "d.yaml", &error));
        error.message[strlen(bad[i][1])] = '\0';
        assert_string_equal(error.message, bad[i][1]);
    }
}

int main(void) {
    static const struct CMUnitTest others[] = {
        cmocka_unit_test(a_newcomer_with_a_taken_id_keeps_its_child),
        cmocka_unit_test(a_lock_holds_back_only_its_entity),
        cmocka_unit_test(a_schema_error_refuses_the_whole_diff),
        cmocka_unit_test(a_diff_that_would_make_the_file_read_differently_is_refused),
        cmocka_unit_test(an_unconditional_delete_leaves_nothing_dangling),
        cmocka_unit_test(a_change_to_one_of_two_namesakes_waits),
        cmocka_unit_test(a_repeated_conflict_keeps_every_edit),
        cmocka_unit_test(a_bad_diff_names_its_line_and_cause),
    };
    return run_merge_table(NULL, cases, SCN_COUNT(cases)) +
           cmocka_run_group_tests(others, NULL, NULL);
}
