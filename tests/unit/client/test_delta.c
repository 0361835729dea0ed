#include "client/working/delta.h"

#include <setjmp.h>

#include <cmocka.h>

// Lines that compress poorly by themselves, in either order.
static scn_buf level_of(size_t lines, bool reversed, size_t changed) {
    scn_buf text = {0};
    for (size_t i = 0; i < lines; i++) {
        size_t line = reversed ? lines - 1 - i : i;
        uint64_t number = line + (line == changed) * lines;
        for (int part = 0; part < 16; part++) {
            number = number * 6364136223846793005U + 1442695040888963407U;
            scn_buf_add_u64(&text, number);
        }
        scn_buf_add_char(&text, '\n');
    }
    return text;
}

static size_t round_trip(scn_str base, scn_str text) {
    scn_buf delta = {0};
    scn_buf again = {0};
    scn_delta_make(base, text, &delta);
    assert_true(scn_delta_apply(base, scn_buf_str(&delta), &again));
    assert_true(scn_str_equal(scn_buf_str(&again), text));
    size_t size = delta.len;
    scn_buf_free(&delta);
    scn_buf_free(&again);
    return size;
}

static void a_small_change_to_a_large_text_is_small_in_any_order(void **state) {
    (void)state;
    scn_buf base = level_of(10000, false, SIZE_MAX);
    scn_buf edited = level_of(10000, false, 5000);
    scn_buf reversed = level_of(10000, true, 5000);
    assert_in_range(round_trip(scn_buf_str(&base), scn_buf_str(&edited)), 1, 2000);
    assert_in_range(round_trip(scn_buf_str(&base), scn_buf_str(&reversed)), 1, base.len / 8);
    scn_buf_free(&base);
    scn_buf_free(&edited);
    scn_buf_free(&reversed);
}

static void either_text_may_be_empty(void **state) {
    (void)state;
    round_trip((scn_str){0}, SCN_STR("text"));
    round_trip(SCN_STR("base"), (scn_str){0});
}

static void a_cut_delta_or_another_base_is_refused(void **state) {
    (void)state;
    scn_buf base = level_of(100, false, SIZE_MAX);
    scn_buf other = level_of(100, false, 7);
    scn_buf edited = level_of(100, false, 50);
    scn_buf delta = {0};
    scn_buf text = {0};
    scn_delta_make(scn_buf_str(&base), scn_buf_str(&edited), &delta);
    assert_false(scn_delta_apply(scn_buf_str(&other), scn_buf_str(&delta), &text));
    for (size_t length = 0; length < delta.len; length++) {
        assert_false(scn_delta_apply(scn_buf_str(&base), (scn_str){delta.ptr, length}, &text));
    }
    assert_int_equal(text.len, 0);
    scn_buf_free(&base);
    scn_buf_free(&other);
    scn_buf_free(&edited);
    scn_buf_free(&delta);
    scn_buf_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_change_to_a_large_text_is_small_in_any_order),
        cmocka_unit_test(either_text_may_be_empty),
        cmocka_unit_test(a_cut_delta_or_another_base_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
