#include "tests/unit/protocol/pair.h"

#define DIGITS "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define CAPITALS "0123456789ABCDEF0123456789ABCDEF0123456789ABCDEF0123456789ABCDEF"

static void invites_are_read_as_people_paste_them(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"scenesync://example.test:1/#token=t&fingerprint=" DIGITS, NULL},
        {"scenesync://[fe80::1]:65535/a/b/#token=t", NULL},
        {"scenesync+plain://127.0.0.1:80/#token=A-b_9", NULL},
        {"scenesync://h#token=t", "scenesync://h:7420/#token=t"},
        {"\xEF\xBB\xBF scenesync://h:1/a#token=t\r\n", "scenesync://h:1/a/#token=t"},
        {"\"scenesync://h:1/#token=t\"", "scenesync://h:1/#token=t"},
        {"scenesync://h:1/#fingerprint=" CAPITALS "&later=1&token=t",
         "scenesync://h:1/#token=t&fingerprint=" DIGITS},
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        scn_invite invite;
        assert_true(scn_invite_parse(scn_str_of(cases[i][0]), &invite, NULL));
        scn_buf written = {0};
        scn_invite_write(&invite, &written);
        assert_string_equal(written.ptr, cases[i][1] ? cases[i][1] : cases[i][0]);
        scn_buf_free(&written);
    }
}

static void a_bad_invite_is_explained_without_its_token(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "begin"},
        {"https://h/#token=secret", "begin"},
        {"scenesync:///#token=secret", "host"},
        {"scenesync://secret@h/#token=secret", "host"},
        {"scenesync://[::1/#token=secret", "host"},
        {"scenesync://h:65536/#token=secret", "port"},
        {"scenesync://h:0/#token=secret", "port"},
        {"scenesync://h:1/a\r\nX: secret#token=secret", "path"},
        {"scenesync://h:1/?token=secret", "path"},
        {"scenesync://h:1/", "token"},
        {"scenesync://h:1/#token=secret secret", "token"},
        {"scenesync://h:1/#token=secret&fingerprint=", "fingerprint"},
        {"scenesync://h:1/#token=secret&fingerprint=" DIGITS "0", "fingerprint"},
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        scn_invite invite;
        scn_error error;
        assert_false(scn_invite_parse(scn_str_of(cases[i][0]), &invite, &error));
        assert_int_equal(error.status, SCN_BAD_INPUT);
        assert_mentions(error.message, cases[i][1]);
        assert_null(strstr(error.message, "secret"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invites_are_read_as_people_paste_them),
        cmocka_unit_test(a_bad_invite_is_explained_without_its_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
