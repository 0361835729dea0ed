// Messages, chunks and the records in headers. The input is messages with a form feed between them.
#include "protocol/conflict.h"
#include "protocol/cursor.h"
#include "protocol/receiver.h"
#include "protocol/requests.h"
#include "tests/fuzz/fuzz.h"

enum {
    BODY_LIMIT = 1 << 16
};

static void require_rewritable(const scn_message *message) {
    scn_buf bytes = {0};
    scn_message again = {0};
    scn_message_write(message, &bytes);
    fuzz_note(scn_buf_str(&bytes));
    REQUIRE(scn_message_parse(scn_buf_str(&bytes), &again, NULL));
    REQUIRE(json_equal(again.header, message->header));
    REQUIRE_SAME(scn_buf_str(&again.body), scn_buf_str(&message->body));
    fuzz_note((scn_str){0});
    scn_message_free(&again);
    scn_buf_free(&bytes);
}

static void read_records(const scn_message *message) {
    scn_error error = {0};
    if (!scn_message_check(message, &error)) {
        REQUIRE(!strpbrk(error.message, "\x1B\r"));
    }
    scn_request_kind_named(scn_message_type(message));
    scn_cursor cursor;
    if (scn_cursor_get(message->header, &cursor, NULL)) {
        REQUIRE(strlen(cursor.hash) <= SCN_HASH_DIGITS);
    }
    scn_conflict_record record;
    if (scn_conflict_from_json(message->header, &record, NULL)) {
        json_decref(scn_conflict_to_json(&record));
    }
}

void fuzz(scn_str input) {
    scn_receiver receiver = {.body_limit = BODY_LIMIT};
    bool open = true;
    for (size_t start = 0, end = 0; open && start < input.len; start = ++end) {
        while (end < input.len && input.ptr[end] != '\f') {
            end++;
        }
        scn_message message = {0};
        open = scn_receiver_read(&receiver, scn_str_slice(input, start, end), &message, NULL);
        if (open && message.header) {
            REQUIRE(message.body.len <= BODY_LIMIT);
            require_rewritable(&message);
            read_records(&message);
        }
        scn_message_free(&message);
    }
    scn_receiver_free(&receiver);
}
