#include "tests/unit/protocol/pair.h"

#include "protocol/chunks.h"
#include "protocol/conflict.h"
#include "protocol/cursor.h"
#include "protocol/receiver.h"
#include "protocol/requests.h"

#include <zstd.h>

static scn_status parse_status(scn_str bytes) {
    scn_message message;
    scn_error error = {0};
    scn_message_parse(bytes, &message, &error);
    assert_null(strstr(error.message, "secret"));
    scn_message_free(&message);
    return error.status;
}

static void users_bytes_become_valid_json_by_either_route(void **state) {
    (void)state;
    scn_str text = SCN_STR("a\0\"\\\n\x1b\xe9 \xe5\x85\xb3");
    scn_buf line = {0};
    scn_buf_add_text(&line, "{\"type\":\"x\",\"name\":");
    scn_buf_add_json_string(&line, text);
    scn_buf_add_text(&line, "}");
    scn_message message;
    assert_true(scn_message_parse(scn_buf_str(&line), &message, NULL));
    scn_set_str(message.header, "same", text);
    scn_str expected = SCN_STR("a\0\"\\\n\x1b\xc3\xa9 \xe5\x85\xb3");
    assert_true(scn_str_equal(scn_get_str(message.header, "name"), expected));
    assert_true(scn_str_equal(scn_get_str(message.header, "same"), expected));
    assert_null(scn_get_text(message.header, "name"));
    scn_message_free(&message);
    scn_buf_free(&line);
}

static void bad_headers_are_refused_without_being_quoted(void **state) {
    (void)state;
    static const char *const headers[] = {
        "",
        "\nbody",
        "[]",
        "{}",
        "{\"type\":1}",
        "{\"token\":secret}",
        "{\"type\":\"x\"} secret",
        "{\"type\":\"x\",\n\"id\":1}",
        "{\"type\":\"x\",\"entity\":17719385851905286962}",
    };
    for (size_t i = 0; i < SCN_COUNT(headers); i++) {
        assert_int_equal(parse_status(scn_str_of(headers[i])), SCN_BAD_INPUT);
    }
}

static void nesting_is_limited_outside_strings(void **state) {
    (void)state;
    for (size_t over = 0; over < 2; over++) {
        scn_buf line = {0};
        scn_buf_add_text(&line, "{\"type\":\"\\\"[[[[\",\"x\":");
        scn_buf_add_repeated(&line, '[', SCN_MAX_HEADER_NESTING - 1 + over);
        scn_buf_add_repeated(&line, ']', SCN_MAX_HEADER_NESTING - 1 + over);
        scn_buf_add_char(&line, '}');
        assert_int_equal(parse_status(scn_buf_str(&line)), over ? SCN_LIMIT : SCN_OK);
        scn_buf_free(&line);
    }
}

static void a_header_of_tiny_values_is_refused(void **state) {
    (void)state;
    scn_buf line = {0};
    scn_buf_add_text(&line, "{\"type\":\"x\",\"x\":[");
    for (size_t i = 0; i < 2 * SCN_MAX_HEADER_VALUES; i++) {
        scn_buf_add(&line, SCN_STR("{},"));
    }
    scn_buf_add_text(&line, "{}]}");
    assert_int_equal(parse_status(scn_buf_str(&line)), SCN_LIMIT);
    scn_buf_free(&line);
}

static void a_peers_error_cannot_drive_a_terminal_or_pass_for_success(void **state) {
    (void)state;
    scn_message message = scn_message_error(1, &(scn_error){SCN_OK, "\x1b[2J"});
    scn_error error;
    assert_false(scn_message_check(&message, &error));
    assert_int_equal(error.status, SCN_BAD_INPUT);
    assert_null(strchr(error.message, '\x1b'));
    scn_message_free(&message);
}

static void cursors_are_checked(void **state) {
    (void)state;
    scn_cursor cursor = {7, "0123456789abcdef0123456789abcdef"};
    scn_cursor read;
    json_t *object = scn_cursor_json(&cursor);
    assert_true(scn_cursor_get(object, &read, NULL) && scn_cursor_equal(&read, &cursor));
    scn_set_int(object, "revision", 0);
    assert_false(scn_cursor_get(object, &read, NULL));
    scn_cursor_set(object, &(scn_cursor){7, "0123456789abcdef0123456789abcdeg"});
    assert_false(scn_cursor_get(object, &read, NULL));
    assert_false(scn_cursor_get(NULL, &read, NULL));
    json_decref(object);
}

static void conflicts_survive_json(void **state) {
    (void)state;
    scn_conflict_record record = {
        .conflict = {SCN_CONFLICT_LOCKED, SCN_STR("1"), .incoming = SCN_STR("[3, 3, 1]")},
        .id = 4,
        .author = SCN_STR("ben")};
    json_t *object = scn_conflict_to_json(&record);
    assert_true(json_is_null(json_object_get(object, "base")));
    scn_conflict_record read;
    assert_true(scn_conflict_from_json(object, &read, NULL));
    assert_int_equal(read.conflict.kind, SCN_CONFLICT_LOCKED);
    assert_int_equal(read.id, 4);
    assert_text(read.conflict.incoming, "[3, 3, 1]");
    assert_text(read.author, "ben");
    json_decref(object);
}

static void requests_have_a_least_role(void **state) {
    (void)state;
    assert_int_equal(scn_request_kind_named("export")->role, SCN_ROLE_VIEWER);
    assert_int_equal(scn_request_kind_named("submit")->role, SCN_ROLE_EDITOR);
    assert_int_equal(scn_request_kind_named("backup")->role, SCN_ROLE_ADMIN);
    assert_null(scn_request_kind_named("chunk"));
}

static scn_buf compress_zeros(size_t size, bool state_size) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, state_size);
    char *zeros = scn_alloc(size);
    scn_buf frame = {0};
    scn_buf_reserve(&frame, 4096);
    scn_buf_set_len(&frame, ZSTD_compress2(context, frame.ptr, 4096, zeros, size));
    free(zeros);
    ZSTD_freeCCtx(context);
    return frame;
}

static void a_chunk_expands_to_its_limit_and_no_further(void **state) {
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        bool over = trial & 1;
        scn_buf frame = compress_zeros(SCN_MAX_CHUNK_BYTES + over, trial & 2);
        scn_buf body = {0};
        scn_error error = {0};
        scn_chunk_read(scn_buf_str(&frame), true, SIZE_MAX, &body, &error);
        assert_int_equal(error.status, over ? SCN_LIMIT : SCN_OK);
        assert_int_equal(body.len, over ? 0 : SCN_MAX_CHUNK_BYTES);
        frame.len--;
        assert_false(scn_chunk_read(scn_buf_str(&frame), true, SIZE_MAX, &body, &error));
        assert_int_equal(error.status, SCN_BAD_INPUT);
        scn_buf_free(&frame);
        scn_buf_free(&body);
    }
}

static void chunks_are_joined_around_other_messages_up_to_the_limit(void **state) {
    (void)state;
    scn_receiver receiver = {.body_limit = 4};
    scn_message message;
    scn_str chunk = SCN_STR("{\"type\":\"chunk\"}\nab");
    assert_true(scn_receiver_read(&receiver, chunk, &message, NULL) && !message.header);
    assert_true(scn_receiver_read(&receiver, SCN_STR("{\"type\":\"other\"}\nz"), &message, NULL));
    assert_text(scn_buf_str(&message.body), "z");
    scn_message_free(&message);
    assert_true(scn_receiver_read(&receiver, chunk, &message, NULL));
    assert_false(
        scn_receiver_read(&receiver, SCN_STR("{\"type\":\"x\",\"chunks\":1}"), &message, NULL));
    assert_true(
        scn_receiver_read(&receiver, SCN_STR("{\"type\":\"x\",\"chunks\":2}"), &message, NULL));
    assert_text(scn_buf_str(&message.body), "abab");
    scn_message_free(&message);
    for (int i = 1; i <= 3; i++) {
        assert_int_equal(scn_receiver_read(&receiver, chunk, &message, NULL), i < 3);
    }
    scn_receiver_free(&receiver);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(users_bytes_become_valid_json_by_either_route),
        cmocka_unit_test(bad_headers_are_refused_without_being_quoted),
        cmocka_unit_test(nesting_is_limited_outside_strings),
        cmocka_unit_test(a_header_of_tiny_values_is_refused),
        cmocka_unit_test(a_peers_error_cannot_drive_a_terminal_or_pass_for_success),
        cmocka_unit_test(cursors_are_checked),
        cmocka_unit_test(conflicts_survive_json),
        cmocka_unit_test(requests_have_a_least_role),
        cmocka_unit_test(a_chunk_expands_to_its_limit_and_no_further),
        cmocka_unit_test(chunks_are_joined_around_other_messages_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
