// Two entities that were made under one id stay two, and later edits reach the right one.
#include "common/merge/counted_ids.h"
#include "common/merge/spares.h"
#include "tests/unit/common/merging.h"

#define THING(id, name, x) "  - Entity: " #id "\n    Name: " #name "\n    X: " #x "\n"
#define NODE(id, name, parent, children)                                                           \
    "  - Entity: " #id "\n    Name: " #name "\n    Parent: " #parent "\n    Children: [" children  \
    "]\n"
#define FLOOR THING(1, Floor, 0)

static const char *id_of(const scn_scene *scene, const char *name) {
    const scn_entity *entity = scn_edit_lookup(scene, scn_str_of(name), NULL);
    assert_non_null(entity);
    return scn_entity_id(entity).ptr;
}

// An editor that never reopens its file, and the diffs that its saves become.
typedef struct author {
    scn_scene *file;
    scn_buf spares;
} author;

static void save(author *a, const char *entities, scn_scene *team, const scn_apply_options *options,
                 const char *conflicts) {
    scn_scene *saved = scene_of(entities);
    scn_diff edits = {0};
    scn_buf spares = {0};
    scn_buf text = {0};
    scn_diff_scenes(&edits, a->file, saved, SCN_DIFF_EDITS);
    scn_spares_attach(&edits, scn_buf_str(&a->spares), NULL, &spares);
    scn_diff_write(&edits, &text);
    scn_diff_free(&edits);
    assert_true(scn_diff_read(&edits, scn_buf_str(&text), NULL, NULL));
    scn_outcome outcome = applied_diff(team, &edits, options);
    assert_conflicts(&outcome, conflicts);
    scn_outcome_free(&outcome);
    scn_diff_free(&edits);
    scn_buf_free(&text);
    scn_buf_free(&a->spares);
    scn_scene_free(a->file);
    *a = (author){saved, spares};
}

static void leave(author *a, author *b, scn_scene *team) {
    scn_scene_free(a->file);
    scn_scene_free(b->file);
    scn_buf_free(&a->spares);
    scn_buf_free(&b->spares);
    scn_scene_free(team);
}

static void each_authors_later_saves_reach_their_own_entity(void **state) {
    (void)state;
    scn_scene *team = scene_of(FLOOR);
    author ada = {.file = scene_of(FLOOR)};
    author ben = {.file = scene_of(FLOOR)};
    save(&ben, FLOOR THING(2, Crate, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Lamp, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Lamp, 9), team, NULL, "");
    save(&ben, FLOOR THING(2, Crate, 5), team, NULL, "");
    assert_field(team, "2", "X", "5");
    assert_field(team, id_of(team, "Lamp"), "X", "9");

    save(&ada, FLOOR, team, NULL, "");
    assert_int_equal(scn_scene_count(team), 2);
    assert_field(team, "2", "Name", "Crate");
    leave(&ada, &ben, team);
}

static void two_that_are_just_alike_stay_two(void **state) {
    (void)state;
    scn_scene *team = scene_of(FLOOR);
    author ada = {.file = scene_of(FLOOR)};
    author ben = {.file = scene_of(FLOOR)};
    save(&ben, FLOOR THING(2, Entity, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Entity, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Entity, 9), team, NULL, "");
    assert_int_equal(scn_scene_count(team), 3);
    assert_field(team, "2", "X", "0");
    leave(&ada, &ben, team);
}

static void what_points_at_the_newcomer_follows_it(void **state) {
    (void)state;
    scn_scene *team = scene_of(NODE(1, Room, 0, ""));
    author ada = {.file = scene_of(NODE(1, Room, 0, ""))};
    author ben = {.file = scene_of(NODE(1, Room, 0, ""))};
    save(&ben, NODE(1, Room, 0, "2") NODE(2, Crate, 1, ""), team, NULL, "");
    save(&ada, NODE(1, Room, 0, "2") NODE(2, Lamp, 1, ""), team, NULL, "");
    save(&ada,
         NODE(1, Room, 0, "2") NODE(2, Lamp, 1, "3")
             NODE(3, Bulb, 2, "") "    Follow: {Target: 2, Layer: 2, ZoomFactor: 2}\n",
         team, NULL, "");
    scn_arena arena = {0};
    const char *lamp = id_of(team, "Lamp");
    assert_field(team, "3", "Parent", lamp);
    assert_field(team, "3", "Follow",
                 scn_str_format(&arena, "{Target: %s, Layer: 2, ZoomFactor: 2}", lamp).ptr);
    assert_field(team, lamp, "Children", "[3]");
    assert_field(team, "2", "Children", "[]");
    assert_field(team, "1", "Children", scn_str_format(&arena, "[2, %s]", lamp).ptr);
    scn_arena_free(&arena);
    leave(&ada, &ben, team);
}

static void a_patch_and_what_a_change_was_given_are_renumbered_too(void **state) {
    (void)state;
    scn_scene *team = scene_of(NODE(1, Room, 0, "2, 700") NODE(2, Crate, 1, "") NODE(
        700, Lamp, 1, "3") NODE(3, Bulb, 700, "") "    Position: [0, 0]\n    Targets: [1, 700]\n");
    scn_outcome outcome =
        applied(team,
                "- {Set: 3, Path: Position, From: [0, 0], To: [2, 0], Given: {Parent: 2}}\n"
                "- {Patch: 3, Path: Targets, Length: 2, Parts: [{At: 1, From: [2], To: [3, 2]}]}\n"
                "Spares: {2: 700}\n",
                NULL);
    assert_conflicts(&outcome, "");
    assert_field(team, "3", "Position", "[2, 0]");
    assert_field(team, "3", "Targets", "[1, 3, 700]");
    scn_outcome_free(&outcome);
    scn_scene_free(team);
}

static scn_entity *recall_one(void *context, scn_str id, size_t age) {
    return age == 0 && scn_str_equal(id, scn_entity_id(context)) ? scn_entity_retain(context)
                                                                 : NULL;
}

static void an_edit_of_a_deleted_spare_does_not_fall_to_the_colleagues(void **state) {
    (void)state;
    scn_scene *team = scene_of(FLOOR);
    author ada = {.file = scene_of(FLOOR)};
    author ben = {.file = scene_of(FLOOR)};
    save(&ben, FLOOR THING(2, Crate, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Lamp, 0), team, NULL, "");
    scn_step gone = scn_scene_remove(team, scn_str_of(id_of(team, "Lamp")));
    scn_apply_options options = {.context = gone.before, .recall = recall_one};
    save(&ada, FLOOR THING(2, Lamp, 9), team, &options, "gone");
    assert_field(team, "2", "X", "0");
    scn_step_release(&gone);
    leave(&ada, &ben, team);
}

static void an_id_that_is_counted_again_is_another_entity(void **state) {
    (void)state;
    scn_scene *team = scene_of(FLOOR);
    author ada = {.file = scene_of(FLOOR)};
    author ben = {.file = scene_of(FLOOR)};
    save(&ben, FLOOR THING(2, Crate, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Lamp, 0), team, NULL, "");
    save(&ada, FLOOR, team, NULL, "");
    save(&ada, FLOOR THING(2, Torch, 0), team, NULL, "");
    save(&ada, FLOOR THING(2, Torch, 3), team, NULL, "");
    assert_field(team, id_of(team, "Torch"), "X", "3");
    assert_field(team, "2", "X", "0");
    leave(&ada, &ben, team);
}

// Takes over `ours`, and returns what it has become.
static scn_scene *merge_with(const char *base, scn_scene *ours, scn_scene *theirs,
                             const char *conflicts) {
    scn_three_way sides = {scene_of(base), ours, theirs};
    scn_spare_ids given = {0};
    scn_arena arena = {0};
    scn_outcome outcome;
    assert_true(scn_three_way_separate_ids(&sides, &given, &arena, NULL));
    assert_true(scn_three_way_merge(&sides, &outcome, NULL));
    assert_conflicts(&outcome, conflicts);
    for (size_t i = 0; i < outcome.conflicts.count; i++) {
        take_conflict(sides.ours, &outcome.conflicts.items[i]);
    }
    scn_outcome_free(&outcome);
    free(given.items);
    scn_arena_free(&arena);
    scn_scene_free(sides.base);
    scn_scene_free(sides.theirs);
    return sides.ours;
}

static scn_scene *crate_and_lamp(void) {
    return merge_with(FLOOR, scene_of(FLOOR THING(2, Crate, 0)), scene_of(FLOOR THING(2, Lamp, 0)),
                      "");
}

static void a_merge_follows_an_entity_that_an_earlier_one_renumbered(void **state) {
    (void)state;
    // Their next commit, merged into the result; and the result merged into their next commit.
    scn_scene *results[] = {
        merge_with(FLOOR THING(2, Lamp, 0), crate_and_lamp(), scene_of(FLOOR THING(2, Lamp, 9)),
                   ""),
        merge_with(FLOOR THING(2, Lamp, 0), scene_of(FLOOR THING(2, Lamp, 9)), crate_and_lamp(),
                   ""),
    };
    for (size_t i = 0; i < SCN_COUNT(results); i++) {
        assert_int_equal(scn_scene_count(results[i]), 3);
        assert_field(results[i], id_of(results[i], "Lamp"), "X", "9");
        assert_field(results[i], id_of(results[i], "Crate"), "X", "0");
        scn_scene_free(results[i]);
    }
}

static void an_edit_of_the_one_that_kept_its_id_stays_with_it(void **state) {
    (void)state;
    scn_scene *result = merge_with(FLOOR THING(2, Crate, 0), crate_and_lamp(),
                                   scene_of(FLOOR THING(2, Crate, 5)), "");
    assert_field(result, "2", "X", "5");
    assert_field(result, id_of(result, "Lamp"), "X", "0");
    scn_scene_free(result);
}

static void namesakes_conflict_and_are_followed_once_taken(void **state) {
    (void)state;
    scn_scene *result = merge_with(FLOOR, scene_of(FLOOR THING(2, Entity, 1)),
                                   scene_of(FLOOR THING(2, Entity, 7)), "id_taken");
    result = merge_with(FLOOR THING(2, Entity, 7), result, scene_of(FLOOR THING(2, Lamp, 7)), "");
    assert_field(result, "2", "Name", "Entity");
    assert_field(result, id_of(result, "Lamp"), "X", "7");
    scn_scene_free(result);
}

static void a_duplicate_is_not_taken_for_its_renamed_original(void **state) {
    (void)state;
    scn_scene *result =
        merge_with(FLOOR THING(2, Lamp, 0), scene_of(FLOOR THING(2, Torch, 0) THING(3, Lamp, 0)),
                   scene_of(FLOOR THING(2, Lamp, 9)), "");
    assert_field(result, "2", "X", "9");
    assert_field(result, "3", "X", "0");
    scn_scene_free(result);
}

static void a_merge_renumbers_a_subtree_whole(void **state) {
    (void)state;
    scn_scene *result =
        merge_with(NODE(1, Room, 0, ""), scene_of(NODE(1, Room, 0, "2") NODE(2, Crate, 1, "")),
                   scene_of(NODE(1, Room, 0, "") NODE(2, Lamp, 0, "3") NODE(3, Bulb, 2, "")), "");
    assert_field(result, "3", "Parent", id_of(result, "Lamp"));
    assert_field(result, "1", "Children", "[2]");
    assert_field(result, "2", "Children", "[]");
    scn_scene_free(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_authors_later_saves_reach_their_own_entity),
        cmocka_unit_test(two_that_are_just_alike_stay_two),
        cmocka_unit_test(what_points_at_the_newcomer_follows_it),
        cmocka_unit_test(a_patch_and_what_a_change_was_given_are_renumbered_too),
        cmocka_unit_test(an_edit_of_a_deleted_spare_does_not_fall_to_the_colleagues),
        cmocka_unit_test(an_id_that_is_counted_again_is_another_entity),
        cmocka_unit_test(a_merge_follows_an_entity_that_an_earlier_one_renumbered),
        cmocka_unit_test(an_edit_of_the_one_that_kept_its_id_stays_with_it),
        cmocka_unit_test(namesakes_conflict_and_are_followed_once_taken),
        cmocka_unit_test(a_duplicate_is_not_taken_for_its_renamed_original),
        cmocka_unit_test(a_merge_renumbers_a_subtree_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
