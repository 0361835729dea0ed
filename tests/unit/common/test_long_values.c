// Merging inside lists and texts, whole and through patches.
#include "common/merge/present.h"
#include "common/merge/release.h"
#include "common/merge/value/combine.h"
#include "common/merge/value/narrow.h"
#include "common/merge/value/widen.h"
#include "tests/unit/common/merge_table.h"

#define LIST(items) THING(1, "L: [" items "]")
#define TEXT(lines) THING(1, "T: \"" lines "\"")
#define SET(target, path, value) "{Target: " #target ", Path: " #path ", Value: " #value "},"
#define POINT(x, y, wait) "{X: " #x ", Y: " #y ", Wait: " #wait "},"

static const merge_case cases[] = {
    {"neighbouring cells both land", LIST("0, 0, 0, 0, 0"), LIST("0, 1, 0, 0, 0"),
     LIST("0, 0, 2, 0, 0"), "", LIST("0, 1, 2, 0, 0"), NULL},
    {"only the cell that both painted waits", LIST("0, 0, 0, 0, 0"), LIST("1, 0, 3, 0, 0"),
     LIST("0, 0, 4, 0, 2"), "changed", LIST("1, 0, 3, 0, 2"), LIST("1, 0, 4, 0, 2")},
    {"cells of one row both land", LIST("[0, 0, 0, 0, 0], [0, 0, 0, 0, 0]"),
     LIST("[0, 0, 0, 0, 0], [1, 0, 0, 0, 0]"), LIST("[0, 0, 0, 0, 0], [0, 0, 0, 0, 2]"), "",
     LIST("[0, 0, 0, 0, 0], [1, 0, 0, 0, 2]"), NULL},
    {"a point in a list is one value", LIST("[0, 0], [5, 5]"), LIST("[1, 0], [5, 5]"),
     LIST("[0, 2], [6, 6]"), "changed", LIST("[1, 0], [6, 6]"), LIST("[0, 2], [6, 6]")},
    {"a matrix is one value", THING(1, "Matrix: [1, 0, 0, 0, 1, 0, 0, 0, 1]"),
     THING(1, "Matrix: [2, 0, 0, 0, 1, 0, 0, 0, 1]"),
     THING(1, "Matrix: [1, 0, 0, 0, 1, 0, 0, 0, 3]"), "changed", NULL,
     THING(1, "Matrix: [1, 0, 0, 0, 1, 0, 0, 0, 3]")},
    {"an edit follows its item past an insertion", LIST("a, b, c, d"), LIST("x, a, b, c, d"),
     LIST("a, b, y, d"), "", LIST("x, a, b, y, d"), NULL},
    {"and past a shift that keeps the length", LIST("a, b, c, d, e"), LIST("x, a, b, c, d"),
     LIST("a, y, c, d, e"), "", LIST("x, a, y, c, d"), NULL},
    {"nobody can say which of equal items was edited", LIST("x, 0, 0, 0, y"),
     LIST("x, 0, 0, 0, 0, y"), LIST("x, 0, 7, 0, y"), "changed", NULL, LIST("x, 0, 7, 0, y")},
    {"two insertions at one place conflict", LIST("a, b"), LIST("a, x, b"), LIST("a, y, b"),
     "changed", NULL, LIST("a, y, b")},
    {"an item that both moved is not doubled", LIST("a, b, c, d, e, f"),
     LIST("b, c, d, a, e, f, g"), LIST("b, c, d, e, f, g, a"), "changed", NULL,
     LIST("b, c, d, e, f, g, a")},
    {"half of a move never lands", LIST("9, 0, 0, 0, 0"), LIST("9, 0, 0, 0, 1"),
     LIST("0, 0, 0, 0, 9"), "changed", NULL, LIST("0, 0, 0, 0, 9")},
    {"drift yields cell by cell", LIST("1, 2, 3, 4, 5"), LIST("1.0000005, 2, 3.000001, 4, 6"),
     LIST("7, 2, 3, 4, 5"), "", LIST("7, 2, 3.000001, 4, 6"), NULL},
    {"lines of a text merge", TEXT("a\\nb\\nc\\nd"), TEXT("a\\nx\\nb\\nc\\nd"),
     TEXT("a\\nb\\nc\\ny"), "", TEXT("a\\nx\\nb\\nc\\ny"), NULL},
    {"only the line that both changed waits", TEXT("a\\nb\\nc"), TEXT("x\\nb\\nc"),
     TEXT("y\\nb\\nz"), "changed", TEXT("x\\nb\\nz"), TEXT("y\\nb\\nz")},
    {"fields of one record merge beside an insertion", LIST(POINT(1, 1, 0) POINT(2, 2, 0)),
     LIST(POINT(1, 1, 0) POINT(9, 9, 9) POINT(2, 2, 5)), LIST(POINT(1, 1, 0) POINT(3, 2, 0)), "",
     LIST(POINT(1, 1, 0) POINT(9, 9, 9) POINT(3, 2, 5)), NULL},
    {"an edit does not land on the record that took another's place",
     LIST(POINT(1, 1, 0) POINT(2, 2, 0) POINT(3, 3, 0)),
     LIST(POINT(2, 2, 0) POINT(3, 3, 0) POINT(4, 4, 0)),
     LIST(POINT(1, 1, 0) POINT(2, 2, 8) POINT(3, 3, 0)), "",
     LIST(POINT(2, 2, 8) POINT(3, 3, 0) POINT(4, 4, 0)), NULL},
    {"both add an override", LIST(SET(Wheel, Size, 1)),
     LIST(SET(Wheel, Size, 1) SET(Wheel, Grip, 2)), LIST(SET(Wheel, Size, 4) SET(Body, Size, 3)),
     "", LIST(SET(Wheel, Size, 4) SET(Wheel, Grip, 2) SET(Body, Size, 3)), NULL},
    {"both add the first override", THING(1, "X: 1"), THING(1, "X: 1\n    L: [" SET(A, p, 1) "]"),
     THING(1, "X: 1\n    L: [" SET(B, p, 2) "]"), "",
     THING(1, "X: 1\n    L: [" SET(A, p, 1) SET(B, p, 2) "]"), NULL},
    {"one override is not added twice", LIST(SET(A, p, 1) SET(B, p, 1)),
     LIST(SET(C, p, 2) SET(A, p, 1) SET(B, p, 1)), LIST(SET(A, p, 1) SET(B, p, 1) SET(C, p, 3)),
     "changed", NULL, LIST(SET(C, p, 3) SET(A, p, 1) SET(B, p, 1))},
    {"a keyframe that both moved is not doubled", LIST("{Time: 1, Value: 5}, {Time: 9, Value: 0}"),
     LIST("{Time: 2, Value: 5}, {Time: 9, Value: 0}"),
     LIST("{Time: 3, Value: 5}, {Time: 9, Value: 0}"), "changed", NULL,
     LIST("{Time: 3, Value: 5}, {Time: 9, Value: 0}")},
};

#define BIND(bone, clip, weight) "{Bone: " #bone ", Clip: " #clip ", Weight: " #weight "},"
#define RIG(items) THING(1, "Rig: {Binds: [" items "]}")

static const merge_case with_a_key_of_two_fields[] = {
    {"records merge by the schema's key", RIG(BIND(Arm, Run, 1) BIND(Arm, Walk, 1)),
     RIG(BIND(Arm, Walk, 1) BIND(Arm, Run, 1) BIND(Leg, Run, 1)),
     RIG(BIND(Arm, Run, 5) BIND(Arm, Walk, 1) BIND(Leg, Walk, 2)), "",
     RIG(BIND(Arm, Walk, 1) BIND(Arm, Run, 5) BIND(Leg, Run, 1) BIND(Leg, Walk, 2)), NULL},
};

// An entity whose list has `count` cells, ten to a line: all 0, but for `value` at `painted`.
static scn_scene *tilemap(size_t count, size_t painted, int value) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "  - Entity: 1\n    Tiles: [");
    for (size_t i = 0; i < count; i++) {
        scn_buf_format(&text, "%s%d",
                       !i       ? ""
                       : i % 10 ? ", "
                                : ",  # a row\n      ",
                       i == painted ? value : 0);
    }
    scn_buf_add_text(&text, "]\n");
    scn_scene *scene = scene_of(text.ptr);
    scn_buf_free(&text);
    return scene;
}

static scn_outcome paint(scn_scene *scene, size_t cell, int value) {
    scn_buf text = {0};
    scn_buf_format(
        &text, "- {Patch: 1, Path: Tiles, Length: 500, Parts: [{At: %zu, From: [0], To: [%d]}]}\n",
        cell, value);
    scn_outcome outcome = applied(scene, text.ptr, NULL);
    scn_buf_free(&text);
    return outcome;
}

static void a_painted_cell_leaves_every_other_byte_alone(void **state) {
    (void)state;
    scn_scene *base = tilemap(500, 0, 0);
    scn_scene *ours = tilemap(500, 0, 0);
    scn_scene *theirs = tilemap(500, 123, 7);
    scn_outcome outcome = merged(base, ours, theirs);
    assert_same_bytes(ours, theirs);
    assert_int_equal(outcome.effects.changes.items[0].kind, SCN_PATCH);

    scn_diff old_form = {0};
    scn_outcome_for_release(&outcome, ours, &old_form);
    assert_false(scn_diff_fits_release(&outcome.effects));
    assert_true(scn_diff_fits_release(&old_form));
    scn_scene *follower = scn_scene_copy(base);
    assert_true(scn_replay(follower, &old_form, NULL, NULL));
    assert_same_meaning(follower, theirs);

    scn_diff inverse = {0};
    scn_diff_invert(&inverse, &outcome.effects);
    assert_true(scn_replay(ours, &inverse, NULL, NULL));
    assert_same_bytes(ours, base);
    scn_diff_free(&inverse);
    scn_diff_free(&old_form);
    scn_outcome_free(&outcome);
    scn_scene *scenes[] = {base, ours, theirs, follower};
    for (size_t i = 0; i < SCN_COUNT(scenes); i++) {
        scn_scene_free(scenes[i]);
    }
}

static void conflicts_in_two_cells_become_one_that_keeps_both(void **state) {
    (void)state;
    scn_scene *scene = tilemap(500, 0, 0);
    scn_outcome outcomes[] = {paint(scene, 5, 1), paint(scene, 400, 1), paint(scene, 5, 2),
                              paint(scene, 400, 3), paint(scene, 400, 4)};
    scn_conflict *first = outcomes[2].conflicts.items;
    scn_conflict *second = outcomes[3].conflicts.items;
    scn_conflict *third = outcomes[4].conflicts.items;
    assert_string_equal(first->base.ptr, "{at 5: [0]}");
    assert_string_equal(first->current.ptr, "{at 5: [1]}");
    scn_arena arena = {0};
    scn_conflict_supersede(second, first, &arena);
    assert_string_equal(second->incoming.ptr, "{at 5: [2], at 400: [3]}");
    scn_conflict_supersede(third, second, &arena);
    assert_string_equal(third->incoming.ptr, "{at 5: [2], at 400: [4]}");
    assert_null(strstr(third->diff.ptr, "[3]"));

    take_conflict(scene, third);
    assert_field(scene, "1", "Tiles.5", "2");
    assert_field(scene, "1", "Tiles.400", "4");
    scn_field root = scn_field_root(scn_scene_schema(scene), SCN_STR("1"),
                                    scn_entity_parse(scn_scene_find(scene, SCN_STR("1")), &arena));
    assert_string_equal(scn_conflict_present(third, root, &arena).ptr, "{at 5: [2], at 400: [4]}");
    for (size_t i = 0; i < SCN_COUNT(outcomes); i++) {
        scn_outcome_free(&outcomes[i]);
    }
    scn_arena_free(&arena);
    scn_scene_free(scene);
}

static void a_cell_is_not_guessed_at_in_a_list_of_another_length(void **state) {
    (void)state;
    scn_scene *scene = tilemap(510, 0, 0);
    scn_outcome outcome = paint(scene, 5, 1);
    assert_conflicts(&outcome, "changed");
    assert_int_equal(outcome.steps.count, 0);
    take_conflict(scene, outcome.conflicts.items);
    assert_field(scene, "1", "Tiles.5", "1");
    scn_outcome_free(&outcome);
    scn_scene_free(scene);
}

static uint64_t random_state;

static size_t below(size_t bound) {
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (size_t)(random_state >> 33) % bound;
}

// `old` with a few items set, inserted and removed. There are `kinds` different ones.
static const scn_node *edited(const scn_node *old, size_t length, size_t kinds, scn_arena *arena) {
    scn_nodes items = {0};
    for (size_t i = 0; i < (old ? old->count : length); i++) {
        size_t what = old ? below(40) : 0;
        if (what <= 1) {
            SCN_PUSH(items, scn_node_plain(scn_str_format(arena, "k%zu", below(kinds))));
        }
        if (what && what != 2) {
            SCN_PUSH(items, old->items[i]);
        }
    }
    return scn_sequence_value(&(scn_node){.kind = SCN_LIST}, scn_nodes_move(&items, arena), arena);
}

// A patch leads there and back. Where it can be placed in a third version and merges cleanly, it
// gives what the whole values do, unless those are in doubt.
static void patches_agree_with_whole_values(void **state) {
    (void)state;
    scn_schema *schema = scn_schema_builtin("generic");
    size_t compared = 0;
    for (uint64_t seed = 1; seed <= 3000; seed++) {
        random_state = seed;
        scn_arena arena = {0};
        size_t kinds = seed % 2 ? 1000000 : 1 + below(40);
        const scn_node *base = edited(NULL, below(60), kinds, &arena);
        scn_sides whole = {{edited(base, 0, kinds, &arena), edited(base, 0, kinds, &arena), base}};
        const scn_node *patch = scn_patch_between(base, whole.of[SCN_THEIRS], &arena);
        assert_null(scn_patch_fault(patch));
        assert_true(scn_identical(scn_patched(patch, base, &arena, NULL), whole.of[SCN_THEIRS]));
        assert_true(scn_identical(
            scn_patched(scn_patch_invert(patch, &arena), whole.of[SCN_THEIRS], &arena, NULL),
            base));

        scn_sides made_up = whole;
        scn_combining ways[] = {{.arena = &arena}, {.arena = &arena}};
        scn_field field = {.schema = schema, .depth = 1};
        if (seed % 2 && scn_patch_widen(patch, whole.of[SCN_OURS], SCN_LOCATE_SURELY, &arena,
                                        &made_up.of[SCN_BASE], &made_up.of[SCN_THEIRS])) {
            const scn_node *results[] = {scn_combine(&ways[0], field, whole),
                                         scn_combine(&ways[1], field, made_up)};
            if (results[0] && results[1] && !ways[0].clashes && !ways[1].clashes) {
                assert_string_equal(scn_conflict_value(&arena, results[0]).ptr,
                                    scn_conflict_value(&arena, results[1]).ptr);
                compared++;
            }
        }
        scn_arena_free(&arena);
    }
    assert_true(compared > 1000);
    scn_schema_release(schema);
}

static void a_bad_patch_names_its_line_and_cause(void **state) {
    (void)state;
    static const char *const bad[][2] = {
        {"Parts: []", "needs Length"},
        {"Length: 5, Parts: [{At: 1, Form: [0], To: [1]}]", "must be like"},
        {"Length: 5, Parts: [{At: 5, From: [0], To: [1]}]", "past the Length"},
        {"Length: 5, Parts: [{At: 2, From: [0], To: []}, {At: 1, From: [], To: [1]}]",
         "out of order"},
        {"Length: 5, Parts: [], Given: [a]", "Given must map paths"},
    };
    for (size_t i = 0; i < SCN_COUNT(bad); i++) {
        scn_buf text = {0};
        scn_diff diff;
        scn_error error;
        scn_buf_format(&text, "Changes:\n- {Patch: 1, Path: L, %s}\n", bad[i][0]);
        assert_false(scn_diff_read(&diff, scn_buf_str(&text), "d.yaml", &error));
        assert_non_null(strstr(error.message, "d.yaml:2: "));
        assert_non_null(strstr(error.message, bad[i][1]));
        scn_buf_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest others[] = {
        cmocka_unit_test(a_painted_cell_leaves_every_other_byte_alone),
        cmocka_unit_test(conflicts_in_two_cells_become_one_that_keeps_both),
        cmocka_unit_test(a_cell_is_not_guessed_at_in_a_list_of_another_length),
        cmocka_unit_test(patches_agree_with_whole_values),
        cmocka_unit_test(a_bad_patch_names_its_line_and_cause),
    };
    return run_merge_table(NULL, cases, SCN_COUNT(cases)) +
           run_merge_table("Schema: test\nComponents:\n  Rig:\n    Binds: {Key: [Bone, Clip]}\n",
                           with_a_key_of_two_fields, SCN_COUNT(with_a_key_of_two_fields)) +
           cmocka_run_group_tests(others, NULL, NULL);
}
