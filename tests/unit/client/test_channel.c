#include "client/net/channel.h"
#include "client/net/remote.h"
#include "client/platform/system.h"
#include "protocol/connection.h"

#include <setjmp.h>
#include <signal.h>
#include <unistd.h>
#include <uv.h>

#include <cmocka.h>

// Serves one connection on a thread. A request's type says how it is to behave.
typedef struct mock {
    int listener;
    scn_invite invite;
    uv_thread_t thread;
    bool deaf;
} mock;

static mock bind_mock(void) {
    mock server = {socket(AF_INET, SOCK_STREAM, 0), .invite = {"127.0.0.1", .plain = true}};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    assert_int_equal(bind(server.listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(server.listener, (struct sockaddr *)&address, &size), 0);
    server.invite.port = ntohs(address.sin_port);
    return server;
}

static void answer(mock *server, scn_connection *connection, scn_message *request) {
    scn_message reply = scn_message_ok(scn_message_id(request));
    scn_set_int(reply.header, "protocol", SCN_PROTOCOL_VERSION);
    scn_connection_admit(connection, false);
    if (scn_message_is(request, "notify")) {
        scn_message event = scn_message_new("event");
        scn_connection_send(connection, &event);
    } else if (scn_message_is(request, "leave")) {
        scn_connection_close(connection, &(scn_error){SCN_DENIED, "revoked"});
    } else if (scn_message_is(request, "refuse")) {
        scn_message_free(&reply);
        reply = scn_message_error(scn_message_id(request), &(scn_error){SCN_EXISTS, "taken"});
    }
    server->deaf = scn_message_is(request, "fall_silent");
    scn_connection_send(connection, &reply);
    scn_message_free(request);
}

static void serve(void *argument) {
    mock *server = argument;
    int peer = accept(server->listener, NULL, NULL);
    scn_connection *connection = scn_connection_server(NULL);
    char bytes[4096];
    ssize_t count;
    while (!scn_connection_finished(connection) && (count = read(peer, bytes, sizeof bytes)) > 0) {
        scn_connection_receive(connection, (scn_str){bytes, (size_t)count});
        scn_connection_event event;
        while (!server->deaf && scn_connection_next(connection, &event)) {
            if (event.kind == SCN_CONNECTION_HTTP) {
                scn_connection_upgrade(connection);
            } else if (event.kind == SCN_CONNECTION_MESSAGE) {
                answer(server, connection, &event.message);
            }
        }
        scn_buf out = {0};
        scn_connection_output(connection, &out, SIZE_MAX);
        send(peer, out.ptr, out.len, MSG_NOSIGNAL);
        scn_buf_free(&out);
    }
    scn_connection_free(connection);
    close(peer);
}

static void start_mock(mock *server) {
    *server = bind_mock();
    assert_int_equal(listen(server->listener, 1), 0);
    assert_int_equal(uv_thread_create(&server->thread, serve, server), 0);
}

static void join_mock(mock *server) {
    uv_thread_join(&server->thread);
    close(server->listener);
}

static scn_error ask(scn_remote *remote, const char *type) {
    scn_message request = scn_message_new(type);
    scn_message reply;
    scn_error error = {0};
    scn_remote_call(remote, &request, &reply, &error);
    scn_message_free(&reply);
    return error;
}

static void replies_events_and_the_reason_for_closing_are_told_apart(void **state) {
    (void)state;
    mock server;
    start_mock(&server);
    memcpy(server.invite.host, "localhost", sizeof "localhost");
    scn_remote *remote = scn_remote_connect(&server.invite, 60000, NULL);
    assert_non_null(remote);
    assert_int_equal(ask(remote, "notify").status, SCN_OK);
    assert_int_equal(ask(remote, "refuse").status, SCN_EXISTS);
    scn_message event;
    assert_true(scn_remote_next(remote, 0, &event, NULL) && scn_message_is(&event, "event"));
    scn_message_free(&event);
    assert_true(scn_remote_next(remote, 1, &event, NULL) && !event.header);
    scn_error error = ask(remote, "leave");
    assert_int_equal(error.status, SCN_DENIED);
    assert_non_null(strstr(error.message, "revoked"));
    assert_int_equal(ask(remote, "notify").status, SCN_DENIED);
    scn_remote_close(remote);
    join_mock(&server);
}

static void a_closed_or_mute_port_is_unreachable(void **state) {
    (void)state;
    mock server = bind_mock();
    scn_error error;
    assert_null(scn_remote_connect(&server.invite, 60000, &error));
    assert_int_equal(error.status, SCN_UNREACHABLE);
    assert_non_null(strstr(error.message, "refused"));
    assert_int_equal(listen(server.listener, 1), 0);
    assert_null(scn_remote_connect(&server.invite, 30, &error));
    assert_int_equal(error.status, SCN_UNREACHABLE);
    assert_non_null(strstr(error.message, "in time"));
    close(server.listener);
}

static void keep_error(void *user, const scn_error *error) {
    *(scn_error *)user = *error;
}

static void send_type(scn_channel *channel, const char *type, size_t body_size) {
    scn_message message = scn_message_new(type);
    scn_buf_add_repeated(&message.body, 'x', body_size);
    scn_channel_request(channel, &message, NULL, NULL);
}

static void run_to_the_end(uv_loop_t *loop, scn_channel *channel) {
    uv_run(loop, UV_RUN_DEFAULT);
    scn_channel_close(channel);
    uv_run(loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(loop), 0);
}

static void a_server_that_falls_silent_is_noticed(void **state) {
    (void)state;
    mock server;
    start_mock(&server);
    uv_loop_t loop;
    uv_loop_init(&loop);
    scn_error error = {0};
    scn_channel_options options = {&error, .on_lost = keep_error, 60000, 60};
    scn_channel *channel = scn_channel_open(&loop, &server.invite, &options);
    send_type(channel, "fall_silent", 0);
    run_to_the_end(&loop, channel);
    assert_non_null(strstr(error.message, "lost the server"));
    assert_non_null(strstr(error.message, "in time"));
    join_mock(&server);
}

static void writing_to_a_server_that_has_gone_raises_no_signal(void **state) {
    (void)state;
    signal(SIGPIPE, SIG_DFL);
    mock server;
    start_mock(&server);
    uv_loop_t loop;
    uv_loop_init(&loop);
    scn_error error = {0};
    scn_channel_options options = {&error, .on_lost = keep_error, 60000};
    scn_channel *channel = scn_channel_open(&loop, &server.invite, &options);
    send_type(channel, "leave", 0);
    for (int i = 0; i < 16; i++) {
        send_type(channel, "more", SCN_MAX_CHUNK_BYTES);
    }
    run_to_the_end(&loop, channel);
    assert_int_not_equal(error.status, SCN_OK);
    assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    join_mock(&server);
}

static void closing_at_any_stage_calls_nothing_and_frees_the_loop(void **state) {
    (void)state;
    mock server = bind_mock();
    assert_int_equal(listen(server.listener, 16), 0);
    memcpy(server.invite.host, "localhost", sizeof "localhost");
    for (int turns = 0; turns < 6; turns++) {
        uv_loop_t loop;
        uv_loop_init(&loop);
        scn_error error = {0};
        scn_channel_options options = {&error, .on_lost = keep_error, 60000};
        scn_channel *channel = scn_channel_open(&loop, &server.invite, &options);
        for (int i = 0; i < turns; i++) {
            uv_run(&loop, UV_RUN_NOWAIT);
            scn_sleep_ms(1);
        }
        scn_channel_close(channel);
        run_to_the_end(&loop, NULL);
        assert_int_equal(error.status, SCN_OK);
    }
    close(server.listener);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_events_and_the_reason_for_closing_are_told_apart),
        cmocka_unit_test(a_closed_or_mute_port_is_unreachable),
        cmocka_unit_test(a_server_that_falls_silent_is_noticed),
        cmocka_unit_test(writing_to_a_server_that_has_gone_raises_no_signal),
        cmocka_unit_test(closing_at_any_stage_calls_nothing_and_frees_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
