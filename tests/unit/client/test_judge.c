// The rules for saves, on scenes spelled as "a0 b1": entities a and b, whose X is 0 and 1. A
// capital letter is an entity with a long random id, and "a0+" has a component besides.
#include "client/saves/describe.h"
#include "client/saves/judge.h"

#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>

static scn_scene *scene_of(const char *spelled) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: Test\nEntities:\n");
    for (char *rest = (char *)spelled; *rest; rest += strspn(rest, "+ ")) {
        char name = *rest;
        long x = strtol(rest + 1, &rest, 10);
        scn_buf_format(&text, "  - Entity: %s%d\n    Name: %c\n    Body:\n      X: [%ld, 0]\n%s",
                       name < 'a' ? "73447049107208968" : "", name, name, x,
                       *rest == '+' ? "    Light:\n      Range: 3\n" : "");
    }
    scn_scene *scene = scn_scene_read(scn_buf_str(&text), &(scn_read_options){.file = "t"}, NULL);
    assert_non_null(scene);
    scn_buf_free(&text);
    return scene;
}

static int set_up(void **state) {
    *state = scn_alloc(sizeof(scn_versions));
    return 0;
}

static int tear_down(void **state) {
    scn_versions_free(*state);
    free(*state);
    return 0;
}

static void remember(scn_versions *versions, const char *const *spelled) {
    scn_versions_reset(versions, scene_of(*spelled), SCN_ORIGIN_SAVED);
    while (*++spelled) {
        scn_versions_add_written(versions, scene_of(*spelled), 0, false);
    }
}

#define REMEMBER(...) remember(*state, (const char *[]){__VA_ARGS__, NULL})

// Takes a save, whose edits must be these. Returns how many of them are reported as doubtful.
static size_t save(scn_versions *versions, const char *spelled, const char *edits) {
    scn_save saved = {.scene = scene_of(spelled), .file = "t"};
    scn_verdict verdict;
    assert_true(scn_judge(versions, &saved, &verdict, NULL));
    scn_str said = scn_describe(&verdict.edits.arena, saved.scene, verdict.edits.changes.items,
                                verdict.edits.changes.count);
    assert_string_equal(said.ptr, edits);
    scn_judge_accept(versions, &verdict);
    scn_scene_free(saved.scene);
    size_t doubtful = verdict.replaced.changes.count;
    scn_verdict_free(&verdict);
    return doubtful;
}

static size_t base_of(const scn_versions *versions, const char *spelled) {
    scn_save saved = {.scene = scene_of(spelled), .file = "t"};
    scn_verdict verdict;
    assert_true(scn_judge(versions, &saved, &verdict, NULL));
    size_t base = verdict.base;
    scn_verdict_free(&verdict);
    scn_scene_free(saved.scene);
    return base;
}

static void an_introduced_id_rules_out_the_versions_before_it(void **state) {
    REMEMBER("a0 b0 c0", "a1 b1 c1 L0");
    assert_int_equal(base_of(*state, "a0 b0 c0 L5"), 1);
}

static void the_fewest_places_against_win_and_the_oldest_on_a_tie(void **state) {
    REMEMBER("a0 b0 c0", "a1 b0 c0", "a1 b1 c0", "a1 b1 c1");
    assert_int_equal(base_of(*state, "a0 b0 c0"), 0);
    assert_int_equal(base_of(*state, "a1 b1 c0"), 2);
    assert_int_equal(base_of(*state, "a1 b7 c7"), 1);
    assert_int_equal(base_of(*state, "a7 b7 c1"), 3);
}

static void a_value_that_a_later_version_had_is_not_sent_again(void **state) {
    REMEMBER("a0 b0 c0", "a1 b1 c1", "a2 b1 c1");
    save(*state, "a1 b0 c0", "");
}

static void a_plainly_stale_save_may_set_the_same_value_as_a_colleague(void **state) {
    REMEMBER("a0 b0 c0 d0", "a1 b1 c1 d1");
    save(*state, "a1 b0 c0 d0", "changed the X of a");
    REMEMBER("a0 b0", "a1 b1");
    save(*state, "a1 b0", "");
}

static void a_take_back_needs_two_of_our_changes_to_show(void **state) {
    REMEMBER("a0 b0 c0", "a1 b1 c1");
    assert_int_equal(save(*state, "a0 b1 c1", "changed the X of a"), 1);
    REMEMBER("a0 b0 c0 d0 e0", "a1 b1 c1 d1 e1");
    save(*state, "a0 b0 c1 d1 e1", "");
}

static void deletions_alone_do_not_show_that_the_editor_was_reopened(void **state) {
    REMEMBER("a0 b0 c0 d0", "a1 d0");
    save(*state, "a0 d0", "");
    REMEMBER("a0 b0 c0 d0", "a1 d0");
    assert_int_equal(save(*state, "a7 d0", "changed the X of a"), 1);
}

static void older_changes_do_not_vouch_for_a_take_back(void **state) {
    REMEMBER("a0 b0 c0 d0 e0", "a1 b1 c0 d0 e0", "a1 b1 c1");
    save(*state, "a1 b1 c0", "");
}

static void an_introduced_id_vouches_for_one_take_back(void **state) {
    REMEMBER("a0", "a0 L0 T0");
    save(*state, "a0 T0", "deleted L");
}

static void an_entity_that_the_editor_undeleted_proves_nothing(void **state) {
    REMEMBER("a0 L0");
    save(*state, "a0", "deleted L");
    scn_versions_add_written(*state, scene_of("a1 L1"), 0, false);
    assert_int_equal(base_of(*state, "a0 L0"), 0);
}

static void a_component_is_lost_unless_a_save_has_held_it(void **state) {
    REMEMBER("a0 b0", "a0+ b1");
    save(*state, "a0 b1", "");
    REMEMBER("a0 b0", "a0+ b1+ c0");
    save(*state, "a0 b1+ c0", "removed Light from a");
    REMEMBER("a0+ b0");
    save(*state, "a0 b0", "removed Light from a");
}

static void a_text_edit_does_not_hide_what_the_editor_holds(void **state) {
    REMEMBER("a0 b0 c0 d0", "a1 b0 c0 d0");
    save(*state, "a1 b2 c0 d0", "changed the X of b");
    save(*state, "a1 b2 c3 d0", "changed the X of c");
    save(*state, "a0 b0 c0 d4", "changed the X of d");
}

static void versions_are_bounded_and_the_last_save_stays(void **state) {
    scn_versions *versions = *state;
    REMEMBER("a0 b0 c0", "a0 b1 L0");
    for (int x = 1; x < SCN_MAX_VERSIONS; x++) {
        char spelled[32];
        snprintf(spelled, sizeof spelled, "a%d b1 L0", x);
        scn_versions_add_written(versions, scene_of(spelled), 0, false);
    }
    assert_int_equal(versions->list.count, SCN_MAX_VERSIONS / 4 * 3);
    assert_int_equal(versions->list.items[base_of(versions, "a1000 b1 L0")].number, 1002);
    save(versions, "a0 b0 c7", "changed the X of c");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_introduced_id_rules_out_the_versions_before_it),
        TEST(the_fewest_places_against_win_and_the_oldest_on_a_tie),
        TEST(a_value_that_a_later_version_had_is_not_sent_again),
        TEST(a_plainly_stale_save_may_set_the_same_value_as_a_colleague),
        TEST(a_take_back_needs_two_of_our_changes_to_show),
        TEST(deletions_alone_do_not_show_that_the_editor_was_reopened),
        TEST(older_changes_do_not_vouch_for_a_take_back),
        TEST(an_introduced_id_vouches_for_one_take_back),
        TEST(an_entity_that_the_editor_undeleted_proves_nothing),
        TEST(a_component_is_lost_unless_a_save_has_held_it),
        TEST(a_text_edit_does_not_hide_what_the_editor_holds),
        TEST(versions_are_bounded_and_the_last_save_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
