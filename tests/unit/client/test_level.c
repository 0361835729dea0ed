#include "tests/unit/client/level_rig.h"

#include <float.h>

static void move_to(scn_level *level, const char *id, float x) {
    assert_ok(scn_level_set_floats(level, id, POSITION, (float[]){x, 0, 0}, 3));
}

static void assert_yaml(scn_level *level, const char *id, const char *path, const char *expected) {
    const char *yaml = scn_level_get_yaml(level, id, path);
    assert_ok(yaml);
    assert_string_equal(yaml, expected);
}

static void an_untouched_level_saves_the_same_bytes(void **state) {
    level_rig *r = *state;
    assert_string_equal(saved_text(r), level_rig_text);
    assert_string_equal(next_events(r), "");
}

static void an_empty_level_takes_fresh_and_given_ids(void **state) {
    (void)state;
    static const char *const schemas[] = {NULL, "hazel"};
    for (size_t i = 0; i < SCN_COUNT(schemas); i++) {
        scn_level *level = scn_level_open(&(scn_level_desc){.schema = schemas[i]});
        assert_ok(level);
        const char *fresh = scn_level_create(level, &(scn_entity_desc){.name = "Lamp"});
        assert_ok(fresh);
        const scn_entity_desc given = {.id = "18446744073709551615"};
        assert_string_equal(scn_level_create(level, &given), given.id);
        assert_refused(scn_level_create(level, &given), "exists");
        assert_string_equal(scn_level_find(level, "Lamp"), fresh);
        size_t cursor = 0;
        assert_string_equal(scn_level_name(level, scn_level_next(level, &cursor)), "Lamp");
        assert_string_equal(scn_level_next(level, &cursor), given.id);
        assert_null(scn_level_next(level, &cursor));
        assert_true(scn_level_close(level));
    }
}

static void values_keep_their_types_and_ranges(void **state) {
    scn_level *level = ((level_rig *)*state)->level;
    uint64_t handle = 0;
    int64_t number = 7;
    double real = 0;
    float single = FLT_MAX;
    bool flag = false;
    assert_ok(scn_level_get_uint(level, "101", "Mystery.Handle", &handle));
    assert_true(handle == 16704718035390383336U);
    assert_refused(scn_level_get_int(level, "101", "Mystery.Handle", &number), "bad_input");
    assert_int_equal(number, 7);
    assert_ok(scn_level_set_int(level, "101", "Mystery.N", INT64_MIN) &&
              scn_level_get_int(level, "101", "Mystery.N", &number));
    assert_true(number == INT64_MIN);
    assert_refused(scn_level_get_uint(level, "101", "Mystery.N", &handle), "bad_input");
    assert_ok(scn_level_set_double(level, "101", "Mystery.D", 0.1 + 0.2) &&
              scn_level_get_double(level, "101", "Mystery.D", &real));
    assert_true(real == 0.1 + 0.2);
    assert_ok(scn_level_set_floats(level, "101", "Mystery.F", &single, 1) &&
              scn_level_get_floats(level, "101", "Mystery.F", &single, 1));
    assert_true(single == FLT_MAX);
    assert_ok(scn_level_set_bool(level, "101", "Mystery.B", true) &&
              scn_level_get_bool(level, "101", "Mystery.B", &flag));
    assert_true(flag);
    assert_ok(scn_level_set_text(level, "101", "TagComponent.Tag", "a: \"b\"\n\xE9"));
    assert_string_equal(scn_level_get_text(level, "101", "TagComponent.Tag"), "a: \"b\"\n\xE9");
    assert_ok(scn_level_set_text(level, "scene", "Scene", "Harbour"));
    assert_yaml(level, "scene", "Scene", "Harbour");
    assert_string_equal(scn_level_key(level, "101", "TransformComponent", 3), "Pivot");
    assert_null(scn_level_key(level, "101", "TransformComponent", 4));
}

static void a_vector_keeps_its_spelling(void **state) {
    level_rig *r = *state;
    reopen_with(r, "Entities:\n  - Entity: 1\n    At: {x: 1.0, y: 2.0}\n", NULL);
    assert_ok(scn_level_set_floats(r->level, "1", "At", (float[]){1, 2.5F}, 2));
    assert_yaml(r->level, "1", "At", "{x: 1.0, y: 2.5}");
}

static void bad_calls_fail_and_change_nothing(void **state) {
    level_rig *r = *state;
    float pair[2] = {0};
    assert_refused(scn_level_set_floats(r->level, "101", POSITION, pair, 2), "schema");
    assert_refused(scn_level_get_floats(r->level, "101", POSITION, pair, 2), "bad_input");
    assert_refused(scn_level_set_floats(r->level, "101", POSITION, pair, 0), "bad_input");
    assert_refused(scn_level_set_yaml(r->level, "101", "Mystery", "[1, "), "bad_input");
    assert_refused(scn_level_set_int(r->level, "Door", "X", 1), "not_found");
    assert_refused(scn_level_set_int(r->level, NULL, "X", 1), "not_found");
    assert_refused(scn_level_set_int(r->level, "101", NULL, 1), "bad_input");
    assert_refused(scn_level_set_int(r->level, "101", "Entity", 1), "bad_input");
    assert_refused(scn_level_remove(r->level, "101", POSITION), "schema");
    assert_refused(scn_level_delete(r->level, "scene"), "not_found");
    assert_refused(scn_level_set_parent(r->level, "101", "102"), "bad_input");
    assert_refused(scn_level_commit(r->level), "bad_input");
    assert_refused(scn_level_undo(r->level), "not_found");
    assert_refused(scn_level_lock(r->level, "101", 0), "bad_input");
    assert_refused(scn_level_create(NULL, NULL), "bad_input");
    assert_refused(scn_level_open(&(scn_level_desc){.name = "level"}), "bad_input");
    assert_refused(scn_level_open(&(scn_level_desc){.invite = "x", .name = "level"}), "bad_input");
    assert_refused(scn_level_open(&(scn_level_desc){.file = "absent.hazel"}), "not_found");
    assert_string_equal(saved_text(r), level_rig_text);
    assert_string_equal(next_events(r), "");
}

static void each_changed_entity_has_one_event(void **state) {
    level_rig *r = *state;
    move_to(r->level, "101", 1);
    move_to(r->level, "101", 2);
    assert_ok(scn_level_delete(r->level, "102"));
    assert_ok(scn_level_create(r->level, &(scn_entity_desc){.id = "7"}));
    assert_ok(scn_level_delete(r->level, scn_level_create(r->level, NULL)));
    move_to(r->level, "7", 2);
    assert_string_equal(next_events(r), "~101 -102 +7");
}

static void an_entity_is_announced_before_it_changes(void **state) {
    level_rig *r = *state;
    reopen_with(r, level_rig_text, NULL);
    move_to(r->level, "101", 1);
    assert_ok(scn_level_delete(r->level, "102"));
    assert_string_equal(next_events(r), "+101 .");
}

static void a_transaction_is_one_undo_step(void **state) {
    level_rig *r = *state;
    scn_level_begin(r->level, "Rearrange");
    move_to(r->level, "101", 5);
    move_to(r->level, scn_level_create(r->level, &(scn_entity_desc){.id = "7"}), 3);
    scn_level_begin(r->level, NULL);
    assert_ok(scn_level_delete(r->level, "102"));
    assert_refused(scn_level_undo(r->level), "bad_input");
    assert_ok(scn_level_cancel(r->level) && scn_level_commit(r->level));
    assert_string_equal(next_events(r), "~101 +7");
    assert_ok(scn_level_undo(r->level));
    assert_string_equal(saved_text(r), level_rig_text);
    assert_false(scn_level_get_status(r->level)->can_undo);
    assert_ok(scn_level_redo(r->level));
    assert_yaml(r->level, "7", POSITION, "[3, 0, 0]");
}

static void a_drag_is_one_undo_step(void **state) {
    level_rig *r = *state;
    move_to(r->level, "101", 1);
    scn_level_begin_drag(r->level);
    for (int x = 2; x < 10; x++) {
        move_to(r->level, "101", (float)x);
        move_to(r->level, "102", (float)x); // the first adds the component
        assert_string_equal(next_events(r), "~101 ~102");
    }
    scn_level_end_drag(r->level);
    assert_ok(scn_level_undo(r->level));
    assert_yaml(r->level, "101", POSITION, "[1, 0, 0]");
    assert_false(scn_level_has(r->level, "102", "TransformComponent"));
    move_to(r->level, "101", 4);
    assert_refused(scn_level_redo(r->level), "not_found");
}

static void families_stay_whole_through_undo(void **state) {
    level_rig *r = *state;
    reopen_with(r,
                "Entities:\n  - Entity: 1\n    Parent: 0\n    Children:\n      - Handle: 2\n"
                "  - Entity: 2\n    Parent: 1\n    Children: []\n"
                "  - Entity: 3\n    Parent: 0\n    Children: []\n",
                NULL);
    assert_refused(scn_level_set_parent(r->level, "1", "2"), "conflict");
    assert_refused(scn_level_set_parent(r->level, "3", "scene"), "bad_input");
    assert_refused(scn_level_set_parent(r->level, "scene", "3"), "bad_input");
    assert_ok(scn_level_set_parent(r->level, "3", "2"));
    assert_yaml(r->level, "2", "Children", "[{Handle: 3}]");
    assert_ok(scn_level_delete(r->level, "1"));
    assert_int_equal(scn_level_get_status(r->level)->entities, 0);
    assert_ok(scn_level_undo(r->level));
    assert_string_equal(scn_level_parent(r->level, "3"), "2");
    assert_ok(scn_level_set_parent(r->level, "2", NULL));
    assert_yaml(r->level, "2", "Parent", "0");
    assert_yaml(r->level, "1", "Children", "[]");
}

static void undo_brings_back_a_parent_that_already_dangled(void **state) {
    level_rig *r = *state;
    reopen_with(r, "Entities:\n  - Entity: 1\n    Parent: 14290621670187193375\n    Children: []\n",
                NULL);
    assert_ok(scn_level_delete(r->level, "1") && scn_level_undo(r->level));
    assert_ok(scn_level_redo(r->level) && scn_level_undo(r->level));
    assert_yaml(r->level, "1", "Parent", "14290621670187193375");
}

static void play_changes_nothing_but_what_is_kept(void **state) {
    level_rig *r = *state;
    scn_level *game = scn_level_play(r->level);
    move_to(game, "101", 9);
    assert_ok(scn_level_delete(game, "102"));
    assert_ok(scn_level_create(game, &(scn_entity_desc){.id = "7"}));
    assert_string_equal(saved_text(r), level_rig_text);
    assert_ok(scn_level_set_text(r->level, "101", "TagComponent.Tag", "Gate"));
    assert_ok(scn_level_keep(r->level, game, "101"));
    move_to(game, "101", 10);
    assert_ok(scn_level_keep(r->level, game, "101") && scn_level_keep(r->level, game, "7"));
    assert_yaml(r->level, "101", POSITION, "[10, 0, 0]");
    assert_string_equal(scn_level_name(r->level, "101"), "Gate");
    assert_int_equal(scn_level_get_status(r->level)->entities, 3);

    move_to(game, "101", 11);
    move_to(r->level, "101", 12);
    assert_refused(scn_level_keep(r->level, game, "101"), "conflict");
    assert_true(scn_level_close(game));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(an_untouched_level_saves_the_same_bytes),
        cmocka_unit_test(an_empty_level_takes_fresh_and_given_ids),
        LEVEL_TEST(values_keep_their_types_and_ranges),
        LEVEL_TEST(a_vector_keeps_its_spelling),
        LEVEL_TEST(bad_calls_fail_and_change_nothing),
        LEVEL_TEST(each_changed_entity_has_one_event),
        LEVEL_TEST(an_entity_is_announced_before_it_changes),
        LEVEL_TEST(a_transaction_is_one_undo_step),
        LEVEL_TEST(a_drag_is_one_undo_step),
        LEVEL_TEST(families_stay_whole_through_undo),
        LEVEL_TEST(undo_brings_back_a_parent_that_already_dangled),
        LEVEL_TEST(play_changes_nothing_but_what_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
