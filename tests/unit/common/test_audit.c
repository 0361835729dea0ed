// Apply's check on itself can fail. This program plants bugs: it defines some of the engine's
// phases, so that the linker takes these, which drop their changes, in place of the real ones.
#include "common/merge/engine/merge.h"
#include "common/merge/value/widen.h"
#include "tests/unit/common/merge_table.h"

void scn_merge_creates(scn_merge *m) {
    (void)m;
}

void scn_merge_orders(scn_merge *m) {
    (void)m;
}

void scn_merge_deletes(scn_merge *m) {
    (void)m;
}

void scn_merge_adoptions(scn_merge *m) {
    (void)m;
}

const scn_node *scn_merge_settle_claims(scn_merge *m, const scn_change *change) {
    return scn_writer_read(&m->writer, change->entity, change->path).node;
}

const scn_node *scn_merge_inside(scn_merge *m, scn_field field, const scn_change *change,
                                 bool *clashed) {
    (void)m;
    (void)change;
    *clashed = false;
    return field.node;
}

void scn_merge_hold_clashes(scn_merge *m, scn_field field, const scn_change *change,
                            const scn_node *merged) {
    (void)m;
    (void)field;
    (void)change;
    (void)merged;
}

bool scn_merge_widen(scn_merge *m, scn_field field, const scn_change *patch, scn_change *whole) {
    *whole = *patch;
    whole->kind = SCN_SET;
    return scn_patch_widen(patch->patch, field.node, SCN_LOCATE_SURELY, &m->scratch, &whole->from,
                           &whole->to);
}

static const char *const dropped[] = {
    "{Create: 9, To: {Entity: 9}}",
    "{Delete: 3}",
    "{Set: 3, Path: Camera.Primary, From: false, To: true, Holders: []}",
    "{Set: 3, Path: Camera, To: {Primary: true, Zoom: 1}, Holders: []}",
    "{Order: 3, Path: Way, From: [a, b], To: [b, a]}",
    "{Set: 3, Path: Tiles, From: [0, 0, 0, 0, 0], To: [0, 0, 0, 0, 2]}",
    "{Set: 3, Path: Tiles, From: [0, 0, 0, 0, 0], To: [0, 0, 0, 0, 1]}",
    "{Patch: 3, Path: Tiles, Length: 5, Parts: [{At: 0, From: [0, 0], To: [0, 1]}]}",
    "{Set: 3, Path: Text, From: \"a\\nb\\nc\", To: \"a\\nb\\nc\\nd\"}",
    "{Set: 3, Path: Text, From: \"a\\nb\\nc\", To: \"a\\nb\"}",
    "{Set: 1, Path: Children, From: [2, 4], To: [2, 4, 3]}",
    "{Set: 1, Path: Children, From: [2, 4], To: [2]}",
    "{Set: 1, Path: Children, From: [2, 4], To: [4, 2]}",
};

static const char entities[] = "  - {Entity: 1, Children: [2, 4]}\n"
                               "  - {Entity: 2, Children: []}\n"
                               "  - {Entity: 4, Children: []}\n"
                               "  - Entity: 3\n"
                               "    Children: []\n"
                               "    Camera: {Primary: false, Zoom: 1}\n"
                               "    Way: [{Name: a, X: 1}, {Name: b, X: 1}]\n"
                               "    Tiles: [1, 0, 0, 0, 0]\n"
                               "    Text: \"x\\nb\\nc\"\n";

static void a_dropped_change_becomes_a_conflict(void **state) {
    const char *change = *state;
    scn_scene *scene = scene_of(entities);
    scn_buf text = {0};
    scn_diff diff;
    scn_outcome outcome;
    scn_buf_format(&text, "Changes:\n- {Set: 2, Path: X, To: 1}\n- %s\n", change);
    assert_true(scn_diff_read(&diff, scn_buf_str(&text), NULL, NULL));
    assert_true(scn_apply(scene, &diff, NULL, &outcome, NULL));
    assert_conflicts(&outcome, "unaccounted");
    assert_field(scene, "2", "X", "1");
    scn_outcome_free(&outcome);
    scn_diff_free(&diff);
    scn_buf_free(&text);
    scn_scene_free(scene);
}

int main(void) {
    struct CMUnitTest tests[SCN_COUNT(dropped)];
    for (size_t i = 0; i < SCN_COUNT(dropped); i++) {
        tests[i] = (struct CMUnitTest){dropped[i], a_dropped_change_becomes_a_conflict, NULL, NULL,
                                       (void *)dropped[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
