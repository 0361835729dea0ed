// What is worked out from a scene, and how that follows the scene's changes.
#include "common/merge/three_way.h"
#include "tests/unit/common/merging.h"

#define FAR "9000000000000000001"
#define THING(id, body) "  - Entity: " #id "\n    " body "\n"
#define NODE(id, parent, children) THING(id, "Parent: " #parent "\n    Children: [" children "]")
#define SHAPE "List: Entities\nId: Entity\n"
#define LISTED "  Parent: Parent\n  None: 0\n  Children: Children\n  Form: ids\n"

static const struct finding_case {
    const char *name;
    const char *entities;
    const char *dialect; // after the list and the id
} cases[] = {
    {"a name", THING(1, "TagComponent: {Tag: Door}"), "Name: TagComponent.Tag\n"},
    {"names in different places", THING(1, "Name: Door") THING(2, "Meta: {Name: Gate}"), ""},
    {"parents and children that agree", NODE(1, 0, "2") NODE(2, 1, ""), "Hierarchy:\n" LISTED},
    {"roots alone", NODE(1, 0, ""),
     "Unproven:\n  Parent: Parent\n  None: 0\n  Children: Children\n  Form: handles\n"
     "  Handle: Handle\n"},
    {"a count with no hierarchy", THING(1, "SpawnParams: {ChildCount: 3}"), ""},
    {"a list of words", THING(1, "DialogueNode: {Children: [greet, leave]}"), ""},
    {"a parent that is a word", THING(1, "Parent: hips") THING(2, "Parent: spine"), ""},
    {"a parent that is an index", THING(9000000000000000001, "BoneNode: {Parent: 3}"), ""},
    {"numbers that only happen to be ids",
     THING(1, "Children: [2, 40, 41]") THING(2, "Children: [50]"), ""},
    {"lists with no parents", THING(1, "Children: [2]") THING(2, "Children: []"),
     "Hierarchy:\n  Children: Children\n  Form: ids\n"},
    {"a list that the parents do not bear out", NODE(1, 0, "3") NODE(2, 1, "") NODE(3, 0, "1"),
     "Hierarchy:\n  Parent: Parent\n  None: 0\n"},
    {"a count that is not the children's",
     NODE(1, 0, "2") "    ChildCount: 7\n" NODE(2, 1, "") "    SpawnParams: {ChildCount: 0}\n",
     "Hierarchy:\n" LISTED},
    {"a count that is", NODE(1, 0, "2") "    ChildCount: 1\n" NODE(2, 1, ""),
     "Hierarchy:\n" LISTED "  Count: ChildCount\n"},
    {"the real parent beside a false one",
     THING(1, "Parent: hips\n    Transform: {Parent: -1}")
         THING(2, "Parent: spine\n    Transform: {Parent: 1}"),
     "Hierarchy:\n  Parent: Transform.Parent\n  None: -1\n"},
    {"a parent in a component with an id of its own",
     THING(9000000000000000001, "Components: [{guid: 7100000000000000001, Kind: A}]")
         THING(2, "Components: [{guid: 7100000000000000002, Parent: " FAR "}]"),
     "Hierarchy:\n  Parent: Components.*.Parent\n"},
};

static void assert_dialect(const scn_scene *scene, const char *rest) {
    scn_arena arena = {0};
    scn_str text = scn_scene_dialect(scene);
    text.len = scn_str_find(text, 0, SCN_STR("Keys:\n  Identity: [guid, "));
    assert_true(text.len < scn_scene_dialect(scene).len);
    assert_string_equal(scn_str_copy(&arena, text).ptr,
                        scn_str_format(&arena, SHAPE "%s", rest).ptr);
    scn_arena_free(&arena);
}

static void the_dialect_is_found(void **state) {
    const struct finding_case *c = *state;
    scn_scene *scene = scene_of(c->entities);
    assert_dialect(scene, c->dialect);
    scn_scene_free(scene);
}

static void the_first_child_is_evidence_and_is_taken_back_with_it(void **state) {
    (void)state;
    scn_scene *scene = scene_of(THING(1, "Node: {Parent: 0, Children: [], ChildCount: 0}")
                                    THING(2, "Node: {Parent: 0, Children: [], ChildCount: 0}"));
    scn_scene *replica = scn_scene_copy(scene);
    scn_outcome outcome = applied(scene, "- {Set: 2, Path: Node.Parent, To: 1}\n", NULL);
    assert_field(scene, "1", "Node.Children", "[2]");
    assert_field(scene, "1", "Node.ChildCount", "1");
    assert_non_null(outcome.schema_before);
    assert_true(scn_hierarchy_exists(&scn_scene_schema(scene)->hierarchy));

    scn_outcome_roll_back(&outcome, scene);
    assert_string_equal(scn_scene_dialect(scene).ptr, scn_scene_dialect(replica).ptr);
    assert_true(scn_replay(replica, &outcome.effects, NULL, NULL));
    assert_true(scn_hierarchy_exists(&scn_scene_schema(replica)->hierarchy));
    scn_outcome_free(&outcome);
    scn_scene_free(replica);
    scn_scene_free(scene);
}

static scn_entity *recall_one(void *context, scn_str id, size_t age) {
    return age == 0 && scn_str_equal(id, scn_entity_id(context)) ? scn_entity_retain(context)
                                                                 : NULL;
}

static void a_deleted_entity_is_evidence_of_a_parent(void **state) {
    (void)state;
    scn_scene *scene = scene_of(THING(1, "Parent: 0") THING(2, "Parent: 0"));
    scn_step gone = scn_scene_remove(scene, SCN_STR("2"));
    scn_apply_options options = {.context = gone.before, .recall = recall_one};
    scn_outcome outcome = applied(scene, "- {Create: 3, To: {Entity: 3, Parent: 2}}\n", &options);
    assert_conflicts(&outcome, "parent_gone");
    scn_outcome_free(&outcome);
    scn_step_release(&gone);
    scn_scene_free(scene);
}

// As on a server that was restored to before the parent was made.
static void the_author_vouches_for_a_parent_that_the_scene_never_had(void **state) {
    (void)state;
    scn_scene *seen = scene_of(THING(1, "Parent: 0") THING(2, "Parent: 0"));
    scn_scene *saved = scene_of(THING(1, "Parent: 2") THING(2, "Parent: 0"));
    scn_diff diffs[3] = {0};
    scn_str key = SCN_STR("Parent");
    scn_node parent = scn_node_plain(SCN_STR("2"));
    scn_create_request request = {.parent = parent.text};
    scn_str id;
    assert_true(scn_edit_create(&diffs[0], seen, &request, &id, NULL));
    assert_true(scn_edit_set(&diffs[1], seen, SCN_STR("1"), (scn_path){&key, 1}, &parent, NULL));
    scn_diff_scenes(&diffs[2], seen, saved, SCN_DIFF_EDITS);
    for (size_t i = 0; i < SCN_COUNT(diffs); i++) {
        scn_scene *scene = scene_of(THING(1, "Parent: 0"));
        scn_outcome outcome = applied_diff(scene, &diffs[i], NULL);
        assert_conflicts(&outcome, i ? "target_gone" : "parent_gone");
        scn_outcome_free(&outcome);
        scn_diff_free(&diffs[i]);
        scn_scene_free(scene);
    }
    scn_scene_free(seen);
    scn_scene_free(saved);
}

static void a_hierarchy_outlives_its_last_child(void **state) {
    (void)state;
    scn_scene *scene = scene_of(NODE(1, 0, "2") NODE(2, 1, ""));
    scn_outcome outcome = applied(scene, "- {Delete: 2}\n", NULL);
    assert_null(outcome.schema_before);
    assert_dialect(scene, "Hierarchy:\n" LISTED);
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

static void a_stored_dialect_is_never_guessed_again(void **state) {
    (void)state;
    static const char stored[] = "List: Props\nId: Serial\nFromALaterRelease: [1]\n";
    static const char file[] = "Entities: []\nProps:\n  - {Serial: 1, ID: 7, Parent: 0}\n"
                               "  - {Serial: 2, ID: 7, Parent: 1}\n";
    scn_read_options options = {.dialect = scn_str_of(stored)};
    scn_scene *scene = scn_scene_read(scn_str_of(file), &options, NULL);
    assert_non_null(scn_scene_find(scene, SCN_STR("2")));
    assert_string_equal(scn_scene_dialect(scene).ptr, stored);
    assert_false(scn_hierarchy_exists(&scn_scene_schema(scene)->hierarchy));

    scn_error error;
    assert_false(scn_scene_set_dialect(scene, SCN_STR("Name: {A: B}\n"), &error));
    assert_string_equal(scn_scene_dialect(scene).ptr, stored);
    scn_scene_free(scene);
}

static void paths_go_by_the_keys_of_the_dialect_as_it_learns_more(void **state) {
    (void)state;
    scn_scene *scene = scene_of(THING(1, "Slots: [{Slot: a, Name: b}, {Slot: b, Name: a}]"));
    assert_field(scene, "1", "Slots.a.Slot", "b");
    assert_true(scn_scene_set_dialect(scene, SCN_STR(SHAPE "Keys: {Identity: [Slot]}\n"), NULL));
    scn_outcome outcome = applied(scene, "- {Create: 2, To: {Entity: 2, Parent: 1}}\n", NULL);
    assert_non_null(outcome.schema_before);
    assert_field(scene, "1", "Slots.a.Slot", "a");
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

static void a_schema_overrules_the_evidence(void **state) {
    (void)state;
    static const char file[] = "Entities:\n" NODE(1, 0, "2") NODE(2, 1, "");
    scn_scene *scene = scene_under("Schema: flat\nHierarchy: none\n", file);
    scn_outcome outcome = applied(scene, "- {Set: 1, Path: Children, To: [9]}\n", NULL);
    assert_field(scene, "1", "Children", "[9]");
    assert_dialect(scene, "");
    assert_string_equal(scn_scene_schema(scene)->text.ptr, "Schema: flat\nHierarchy: none\n");
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

// In the base and in ours the empty lists stand beside real parents, and would be believed.
static void every_side_of_a_merge_gives_evidence(void **state) {
    (void)state;
    scn_three_way sides = {.base = scene_of(NODE(1, 0, "") NODE(2, 1, "")),
                           .ours = scene_of(NODE(1, 0, "") NODE(2, 1, "")),
                           .theirs = scene_of(NODE(1, 0, "") NODE(2, 1, "greet"))};
    scn_outcome outcome;
    assert_true(scn_three_way_merge(&sides, &outcome, NULL));
    assert_conflicts(&outcome, "");
    assert_field(sides.ours, "2", "Children", "[greet]");
    scn_outcome_free(&outcome);
    scn_scene_free(sides.base);
    scn_scene_free(sides.ours);
    scn_scene_free(sides.theirs);
}

// Only some of a large scene is heard, and the roots that say nothing must not use that up.
static void a_large_scene_is_searched_to_its_end(void **state) {
    (void)state;
    scn_buf text = {0};
    for (int id = 10; id < 3000; id++) {
        scn_buf_format(&text, "  - Entity: %d\n    Parent: %d\n", id, id < 1500 ? 0 : 1);
    }
    scn_buf_add_text(&text, NODE(1, 0, "1500, 2999"));
    scn_scene *scene = scene_of(text.ptr);
    assert_dialect(scene, "Hierarchy:\n" LISTED);
    scn_scene_free(scene);
    scn_buf_free(&text);
}

int main(void) {
    struct CMUnitTest table[SCN_COUNT(cases)];
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        table[i] = (struct CMUnitTest){cases[i].name, the_dialect_is_found,
                                       .initial_state = (void *)&cases[i]};
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_child_is_evidence_and_is_taken_back_with_it),
        cmocka_unit_test(a_deleted_entity_is_evidence_of_a_parent),
        cmocka_unit_test(the_author_vouches_for_a_parent_that_the_scene_never_had),
        cmocka_unit_test(a_hierarchy_outlives_its_last_child),
        cmocka_unit_test(a_stored_dialect_is_never_guessed_again),
        cmocka_unit_test(paths_go_by_the_keys_of_the_dialect_as_it_learns_more),
        cmocka_unit_test(a_schema_overrules_the_evidence),
        cmocka_unit_test(every_side_of_a_merge_gives_evidence),
        cmocka_unit_test(a_large_scene_is_searched_to_its_end),
    };
    return cmocka_run_group_tests(table, NULL, NULL) + cmocka_run_group_tests(tests, NULL, NULL);
}
