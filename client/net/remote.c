#include "client/net/remote.h"

#include <uv.h>

struct scn_remote {
    uv_loop_t loop;
    uv_timer_t timer;
    scn_channel *channel;
    scn_message hello;
    scn_error loss;
    SCN_VECTOR(scn_message) events;
    size_t next_event;
};

typedef struct call {
    scn_message *reply;
    scn_error error;
    bool done;
} call;

static void on_ready(void *user, scn_message *hello) {
    scn_remote *remote = user;
    remote->hello = scn_message_take(hello);
}

static void on_message(void *user, scn_message *message) {
    scn_remote *remote = user;
    SCN_PUSH(remote->events, scn_message_take(message));
}

static void on_lost(void *user, const scn_error *error) {
    scn_remote *remote = user;
    remote->loss = *error;
}

static bool pass_on(const scn_error *outcome, scn_error *error) {
    return outcome->status == SCN_OK || scn_fail(error, outcome->status, "%s", outcome->message);
}

scn_remote *scn_remote_connect(const scn_invite *invite, int timeout_ms, scn_error *error) {
    scn_remote *remote = scn_alloc(sizeof *remote);
    int status = uv_loop_init(&remote->loop);
    if (status != 0) {
        free(remote);
        scn_fail(error, SCN_UNREACHABLE, "cannot use the network: %s", uv_strerror(status));
        return NULL;
    }
    uv_timer_init(&remote->loop, &remote->timer);
    scn_channel_options options = {remote,
                                   on_ready,
                                   on_message,
                                   on_lost,
                                   .connect_timeout_ms = timeout_ms,
                                   .silence_timeout_ms = timeout_ms};
    remote->channel = scn_channel_open(&remote->loop, invite, &options);
    while (!remote->hello.header && remote->loss.status == SCN_OK) {
        uv_run(&remote->loop, UV_RUN_ONCE);
    }
    if (!pass_on(&remote->loss, error)) {
        scn_remote_close(remote);
        return NULL;
    }
    return remote;
}

void scn_remote_close(scn_remote *remote) {
    if (!remote) {
        return;
    }
    scn_channel_close(remote->channel);
    uv_close((uv_handle_t *)&remote->timer, NULL);
    uv_run(&remote->loop, UV_RUN_DEFAULT);
    uv_loop_close(&remote->loop);
    for (size_t i = remote->next_event; i < remote->events.count; i++) {
        scn_message_free(&remote->events.items[i]);
    }
    free(remote->events.items);
    scn_message_free(&remote->hello);
    free(remote);
}

const json_t *scn_remote_hello(const scn_remote *remote) {
    return remote->hello.header;
}

void scn_remote_watch_traffic(scn_remote *remote, scn_channel_traffic *on_traffic, void *user) {
    scn_channel_watch_traffic(remote->channel, on_traffic, user);
}

static void on_reply(void *user, scn_message *reply, const scn_error *error) {
    call *waiting = user;
    waiting->done = true;
    if (reply) {
        *waiting->reply = scn_message_take(reply);
    }
    if (error) {
        waiting->error = *error;
    }
}

bool scn_remote_call(scn_remote *remote, scn_message *request, scn_message *reply,
                     scn_error *error) {
    scn_message sent = scn_message_take(request);
    *reply = (scn_message){0};
    if (!pass_on(&remote->loss, error)) {
        scn_message_free(&sent);
        return false;
    }
    call waiting = {.reply = reply};
    scn_channel_request(remote->channel, &sent, on_reply, &waiting);
    while (!waiting.done) {
        uv_run(&remote->loop, UV_RUN_ONCE);
    }
    return pass_on(&waiting.error, error);
}

#define CALLS_AT_A_TIME 16

bool scn_remote_call_each(scn_remote *remote, size_t count, scn_remote_make *make,
                          scn_remote_take *take, void *user, scn_error *error) {
    scn_message replies[CALLS_AT_A_TIME];
    call calls[CALLS_AT_A_TIME];
    bool ok = true;
    size_t sent = 0;
    for (size_t next = 0; next < sent || (ok && next < count); next++) {
        for (; ok && sent < count && sent < next + CALLS_AT_A_TIME; sent++) {
            size_t slot = sent % CALLS_AT_A_TIME;
            replies[slot] = (scn_message){0};
            calls[slot] = (call){&replies[slot], remote->loss, remote->loss.status != SCN_OK};
            if (!calls[slot].done) {
                scn_message request = make(user, sent);
                scn_channel_request(remote->channel, &request, on_reply, &calls[slot]);
            }
        }
        call *oldest = &calls[next % CALLS_AT_A_TIME];
        while (!oldest->done) {
            uv_run(&remote->loop, UV_RUN_ONCE);
        }
        ok = ok && pass_on(&oldest->error, error) && take(user, next, oldest->reply, error);
        scn_message_free(oldest->reply);
    }
    return ok;
}

static void on_timeout(uv_timer_t *timer) {
    uv_stop(timer->loop); // or the turn in which it fires would go on to block
}

bool scn_remote_next(scn_remote *remote, int timeout_ms, scn_message *event, scn_error *error) {
    *event = (scn_message){0};
    uv_update_time(&remote->loop);
    uv_timer_start(&remote->timer, on_timeout, timeout_ms > 0 ? (uint64_t)timeout_ms : 0, 0);
    while (remote->events.count == 0 && remote->loss.status == SCN_OK &&
           uv_is_active((uv_handle_t *)&remote->timer)) {
        uv_run(&remote->loop, UV_RUN_ONCE);
    }
    uv_timer_stop(&remote->timer);
    if (remote->events.count == 0) {
        return pass_on(&remote->loss, error);
    }
    *event = remote->events.items[remote->next_event++];
    if (remote->next_event == remote->events.count) {
        remote->next_event = remote->events.count = 0;
    }
    return true;
}
