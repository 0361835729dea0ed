#include "tests/unit/protocol/pair.h"

#include "protocol/websocket.h"

// The payloads of the whole messages, each after its opcode's digit; or the error.
static void assert_read(scn_str frames, bool masked, const char *expected) {
    char *input = scn_str_dup(frames);
    scn_ws_reader reader = {.masked = masked, .limit = 8};
    scn_buf found = {0};
    scn_error error = {0};
    scn_ws_message message = {0};
    for (size_t at = 0; scn_ws_read(&reader, input + at, frames.len - at, &message, &error) &&
                        message.consumed > 0;
         at += message.consumed) {
        if (message.opcode != SCN_WS_NOTHING) {
            scn_buf_format(&found, "%d%.*s;", message.opcode, SCN_FMT(message.payload));
        }
    }
    scn_buf_add_text(&found, error.message);
    if (error.status == SCN_OK) {
        assert_string_equal(found.ptr, expected);
    } else {
        assert_true(expected[0] == '!' && strstr(found.ptr, expected + 1));
    }
    scn_ws_reader_free(&reader);
    scn_buf_free(&found);
    free(input);
}

static void the_standards_examples_are_read(void **state) {
    (void)state;
    assert_read(SCN_STR("\x81\x05Hello"), false, "1Hello;");
    assert_read(SCN_STR("\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58"), true, "1Hello;");
    assert_read(SCN_STR("\x01\x03Hel\x80\x02lo"), false, "1Hello;");
}

static void the_standards_key_is_accepted(void **state) {
    (void)state;
    scn_http_field fields[] = {{SCN_STR("Sec-WebSocket-Key"), SCN_STR("dGhlIHNhbXBsZSBub25jZQ==")},
                               {SCN_STR("sec-websocket-version"), SCN_STR("13")}};
    scn_http_head request = {"GET", .fields = fields, .field_count = 2, .websocket = true};
    scn_buf out = {0};
    assert_true(scn_ws_write_acceptance(&request, &out));
    assert_mentions(out.ptr, "Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n");
    fields[1].value = SCN_STR("8");
    assert_false(scn_ws_write_acceptance(&request, &out));
    scn_buf_free(&out);
}

static void a_ping_may_come_between_fragments(void **state) {
    (void)state;
    assert_read(SCN_STR("\x02\x01x\x89\x01p\x00\x00\x80\x01y\x82\x01z"), false, "9p;2xy;2z;");
    assert_read(SCN_STR("\x01\x01\xc3\x80\x01\xa9"), false, "1\xc3\xa9;");
}

static void part_of_a_frame_waits_for_the_rest(void **state) {
    (void)state;
    scn_str frame = SCN_STR("\x82\xfe\x00\x02maskxy");
    for (size_t size = 0; size < frame.len; size++) {
        assert_read(scn_str_slice(frame, 0, size), true, "");
    }
}

static void malformed_frames_are_refused(void **state) {
    (void)state;
    assert_read(SCN_STR("\xc2\x00"), false, "!reserved");
    assert_read(SCN_STR("\x83\x00"), false, "!reserved");
    assert_read(SCN_STR("\x8b\x00"), false, "!reserved");
    assert_read(SCN_STR("\x82\x00"), true, "!not masked");
    assert_read(SCN_STR("\x82\x80"), false, "!is masked");
    assert_read(SCN_STR("\x09\x00"), false, "!malformed");
    assert_read(SCN_STR("\x89\x7e\x00\x7e"), false, "!malformed");
    assert_read(SCN_STR("\x88\x01x"), false, "!malformed");
    assert_read(SCN_STR("\x80\x00"), false, "!continues no message");
    assert_read(SCN_STR("\x02\x00\x82\x00"), false, "!inside another");
    assert_read(SCN_STR("\x81\x01\xff"), false, "!not UTF-8");
}

static void the_limit_is_applied_before_the_payload_comes(void **state) {
    (void)state;
    assert_read(SCN_STR("\x02\x04wxyz\x80\x04wxyz"), false, "2wxyzwxyz;");
    assert_read(SCN_STR("\x02\x04wxyz\x80\x05"), false, "!limit");
    assert_read(SCN_STR("\x82\x09"), false, "!limit");
    assert_read(SCN_STR("\x02\x01x\x80\x7f\xff\xff\xff\xff\xff\xff\xff\xff"), false, "!limit");
}

static void masking_follows_the_definition_at_every_length(void **state) {
    (void)state;
    for (size_t size = 0; size < 40; size++) {
        scn_buf payload = noise(size);
        scn_buf frame = {0};
        scn_str part = scn_buf_str(&payload);
        scn_ws_write(SCN_WS_BINARY, &part, 1, true, &frame);
        assert_int_equal(frame.len, 6 + size);
        for (size_t i = 0; i < size; i++) {
            assert_true((frame.ptr[6 + i] ^ frame.ptr[2 + i % 4]) == payload.ptr[i]);
        }
        scn_buf_free(&payload);
        scn_buf_free(&frame);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_standards_examples_are_read),
        cmocka_unit_test(the_standards_key_is_accepted),
        cmocka_unit_test(a_ping_may_come_between_fragments),
        cmocka_unit_test(part_of_a_frame_waits_for_the_rest),
        cmocka_unit_test(malformed_frames_are_refused),
        cmocka_unit_test(the_limit_is_applied_before_the_payload_comes),
        cmocka_unit_test(masking_follows_the_definition_at_every_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
