// Seeded random edits of scenes in each spelling of the hierarchy. SEEDS sets how many are tried.
#include "common/base/number.h"
#include "common/scene/children.h"
#include "common/scene/links.h"
#include "tests/unit/common/merging.h"

#include <stdio.h>

#define BODY "    Transform:\n      At: [0, 0, 0]\n      Turn: 0\n"
#define START "  - Entity: 9000000000000000001\n    Name: First\n" BODY

static const char *const dialects[] = {
    START "    Parent: 0\n    Children:\n      []\n",
    START
    "    Relationship:\n      Parent: 0\n      ChildrenCount: 0\n      Children:\n        {}\n",
    START "    Family:\n      ParentID: 69420\n      ChildID: 0\n      NextSiblingID: 0\n"
          "      PreviousSiblingID: 0\n",
    START "    Params:\n      Parent: -1\n",
};

static uint64_t random_state;

static size_t below(size_t bound) {
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (size_t)(random_state >> 33) % bound;
}

static scn_str any_id(const scn_scene *scene, scn_arena *arena) {
    size_t cursor = 0;
    const scn_entity *entity = NULL;
    for (size_t skip = below(scn_scene_count(scene)) + 1; skip; skip--) {
        entity = scn_scene_next(scene, &cursor);
    }
    return scn_str_copy(arena, scn_entity_id(entity));
}

static void set(scn_diff *diff, scn_scene *scene, scn_str id, const char *path, scn_str yaml,
                scn_arena *arena) {
    scn_path parsed;
    assert_true(scn_path_parse(arena, scn_str_of(path), &parsed, NULL));
    assert_true(scn_edit_set(diff, scene, id, parsed, scn_yaml_parse(arena, yaml, "", NULL), NULL));
}

static void draw_edit(scn_diff *diff, scn_scene *scene, scn_arena *arena) {
    scn_str id = any_id(scene, arena);
    scn_str other = any_id(scene, arena);
    scn_str fresh = scn_str_format(arena, "8%09zu%09zu", below(1000000000), below(1000000000));
    scn_create_request request = {.id = fresh, .parent = below(3) ? other : (scn_str){0}};
    scn_str fields = SCN_STR("Fields");
    switch (below(9)) {
    case 0:
    case 1:
        assert_true(scn_edit_create(diff, scene, &request, &id, NULL));
        break;
    case 2:
        if (!scn_str_is(id, "9000000000000000001")) {
            assert_true(scn_edit_delete(diff, scene, id, NULL));
        }
        break;
    case 3:
    case 4:
        // The first entity stays a root, so that no delete empties the scene.
        if (!scn_str_is(id, "9000000000000000001")) {
            set(diff, scene, id,
                scn_path_text(arena, scn_schema_likely_hierarchy(scn_scene_schema(scene))->parent)
                    .ptr,
                other, arena);
        }
        break;
    case 5:
        set(diff, scene, id, "Fields",
            scn_str_format(arena, "- {Name: Aim%zu, Type: Entity, Data: %s}", below(2), other.ptr),
            arena);
        break;
    case 6:
        scn_edit_unset(diff, scene, id, (scn_path){&fields, 1}, NULL);
        break;
    case 7:
        set(diff, scene, id, "Rope", other, arena);
        break;
    default:
        set(diff, scene, id, "Transform.At.1", scn_str_format(arena, "%zu.5", below(9)), arena);
    }
}

static void assert_sound(scn_scene *scene) {
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        scn_link_list links = {0};
        scn_links_of(scene, scn_entity_id(entity), scn_entity_parse(entity, &arena), &arena,
                     &links);
        for (size_t i = 0; i < links.count; i++) {
            assert_non_null(scn_scene_find(scene, links.items[i].target));
        }
        free(links.items);
        assert_true(scn_children_agree(scene, scn_entity_id(entity)));
        size_t depth = 0;
        for (const scn_entity *at = entity; at; depth++) {
            assert_true(depth <= scn_scene_count(scene));
            at = scn_scene_find(scene, scn_parent_of(scene, scn_entity_parse(at, &arena), &arena));
        }
    }
    scn_arena_free(&arena);
}

static scn_scene *edited(const scn_scene *original, size_t edits) {
    scn_scene *scene = scn_scene_copy(original);
    for (size_t i = 0; i < edits; i++) {
        scn_arena arena = {0};
        scn_diff diff = {0};
        draw_edit(&diff, scene, &arena);
        scn_outcome outcome = applied_diff(scene, &diff, NULL);
        scn_outcome_free(&outcome);
        scn_diff_free(&diff);
        scn_arena_free(&arena);
    }
    assert_sound(scene);
    return scene;
}

static void shuffle(scn_diff *diff) {
    for (size_t i = diff->changes.count; i > 1; i--) {
        size_t j = below(i);
        scn_change swapped = diff->changes.items[j];
        diff->changes.items[j] = diff->changes.items[i - 1];
        diff->changes.items[i - 1] = swapped;
    }
}

static void a_diff_leads_there_and_its_inverse_back(scn_scene *a, scn_scene *b) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, a, b, SCN_DIFF_EDITS);
    shuffle(&diff);
    scn_scene *scene = scn_scene_copy(a);
    scn_outcome there = applied_diff(scene, &diff, NULL);
    assert_conflicts(&there, "");
    assert_same_meaning(scene, b);

    scn_diff inverse = {0};
    scn_diff_invert(&inverse, &there.effects);
    scn_outcome back = applied_diff(scene, &inverse, NULL);
    assert_conflicts(&back, "");
    assert_same_meaning(scene, a);

    scn_outcome_roll_back(&back, scene);
    scn_outcome_roll_back(&there, scene);
    assert_same_bytes(scene, a);
    assert_sound(scene);
    scn_outcome_free(&there);
    scn_outcome_free(&back);
    scn_diff_free(&diff);
    scn_diff_free(&inverse);
    scn_scene_free(scene);
}

static bool is_held(const scn_outcome *outcome, scn_str id) {
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        if (scn_str_contains(outcome->conflicts.items[i].diff, id)) {
            return true;
        }
    }
    return false;
}

// A list that they removed stays only for the items that we added to it.
static void assert_items_gone(const scn_schema *schema, const scn_node *now,
                              const scn_node *removed) {
    scn_arena arena = {0};
    scn_field_pairs pairs = {0};
    scn_field list = {.schema = schema, .node = now, .depth = 2};
    assert_true(scn_field_pair_up(list, removed, &arena, &pairs));
    for (size_t i = 0; i < pairs.count; i++) {
        assert_false(pairs.items[i].before.node && pairs.items[i].after.node);
    }
    free(pairs.items);
    scn_arena_free(&arena);
}

// Every change of theirs that does not follow from the parents is in the result or in a conflict.
static void assert_nothing_lost(const scn_scene *base, scn_scene *theirs, const scn_scene *result,
                                const scn_outcome *outcome) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, base, theirs, SCN_DIFF_BARE);
    const scn_schema *schema = scn_scene_schema(base);
    for (size_t i = 0; i < diff.changes.count; i++) {
        const scn_change *change = &diff.changes.items[i];
        if (is_held(outcome, change->entity) ||
            scn_relation_of(schema, change->path, change->to) > SCN_RELATION_PARENT) {
            continue;
        }
        const scn_node *now = scn_edit_get(result, change->entity, change->path, &diff.arena, NULL);
        if (now && change->kind == SCN_REMOVE && change->from->kind == SCN_LIST) {
            assert_items_gone(schema, now, change->from);
        } else {
            assert_int_equal(!now, !change->to);
        }
        if (change->kind == SCN_SET) {
            assert_int_equal(scn_field_compare((scn_field){.schema = schema}, now, change->to),
                             SCN_SAME);
        }
    }
    scn_diff_free(&diff);
}

static void a_merge_is_sound_and_loses_nothing(scn_scene *base, scn_scene *theirs) {
    scn_scene *ours = edited(base, 5);
    scn_outcome outcome = merged(base, ours, theirs);
    assert_sound(ours);
    assert_nothing_lost(base, theirs, ours, &outcome);
    for (size_t i = 0; i < outcome.conflicts.count; i++) {
        scn_diff diff;
        assert_true(scn_diff_read(&diff, outcome.conflicts.items[i].diff, NULL, NULL));
        scn_outcome taken = applied_diff(ours, &diff, &(scn_apply_options){.take = true});
        assert_sound(ours);
        scn_outcome_free(&taken);
        scn_diff_free(&diff);
    }
    scn_outcome_free(&outcome);
    scn_scene_free(ours);
}

static uint64_t seed;

static void random_edits_keep_every_promise(void **state) {
    (void)state;
    uint64_t seeds = 120;
    if (getenv("SEEDS")) {
        assert_true(scn_parse_u64(scn_str_of(getenv("SEEDS")), &seeds));
    }
    for (seed = 1; seed <= seeds; seed++) {
        random_state = seed;
        scn_scene *start = scene_of(dialects[seed % SCN_COUNT(dialects)]);
        scn_scene *a = edited(start, 20);
        scn_scene *b = edited(a, 7);
        a_diff_leads_there_and_its_inverse_back(a, b);
        a_merge_is_sound_and_loses_nothing(a, b);
        scn_scene_free(start);
        scn_scene_free(a);
        scn_scene_free(b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_edits_keep_every_promise)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    if (failed) {
        (void)fprintf(stderr, "failed at seed %llu\n", (unsigned long long)seed);
    }
    return failed;
}
