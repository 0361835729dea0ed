// Whatever a peer sends on a new connection, to either end: HTTP, then the upgrade and what
// follows. The server must see the same events however the bytes are cut.
#include "protocol/connection.h"
#include "tests/fuzz/fuzz.h"

static void answer(scn_connection *connection, const scn_http_head *request, scn_buf *events) {
    scn_buf_format(events, "[%s %s?%s %zu]", request->method, request->path.ptr, request->query.ptr,
                   request->field_count);
    for (size_t i = 0; i < request->field_count; i++) {
        REQUIRE(!strpbrk(request->fields[i].value.ptr, "\r\n"));
    }
    if (request->websocket) {
        scn_connection_upgrade(connection);
    } else {
        scn_connection_respond(connection,
                               &(scn_http_response){.status = 200, .body = SCN_STR("ok")});
    }
}

static void transcribe(scn_connection *connection, scn_str input, size_t step, scn_buf *events) {
    scn_buf output = {0};
    bool closed = false;
    for (size_t at = 0; at < input.len; at += step) {
        scn_connection_receive(
            connection, scn_str_slice(input, at, at + step < input.len ? at + step : input.len));
        for (scn_connection_event event; scn_connection_next(connection, &event);) {
            REQUIRE(!closed);
            closed = event.kind == SCN_CONNECTION_CLOSED;
            if (event.kind == SCN_CONNECTION_HTTP) {
                answer(connection, event.request, events);
            }
            if (event.kind == SCN_CONNECTION_MESSAGE) {
                scn_message_write(&event.message, events);
                scn_connection_send(connection, &event.message);
            }
        }
        scn_connection_output(connection, &output, SIZE_MAX);
    }
    REQUIRE(!closed || scn_connection_finished(connection));
    scn_buf_free(&output);
    scn_connection_free(connection);
}

void fuzz(scn_str input) {
    dice d = dice_from(input);
    scn_buf whole = {0};
    scn_buf cut = {0};
    transcribe(scn_connection_server(NULL), input, input.len, &whole);
    transcribe(scn_connection_server(NULL), input, 1 + roll(&d, 32), &cut);
    REQUIRE_SAME(scn_buf_str(&whole), scn_buf_str(&cut));
    scn_invite invite = {.host = "localhost", .token = "token", .port = 1, .plain = true};
    transcribe(scn_connection_client(&invite), input, 1 + roll(&d, 64), &cut);
    scn_buf_free(&whole);
    scn_buf_free(&cut);
}
