// Order is data: in keyed lists, in lists of children of every spelling, and among entities.
#include "tests/unit/common/merge_table.h"

#define WAY(items) THING(1, "Way: [" items "]")
#define A "{Name: a, Wait: 1},"
#define B "{Name: b, Wait: 1},"
#define C "{Name: c, Wait: 1},"
#define D "{Name: d, Wait: 1},"
#define E "{Name: e, Wait: 1},"
#define N "{Name: n, Wait: 1},"
#define M "{Name: m, Wait: 1},"
#define LEAVES NODE(2, 1, "") NODE(3, 1, "") NODE(4, 1, "")
#define LISTS(id, children) THING(id, "Children: [" children "]")
#define BARE LISTS(2, "") LISTS(3, "") LISTS(4, "")
#define HEAD(first) LINKED(1, 0, first, 0, 0)
#define LINK(id, previous, next) LINKED(id, 1, 0, next, previous)
#define CHAIN(a, b, c) HEAD(a) LINK(a, 0, b) LINK(b, a, c) LINK(c, b, 0)
#define CHAIN4(a, b, c, d) HEAD(a) LINK(a, 0, b) LINK(b, a, c) LINK(c, b, d) LINK(d, c, 0)

static const merge_case lists[] = {
    {"a reordering survives an edit", WAY(A B C), WAY(A "{Name: b, Wait: 2}," C), WAY(C B A), "",
     WAY(C "{Name: b, Wait: 2}," A), NULL},
    {"two insertions keep their places", WAY(A B C), WAY(M A B C), WAY(A B N C), "", WAY(M A B N C),
     NULL},
    {"an insertion keeps its place when its neighbour goes", WAY(A B C), WAY(B C), WAY(A N B C), "",
     WAY(N B C), NULL},
    {"a long run of insertions at the front stays there", WAY(A), WAY(A M), WAY(B C D E N A), "",
     WAY(B C D E N A M), NULL},
    {"our insertion survives their reordering", WAY(A B C D), WAY(A B M C D), WAY(B C D A), "",
     WAY(B M C D A), NULL},
    {"their insertion survives our reordering", WAY(A B C D), WAY(B C D A), WAY(A B N C D), "",
     WAY(B N C D A), NULL},
    {"an insertion moves with its author's reordering", WAY(A B C), WAY(A B C M), WAY(C N A B), "",
     WAY(C N A B M), NULL},
    {"the same reordering twice is one", WAY(A B C), WAY(C A B), WAY(C A B), "", NULL, NULL},
    {"reorderings that lie apart both land", WAY(A B C D E), WAY(B A C D E), WAY(A B C E D), "",
     WAY(B A C E D), NULL},
    {"two different reorderings conflict", WAY(A B C), WAY(B A C), WAY(A C B), "changed", NULL,
     WAY(A C B)},
    {"a reordering is an edit to whoever deletes the entity", WAY(A B) THING(2, "X: 1"),
     WAY(B A) THING(2, "X: 1"), THING(2, "X: 1"), "edited", NULL, THING(2, "X: 1")},
    {"a reordering brings back what was deleted", WAY(A B) THING(2, "X: 1"), THING(2, "X: 1"),
     WAY(B A) THING(2, "X: 1"), "gone", NULL, WAY(B A) THING(2, "X: 1")},
    {"a second component of a kind stays the second",
     THING(1, "Components: [{Box: {S: 1}}, {Glow: {}}]"),
     THING(1, "Components: [{Glow: {}}, {Box: {S: 1}}, {Hum: {}}]"),
     THING(1, "Components: [{Box: {S: 1}}, {Glow: {}}, {Box: {S: 2}}]"), "",
     THING(1, "Components: [{Glow: {}}, {Box: {S: 1}}, {Hum: {}}, {Box: {S: 2}}]"), NULL},
    {"an emptied list takes an item of the form that it had", THING(1, "F: [{a: 1}, {b: 2}]"),
     THING(1, "F: []"), THING(1, "F: [{a: 1}, {b: 2}, {c: 3}]"), "", THING(1, "F: [{c: 3}]"), NULL},
    {"a component that both editors gave a new id is not doubled",
     THING(1, "Components: [{guid: a1, Type: Light}]"),
     THING(1, "Components: [{guid: b2, Type: Light}]"),
     THING(1, "Components: [{guid: c3, Type: Light}]"), "changed", NULL,
     THING(1, "Components: [{guid: c3, Type: Light}]")},

    {"two new children keep their places", NODE(1, 0, "2, 3, 4") LEAVES,
     NODE(1, 0, "5, 2, 3, 4") LEAVES NODE(5, 1, ""), NODE(1, 0, "2, 3, 6, 4") LEAVES NODE(6, 1, ""),
     "", NODE(1, 0, "5, 2, 3, 6, 4") LEAVES NODE(5, 1, "") NODE(6, 1, ""), NULL},
    {"our new child keeps its place in their order", NODE(1, 0, "2, 3, 4") LEAVES,
     NODE(1, 0, "2, 5, 3, 4") LEAVES NODE(5, 1, ""), NODE(1, 0, "4, 2, 3") LEAVES, "",
     NODE(1, 0, "4, 2, 5, 3") LEAVES NODE(5, 1, ""), NULL},
    {"a child whose delete waits keeps its place", NODE(1, 0, "2, 3, 4") LEAVES,
     NODE(1, 0, "2, 3, 4") NODE(2, 1, "") "    X: 1\n" NODE(3, 1, "") NODE(4, 1, ""),
     NODE(1, 0, "4, 3") NODE(3, 1, "") NODE(4, 1, ""), "edited",
     NODE(1, 0, "2, 4, 3") NODE(2, 1, "") "    X: 1\n" NODE(3, 1, "") NODE(4, 1, ""),
     NODE(1, 0, "4, 3") NODE(3, 1, "") NODE(4, 1, "")},
    {"two new children keep their places where none names its parent", LISTS(1, "2, 3, 4") BARE,
     LISTS(1, "2, 5, 3, 4") BARE LISTS(5, ""), LISTS(1, "2, 3, 6, 4") BARE LISTS(6, ""), "",
     LISTS(1, "2, 5, 3, 6, 4") BARE LISTS(5, "") LISTS(6, ""), NULL},
    {"two siblings that are linked in at one place both stay there", CHAIN(2, 3, 4),
     CHAIN4(2, 5, 3, 4), CHAIN4(2, 6, 3, 4), "",
     HEAD(2) LINK(2, 0, 5) LINK(5, 2, 6) LINK(6, 5, 3) LINK(3, 6, 4) LINK(4, 3, 0), NULL},
    {"a linked sibling keeps its place when its neighbour goes", CHAIN(2, 3, 4), CHAIN4(2, 5, 3, 4),
     HEAD(2) LINK(2, 0, 4) LINK(4, 2, 0), "", CHAIN(2, 5, 4), NULL},
    {"a sibling is linked in after one that is gone", CHAIN(2, 3, 4),
     HEAD(2) LINK(2, 0, 4) LINK(4, 2, 0), CHAIN4(2, 3, 6, 4), "", CHAIN(2, 6, 4), NULL},
    {"a reordering of linked siblings survives an insertion", CHAIN(2, 3, 4), CHAIN4(2, 5, 3, 4),
     CHAIN(2, 4, 3), "", CHAIN4(2, 4, 5, 3), NULL},
    {"two reorderings of linked siblings conflict", CHAIN(2, 3, 4), CHAIN(3, 2, 4), CHAIN(2, 4, 3),
     "changed", NULL, CHAIN(2, 4, 3)},
};

#define ONE THING(1, "X: 1")
#define TWO THING(2, "X: 1")
#define THREE THING(3, "X: 1")
#define FOUR THING(4, "X: 1")
#define FIVE THING(5, "X: 1")

static const char declared[] = "Schema: test\n"
                               "EntityOrder: matters\n"
                               "Components:\n"
                               "  C:\n"
                               "    Way: {Key: Name, Order: noise, Required: false}\n"
                               "    Tags: {Order: noise, Required: false}\n";

static const merge_case under_a_schema[] = {
    {"an order that is noise is no edit", THING(1, "C: {Way: [" A B C "]}"),
     THING(1, "C: {Way: [" B A C "]}"), THING(1, "C: {Way: [" A C B N "]}"), "",
     THING(1, "C: {Way: [" A B C N "]}"), NULL},
    {"a list whose order is noise merges as a set", THING(1, "C: {Tags: [a, b, c]}"),
     THING(1, "C: {Tags: [c, b, a, d]}"), THING(1, "C: {Tags: [e, b, a]}"), "",
     THING(1, "C: {Tags: [a, b, d, e]}"), NULL},
    {"a reordering of entities survives", ONE TWO THREE, ONE THING(2, "X: 2") THREE, THREE TWO ONE,
     "", THREE THING(2, "X: 2") ONE, NULL},
    {"new entities keep their places", ONE TWO THREE, ONE TWO FOUR THREE, FIVE ONE TWO THREE, "",
     FIVE ONE TWO FOUR THREE, NULL},
    {"two reorderings of entities conflict", ONE TWO THREE, TWO ONE THREE, ONE THREE TWO, "changed",
     NULL, ONE THREE TWO},
};

static void assert_text(const scn_scene *scene, const char *entities) {
    scn_buf text = {0};
    scn_scene_write(scene, &text);
    assert_string_equal(text.ptr + strlen("Scene: Test\nEntities:\n"), entities);
    scn_buf_free(&text);
}

// Applies the changes and checks the text; then undoes them, and rolls both back.
static void assert_undoable(scn_scene *scene, const char *changes, const char *result) {
    scn_scene *before = scn_scene_copy(scene);
    scn_outcome there = applied(scene, changes, NULL);
    assert_conflicts(&there, "");
    assert_text(scene, result);
    scn_diff inverse = {0};
    scn_diff_invert(&inverse, &there.effects);
    scn_outcome back = applied_diff(scene, &inverse, NULL);
    assert_same_bytes(scene, before);
    scn_outcome_roll_back(&back, scene);
    assert_text(scene, result);
    scn_outcome_roll_back(&there, scene);
    assert_same_bytes(scene, before);
    scn_outcome_free(&there);
    scn_outcome_free(&back);
    scn_diff_free(&inverse);
    scn_scene_free(before);
}

#define GATE "      - Name: Gate  # locked at night\n        Wait: 1\n"
#define TOWER "      # the long climb\n      - Name: Tower\n        Wait: 2\n"
#define WELL "      - Name: Well\n        Wait: 3\n"
#define POND "      - Name: Pond\n        Wait: 4\n"
#define GUARD(items) "  - Entity: 1\n    Way:\n" items

static void items_move_with_their_comments_and_undo_puts_them_back(void **state) {
    (void)state;
    scn_scene *scene = scene_of(GUARD(GATE WELL TOWER));
    assert_undoable(scene, "- {Order: 1, Path: Way, To: [Well, Gate]}\n", GUARD(WELL GATE TOWER));
    assert_undoable(scene, "- {Order: 1, Path: Way, From: [Well, Tower], To: [Tower, Well]}\n",
                    GUARD(GATE TOWER WELL));
    assert_undoable(scene,
                    "- {Add: 1, Path: Way.Pond, To: {Name: Pond, Wait: 4}, Among: [Pond, Gate]}\n",
                    GUARD(POND GATE WELL TOWER));
    assert_undoable(scene, "- {Remove: 1, Path: Way.Well}\n", GUARD(GATE TOWER));
    scn_scene_free(scene);
}

static void undo_puts_an_entity_back_where_order_matters(void **state) {
    (void)state;
    scn_scene *scene = scene_under(declared, "Scene: Test\nEntities:\n" ONE TWO THREE);
    assert_undoable(scene, "- Delete: 1\n", TWO THREE);
    assert_undoable(scene, "- {Order: scene, Path: Entities, To: [3, 1, 2]}\n", THREE ONE TWO);
    assert_undoable(scene, "- {Create: 4, To: {Entity: 4, X: 1}, Among: [4, 1]}\n",
                    FOUR ONE TWO THREE);
    scn_scene_free(scene);
}

static void apply_never_invents_a_key(void **state) {
    (void)state;
    static const char *const changes[] = {
        "{Add: 1, Path: Empty.Speed, To: {Type: Float, Data: 5}}",
        "{Set: 1, Path: Empty.Speed, To: 5}", "{Set: 1, Path: Handles.0, To: 9}",
        "{Set: 1, Path: Tiles.2, To: 9}", "{Set: 1, Path: Way.z, To: {Wait: 2}}"};
    scn_scene *scene = scene_of(THING(1, "Empty: []\n    Handles: [{Handle: 5}]\n"
                                         "    Tiles: [1, 2, 3, 4, 5]\n    Way: [" A "]"));
    for (size_t i = 0; i < SCN_COUNT(changes); i++) {
        scn_buf text = {0};
        scn_diff diff;
        scn_outcome outcome;
        scn_error error;
        scn_buf_format(&text, "Changes:\n- %s\n", changes[i]);
        assert_true(scn_diff_read(&diff, scn_buf_str(&text), "d.yaml", NULL));
        assert_false(scn_apply(scene, &diff, &(scn_apply_options){.take = true}, &outcome, &error));
        assert_non_null(strstr(error.message, "d.yaml:2: "));
        assert_non_null(strstr(error.message, "is a list, and has no item"));
        scn_diff_free(&diff);
        scn_buf_free(&text);
    }
    scn_scene_free(scene);
}

int main(void) {
    const struct CMUnitTest others[] = {
        cmocka_unit_test(items_move_with_their_comments_and_undo_puts_them_back),
        cmocka_unit_test(undo_puts_an_entity_back_where_order_matters),
        cmocka_unit_test(apply_never_invents_a_key),
    };
    return run_merge_table(NULL, lists, SCN_COUNT(lists)) +
           run_merge_table(declared, under_a_schema, SCN_COUNT(under_a_schema)) +
           cmocka_run_group_tests(others, NULL, NULL);
}
