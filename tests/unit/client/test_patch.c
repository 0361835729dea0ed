#include "client/working/patch.h"

#include <setjmp.h>

#include <cmocka.h>

static uint32_t draw(uint32_t *seed, uint32_t below) {
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 8) % below;
}

static void add_lines(scn_buf *text, uint32_t *seed, size_t count) {
    for (size_t i = 0; i < count; i++) {
        scn_buf_format(text, "      Translation: [%u, 0, 0]\n", draw(seed, 100000));
    }
}

static void scattered_edits_make_a_small_patch_that_gives_the_text_back(void **state) {
    (void)state;
    for (uint32_t round = 0; round < 20; round++) {
        uint32_t seed = round;
        scn_buf parts[4] = {{0}};
        scn_buf *base = &parts[0];
        scn_buf *text = &parts[1];
        for (int edit = 0; edit < 5; edit++) {
            add_lines(base, &seed, draw(&seed, 30));
            add_lines(text, &seed, draw(&seed, 30));
            size_t start = base->len;
            add_lines(base, &seed, 1000);
            scn_buf_add(text, scn_str_slice(scn_buf_str(base), start, base->len));
        }
        add_lines(text, &seed, round % 2);
        assert_true(scn_patch_make(scn_buf_str(base), scn_buf_str(text), &parts[2]));
        assert_true(parts[2].len < 10000);
        assert_true(scn_patch_apply(scn_buf_str(base), scn_buf_str(&parts[2]), &parts[3]));
        assert_string_equal(parts[3].ptr, text->ptr);
        for (size_t i = 0; i < SCN_COUNT(parts); i++) {
            scn_buf_free(&parts[i]);
        }
    }
}

static void unrelated_texts_and_damaged_patches_are_refused(void **state) {
    (void)state;
    scn_buf out = {0};
    assert_false(scn_patch_make(SCN_STR("one text"), SCN_STR("and another"), &out));
    assert_false(scn_patch_apply(SCN_STR("base"), SCN_STR("2 3 0 "), &out));
    assert_false(scn_patch_apply(SCN_STR("base"), SCN_STR("0 4 9 short"), &out));
    assert_false(scn_patch_apply(SCN_STR("base"), SCN_STR("0 4"), &out));
    scn_buf_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scattered_edits_make_a_small_patch_that_gives_the_text_back),
        cmocka_unit_test(unrelated_texts_and_damaged_patches_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
