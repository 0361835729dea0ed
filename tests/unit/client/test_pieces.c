#include "client/working/pieces.h"

#include <setjmp.h>

#include <cmocka.h>

enum {
    ENTITIES = 500
};

typedef struct layout {
    size_t stride;  // between the ids of neighbours, modulo their count; ENTITIES - 1 reverses
    size_t changed; // every entity whose id is a multiple of it; 0 for none
    const char *ending;
} layout;

static scn_scene *level_of(layout how, const scn_scene *like) {
    scn_buf text = {0};
    scn_buf_add_text(&text, "Scene: Level\nEntities:");
    for (size_t i = 0; i < ENTITIES; i++) {
        size_t id = 1 + i * how.stride % ENTITIES;
        unsigned long long seed =
            (id + (how.changed && id % how.changed == 0)) * 6364136223846793005U;
        scn_buf_format(&text, "\n  - Entity: %zu\n    Noise:\n      Seeds: [%llu, %llu, %llu]", id,
                       seed, seed * seed, seed * seed * seed);
    }
    scn_buf_add_text(&text, how.ending);
    scn_scene *scene =
        scn_scene_read(scn_buf_str(&text), &(scn_read_options){.file = "", .like = like}, NULL);
    assert_non_null(scene);
    scn_buf_free(&text);
    return scene;
}

// Returns the delta's size in hundredths of the text's. It is applied to a base that is read anew.
static size_t round_trip(layout before, layout after) {
    scn_scene *scenes[] = {level_of(before, NULL), level_of(before, NULL), NULL};
    scenes[2] = level_of(after, scenes[0]);
    scn_pieces *bases[] = {scn_pieces_of(scenes[0]), scn_pieces_of(scenes[1])};
    scn_buf delta = {0};
    scn_buf text = {0};
    scn_buf again = {0};
    scn_pieces_make_delta(bases[0], scenes[2], &delta);
    scn_scene_write(scenes[2], &text);
    for (size_t i = 0; i < SCN_COUNT(scenes); i++) {
        scn_scene_free(scenes[i]);
    }
    assert_true(scn_pieces_apply_delta(bases[1], scn_buf_str(&delta), &again));
    assert_true(scn_str_equal(scn_buf_str(&again), scn_buf_str(&text)));
    assert_false(scn_pieces_apply_delta(bases[1], (scn_str){delta.ptr, delta.len - 1}, &again));
    size_t share = 100 * delta.len / text.len;
    scn_pieces_free(bases[0]);
    scn_pieces_free(bases[1]);
    scn_buf_free(&delta);
    scn_buf_free(&text);
    scn_buf_free(&again);
    return share;
}

static void a_small_change_is_small_in_any_order_and_with_any_ending(void **state) {
    (void)state;
    static const char *const endings[] = {"", "\n", "\nGravity: 9\n"};
    static const size_t strides[] = {1, ENTITIES - 1, 7};
    for (size_t i = 0; i < 27; i++) {
        layout before = {1, 0, endings[i % 3]};
        layout after = {strides[i / 9], 200, endings[i / 3 % 3]};
        assert_in_range(round_trip(before, after), 0, 5);
    }
}

static void every_entity_may_have_changed(void **state) {
    (void)state;
    assert_in_range(round_trip((layout){1, 0, ""}, (layout){7, 1, "\n"}), 20, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_change_is_small_in_any_order_and_with_any_ending),
        cmocka_unit_test(every_entity_may_have_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
