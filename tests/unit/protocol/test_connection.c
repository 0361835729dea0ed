#include "tests/unit/protocol/pair.h"

#include "protocol/websocket.h"

#define MIB ((size_t)1 << 20)

static void send_body(const pair_end *from, scn_str body) {
    scn_message message = scn_message_new("note");
    scn_buf_add(&message.body, body);
    scn_connection_send(from->connection, &message);
}

static void assert_last_body(const pair_end *end, scn_str body) {
    assert_true(end->messages.count > 0);
    const scn_message *message = &end->messages.items[end->messages.count - 1];
    assert_true(scn_message_is(message, "note"));
    assert_false(scn_has(message->header, "chunks"));
    assert_true(scn_str_equal(scn_buf_str(&message->body), body));
}

static pair open_admitted(bool zstd) {
    pair ends = open_pair(NULL, NULL);
    scn_connection_admit(ends.server.connection, zstd);
    pump(&ends);
    return ends;
}

static void messages_cross_tls_however_the_bytes_are_cut(void **state) {
    static const size_t pieces[] = {1, 7, 0};
    for (size_t i = 0; i < SCN_COUNT(pieces); i++) {
        pair ends = open_pair(*state, scn_tls_identity_fingerprint(*state));
        ends.piece = pieces[i];
        send_body(&ends.client, SCN_STR("sent before\0the handshake\n\xff"));
        pump(&ends);
        send_body(&ends.server, SCN_STR("answer"));
        pump(&ends);
        assert_true(scn_connection_is_tls(ends.server.connection));
        assert_last_body(&ends.server, SCN_STR("sent before\0the handshake\n\xff"));
        assert_last_body(&ends.client, SCN_STR("answer"));
        close_pair(&ends);
    }
}

static void an_untrusted_server_is_sent_nothing(void **state) {
    scn_tls_identity *other = new_identity();
    const char *fingerprints[] = {scn_tls_identity_fingerprint(other), NULL};
    for (size_t i = 0; i < SCN_COUNT(fingerprints); i++) {
        pair ends = open_pair(*state, fingerprints[i]);
        send_body(&ends.client, SCN_STR("secret"));
        pump(&ends);
        assert_int_equal(ends.client.error.status, SCN_DENIED);
        assert_mentions(ends.client.error.message, i == 0 ? "not the invite's" : "not trusted");
        assert_true(scn_connection_finished(ends.client.connection));
        assert_int_equal(ends.server.messages.count, 0);
        close_pair(&ends);
    }
    scn_tls_identity_free(other);
}

static void a_connection_outlives_its_identity(void **state) {
    (void)state;
    scn_tls_identity *identity = new_identity();
    pair ends = open_pair(identity, scn_tls_identity_fingerprint(identity));
    scn_tls_identity_free(identity);
    send_body(&ends.client, SCN_STR("still here"));
    pump(&ends);
    assert_last_body(&ends.server, SCN_STR("still here"));
    close_pair(&ends);
}

static void a_key_must_belong_to_its_certificate(void **state) {
    (void)state;
    scn_buf pem[4] = {0};
    assert_true(scn_tls_self_sign(NULL, 0, &pem[0], &pem[1], NULL));
    assert_true(scn_tls_self_sign("::1", 0, &pem[2], &pem[3], NULL));
    scn_error error;
    assert_null(scn_tls_identity_new(scn_buf_str(&pem[0]), scn_buf_str(&pem[3]), &error));
    assert_mentions(error.message, "does not belong");
    assert_null(scn_tls_identity_new(SCN_STR("nonsense"), scn_buf_str(&pem[1]), &error));
    assert_mentions(error.message, "the certificate");
    scn_buf_add_bytes(&pem[0], pem[2].ptr, pem[2].len / 2);
    assert_null(scn_tls_identity_new(scn_buf_str(&pem[0]), scn_buf_str(&pem[1]), &error));
    for (size_t i = 0; i < SCN_COUNT(pem); i++) {
        scn_buf_free(&pem[i]);
    }
}

static void bodies_of_every_size_arrive_whole(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 109, 110, 65519, 65520, MIB, MIB + 1, 2 * MIB};
    for (int zstd = 0; zstd < 2; zstd++) {
        pair ends = open_admitted(zstd);
        for (size_t i = 0; i < SCN_COUNT(sizes); i++) {
            scn_buf body = noise(sizes[i]);
            send_body(&ends.client, scn_buf_str(&body));
            send_body(&ends.server, scn_buf_str(&body));
            pump(&ends);
            assert_last_body(&ends.server, scn_buf_str(&body));
            assert_last_body(&ends.client, scn_buf_str(&body));
            scn_buf_free(&body);
        }
        close_pair(&ends);
    }
}

static void only_a_peer_that_asked_gets_zstd(void **state) {
    (void)state;
    scn_buf body = {0};
    scn_buf_add_repeated(&body, 'a', 2 * MIB + 5);
    for (int zstd = 0; zstd < 2; zstd++) {
        pair ends = open_admitted(zstd);
        send_body(&ends.server, scn_buf_str(&body));
        pump(&ends);
        assert_last_body(&ends.client, scn_buf_str(&body));
        assert_int_equal(ends.client.bytes_received < 4096, zstd);
        close_pair(&ends);
    }
    scn_buf_free(&body);
}

static void a_stranger_may_send_just_the_greeting_limit(void **state) {
    (void)state;
    const size_t framing = 8 + strlen("{\"type\":\"note\"}\n");
    for (size_t over = 0; over < 2; over++) {
        pair ends = open_pair(NULL, NULL);
        scn_buf body = noise(SCN_MAX_GREETING_BYTES - framing + over);
        send_body(&ends.client, scn_buf_str(&body));
        pump(&ends);
        assert_int_equal(ends.server.messages.count, !over);
        assert_int_equal(ends.server.error.status, over ? SCN_LIMIT : SCN_OK);
        scn_buf_free(&body);
        close_pair(&ends);
    }
}

static void closing_sends_the_queue_and_then_the_reason(void **state) {
    pair ends = open_pair(*state, scn_tls_identity_fingerprint(*state));
    pump(&ends);
    for (int i = 0; i < 1000; i++) {
        send_body(&ends.server, SCN_STR("queued"));
    }
    scn_connection_close(ends.server.connection, &(scn_error){SCN_UNREACHABLE, "too slow"});
    send_body(&ends.server, SCN_STR("too late"));
    pump(&ends);
    assert_int_equal(ends.client.messages.count, 1001);
    scn_error told;
    assert_false(scn_message_check(&ends.client.messages.items[1000], &told));
    assert_string_equal(told.message, "too slow");
    assert_true(ends.client.closed && scn_connection_finished(ends.server.connection));
    close_pair(&ends);
}

static void a_flood_of_pings_gets_one_pong(void **state) {
    (void)state;
    pair ends = open_admitted(false);
    scn_buf bytes = {0};
    for (int i = 0; i < 1000; i++) {
        scn_ws_write(SCN_WS_PING, i < 999 ? &SCN_STR("old") : &SCN_STR("new"), 1, true, &bytes);
    }
    deliver(&ends.server, scn_buf_str(&bytes));
    bytes.len = 0;
    scn_connection_output(ends.server.connection, &bytes, SIZE_MAX);
    assert_text(scn_buf_str(&bytes), "\x8a\x03new");
    scn_buf_free(&bytes);
    close_pair(&ends);
}

static void pipelined_http_requests_wait_for_their_answers(void **state) {
    scn_connection *server = scn_connection_server(*state);
    scn_connection_receive(server, SCN_STR("GET /a?b=c HTTP/1.1\r\nEmpty:\r\nhOsT: h \r\n\r\n"
                                           "HEAD /d HTTP/1.0\r\n\r\n"));
    scn_connection_event event;
    assert_true(scn_connection_next(server, &event));
    assert_false(scn_connection_is_tls(server));
    assert_text(event.request->path, "/a");
    assert_text(event.request->query, "b=c");
    assert_text(scn_http_get(event.request, "Host"), "h");
    assert_false(scn_connection_next(server, &event));
    scn_http_response response = {200, .body = SCN_STR("text")};
    scn_connection_respond(server, &response);
    assert_true(scn_connection_next(server, &event));
    assert_null(scn_http_get(event.request, "Host").ptr);
    scn_connection_respond(server, &response);
    scn_buf out = {0};
    scn_connection_output(server, &out, SIZE_MAX);
    assert_string_equal(out.ptr,
                        "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ntext"
                        "HTTP/1.1 200 OK\r\nContent-Length: 4\r\nConnection: close\r\n\r\n");
    assert_true(scn_connection_finished(server));
    scn_buf_free(&out);
    scn_connection_free(server);
}

static void a_client_says_why_no_websocket_opened(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 99\r\n\r\n", "502"},
        {"HTTP/1.1 403 Forbidden\r\n\r\n", "403"},
        {"HTTP/1.1 101 x\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n", "no WebSocket"},
        {"SSH-2.0-other\r\n", "not HTTP"},
    };
    for (size_t i = 0; i < SCN_COUNT(cases); i++) {
        pair ends = open_pair(NULL, NULL);
        deliver(&ends.client, scn_str_of(cases[i][0]));
        assert_mentions(ends.client.error.message, cases[i][1]);
        close_pair(&ends);
    }
}

static int set_up(void **state) {
    *state = new_identity();
    return 0;
}

static int tear_down(void **state) {
    scn_tls_identity_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_cross_tls_however_the_bytes_are_cut),
        cmocka_unit_test(an_untrusted_server_is_sent_nothing),
        cmocka_unit_test(a_connection_outlives_its_identity),
        cmocka_unit_test(a_key_must_belong_to_its_certificate),
        cmocka_unit_test(bodies_of_every_size_arrive_whole),
        cmocka_unit_test(only_a_peer_that_asked_gets_zstd),
        cmocka_unit_test(a_stranger_may_send_just_the_greeting_limit),
        cmocka_unit_test(closing_sends_the_queue_and_then_the_reason),
        cmocka_unit_test(a_flood_of_pings_gets_one_pong),
        cmocka_unit_test(pipelined_http_requests_wait_for_their_answers),
        cmocka_unit_test(a_client_says_why_no_websocket_opened),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
