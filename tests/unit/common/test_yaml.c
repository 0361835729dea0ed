// Parsing and writing YAML. tests/fuzz/fuzz_yaml.c holds the properties.
#include "common/yaml/parse.h"
#include "common/yaml/write.h"
#include "tests/unit/common/scene_text.h"

static void values_are_decoded(void **state) {
    static const struct {
        const char *yaml;
        const char *text;
        bool by_shortcut;
    } cases[] = {
        {"K: C:\\a\\b.png  # where\r\n", "C:\\a\\b.png", true},
        {"K: a#b:c", "a#b:c", true},
        {"K: 'it''s'\n", "it's", true},
        {"K: \"\\x07\\n\\\"\"\n", "\a\n\"", true},
        {"K: !!binary \"AA==\"\n", "AA==", true},
        {"K: \xB5\xC6\x7F\xC2\x85\xE2\x80\xA8\n", "\xB5\xC6\x7F\xC2\x85\xE2\x80\xA8", true},
        {"K: \"\xB5\xC6 \\u00e9\n  \xEF\xBF\xBF\"\n", "\xB5\xC6 \xC3\xA9 \xEF\xBF\xBF", false},
        {"K: a\rb\n", "a\rb", false},
        {"\xEF\xBB\xBFK: |\n  one\n  two\n", "one\ntwo\n", false},
        {"---\nJ: &j x\nK: *j\n---\n", "x", false},
        {"K: first\nK: second\n", "first", true},
    };
    scn_arena *arena = *state;
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        scn_str yaml = scn_str_of(cases[i].yaml);
        const scn_node *root = scn_yaml_parse(arena, yaml, "f", NULL);
        assert_string_equal(scn_str_copy(arena, scn_node_text(scn_node_child(root, "K"))).ptr,
                            cases[i].text);
        assert_int_equal(scn_parse_plain(arena, yaml, 0) != NULL, cases[i].by_shortcut);
    }
}

static void offsets_count_bytes(void **state) {
    scn_str yaml = SCN_STR("\xEF\xBB\xBF\xE7\x81\xAF: \xFF\r\nK: [1,\r\n  2]\r\n");
    const scn_node *list = scn_node_child(scn_yaml_parse(*state, yaml, "f", NULL), "K");
    assert_int_equal(list->entry, 11);
    assert_int_equal(list->start, 14);
    assert_int_equal(list->end, yaml.len - 2);
    assert_int_equal(scn_line_at(yaml, list->items[1].start), 3);
}

static void strings_are_quoted_only_where_they_must_be(void **state) {
    static const char *const cases[][3] = {
        {"Red Square", "Red Square", "Red Square"},
        {"007", "007", "007"},
        {"a, b", "a, b", "\"a, b\""},
        {"", "\"\"", "\"\""},
        {"null", "\"null\"", "\"null\""},
        {"a: b", "\"a: b\"", "\"a: b\""},
        {"*x", "\"*x\"", "\"*x\""},
        {"caf\xE9\n", "\"caf\xE9\\n\"", "\"caf\xE9\\n\""},
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        scn_node node = scn_node_string(scn_str_of(cases[i][0]));
        scn_buf out = {0};
        scn_write_document(&out, &node, &(scn_style){0});
        scn_write_inline(&out, &node);
        assert_string_equal(out.ptr,
                            scn_str_format(*state, "%s\n%s", cases[i][1], cases[i][2]).ptr);
        scn_buf_free(&out);
    }
}

static void a_key_too_long_for_yaml_is_still_written(void **state) {
    scn_str key = scn_str_format(*state, "%02000d", 1);
    scn_node value = scn_node_plain(SCN_STR("1"));
    scn_buf out = {0};
    scn_write_entry(&out, key, &value, 0, &(scn_style){0});
    assert_non_null(scn_node_get(scn_yaml_parse(*state, scn_buf_str(&out), "f", NULL), key));
    scn_buf_free(&out);
}

static void a_million_brackets_are_refused(void **state) {
    scn_buf text = {0};
    scn_error error = {0};
    scn_buf_add_repeated(&text, '[', 1000000);
    assert_null(scn_yaml_parse(*state, scn_buf_str(&text), "f", &error));
    assert_int_equal(error.status, SCN_LIMIT);
    assert_contains(scn_str_of(error.message), "nesting limit of 64");
    scn_buf_free(&text);
}

static void aliases_that_multiply_are_refused(void **state) {
    scn_buf text = {0};
    scn_error error = {0};
    scn_buf_add_text(&text, "a0: &a0 [x, x]\n");
    for (int i = 0; i < 50; i++) {
        scn_buf_format(&text, "a%d: &a%d [*a%d, *a%d]\n", i + 1, i + 1, i, i);
    }
    assert_null(scn_yaml_parse(*state, scn_buf_str(&text), "f", &error));
    assert_int_equal(error.status, SCN_LIMIT);
    assert_contains(scn_str_of(error.message), "10 times");
    scn_buf_free(&text);
}

static void aliases_may_expand_to_ten_times_the_text(void **state) {
    for (int uses = 10; uses <= 11; uses++) {
        scn_buf text = {0};
        scn_buf_format(&text, "- &a %0100000d\n", 1);
        for (int i = 0; i < uses; i++) {
            scn_buf_add_text(&text, "- *a\n");
        }
        assert_int_equal(scn_yaml_parse(*state, scn_buf_str(&text), "f", NULL) != NULL, uses == 10);
        scn_buf_free(&text);
    }
}

int main(void) {
    scn_arena arena = {0};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(values_are_decoded, &arena),
        cmocka_unit_test_prestate(offsets_count_bytes, &arena),
        cmocka_unit_test_prestate(strings_are_quoted_only_where_they_must_be, &arena),
        cmocka_unit_test_prestate(a_key_too_long_for_yaml_is_still_written, &arena),
        cmocka_unit_test_prestate(a_million_brackets_are_refused, &arena),
        cmocka_unit_test_prestate(aliases_that_multiply_are_refused, &arena),
        cmocka_unit_test_prestate(aliases_may_expand_to_ten_times_the_text, &arena),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scn_arena_free(&arena);
    return failed;
}
