#include "client/tracked/exchange.h"

#include "client/platform/system.h"
#include "common/base/table.h"
#include "protocol/json.h"

#include <uv.h>

#define MOST_LOADED 8 // files whose scenes stay in memory between turns

typedef struct member {
    scn_exchange *exchange;
    scn_tracked *tracked;
    scn_replica *replica;
    uv_timer_t timer;
    bool in_driver;
    scn_file_hash explained;
} member;

// A request that is on its way.
typedef struct question {
    scn_exchange *exchange;
    member *owner; // NULL once it is removed
    int64_t ticket;
} question;

struct scn_exchange {
    uv_loop_t *loop;
    scn_driver *driver;
    scn_exchange_options options;
    scn_table by_tracked;
    scn_table by_replica;
    SCN_VECTOR(question *) questions;
    member *loaded[MOST_LOADED]; // the latest first
    char *user;
    bool may_edit;
    bool offline;
};

#define KEY(pointer) ((scn_str){(const char *)&(pointer), sizeof(void *)})

static scn_working *working_of(const member *m) {
    return scn_tracked_working(m->tracked);
}

static void on_timer(uv_timer_t *timer);
static void send_requests(member *m);

static void schedule(member *m, int64_t after_ms) {
    uint64_t after = after_ms > 0 ? (uint64_t)after_ms : 0;
    uv_update_time(m->exchange->loop);
    if (!uv_is_active((uv_handle_t *)&m->timer) || uv_timer_get_due_in(&m->timer) > after) {
        uv_timer_start(&m->timer, on_timer, after, 0);
    }
}

static void on_reply(void *user, scn_message *reply, const scn_error *error) {
    (void)error;
    question *q = user;
    scn_exchange *exchange = q->exchange;
    member *m = reply ? q->owner : NULL;
    if (m &&
        scn_working_receive(working_of(m), q->ticket, reply->header, scn_buf_str(&reply->body))) {
        schedule(m, 0);
    } else if (m) {
        send_requests(m); // the reply may have raised further questions
    }
    size_t i = 0;
    while (exchange->questions.items[i] != q) {
        i++;
    }
    exchange->questions.items[i] = exchange->questions.items[--exchange->questions.count];
    free(q);
}

static void send_requests(member *m) {
    scn_channel *channel =
        m->in_driver ? scn_driver_channel(m->exchange->driver, m->replica) : NULL;
    int64_t ticket = 0;
    for (json_t *header; channel && (header = scn_working_next_request(working_of(m), &ticket));) {
        question *q = scn_alloc(sizeof *q);
        *q = (question){m->exchange, m, ticket};
        SCN_PUSH(m->exchange->questions, q);
        scn_channel_request(channel, &(scn_message){.header = header}, on_reply, q);
    }
}

static void take_out_of_loaded(member *m) {
    member **loaded = m->exchange->loaded;
    size_t kept = 0;
    for (size_t i = 0; i < MOST_LOADED; i++) {
        member *other = loaded[i];
        loaded[i] = NULL;
        if (other != m) {
            loaded[kept++] = other;
        }
    }
}

// One that is waiting for something comes by here again.
static void keep_loaded(member *m) {
    member **loaded = m->exchange->loaded;
    take_out_of_loaded(m);
    member *oldest = loaded[MOST_LOADED - 1];
    if (oldest && !scn_working_get_status(working_of(oldest)).asking &&
        scn_working_get_status(working_of(oldest)).state != SCN_WORKING_UNVERIFIED) {
        scn_tracked_unload(oldest->tracked);
    }
    memmove(loaded + 1, loaded, (MOST_LOADED - 1) * sizeof(member *));
    loaded[0] = m;
}

// A hold is explained once the server has said whose work is at stake, and an error that goes away
// while refused work is tried again has not ended.
static bool needs_explaining(member *m, const scn_working_status *status) {
    bool offline = m->exchange->offline;
    if (status->state == SCN_WORKING_BUSY || (status->asking && !offline)) {
        return false;
    }
    const char *text = status->explanation ? status->explanation : status->problem.message;
    if (!status->explanation && !status->problem.status) {
        m->explained = status->settled || offline ? (scn_file_hash){0} : m->explained;
        return false;
    }
    scn_file_hash before = m->explained;
    m->explained = scn_hash_of(scn_str_of(text));
    return !scn_hash_equal(before, m->explained);
}

static void take_turn(member *m) {
    scn_exchange *exchange = m->exchange;
    uv_timer_stop(&m->timer);
    scn_tracked_turn(m->tracked, exchange->offline ? SCN_TURN_SYNC_OFFLINE : SCN_TURN_SYNC,
                     (scn_str){0}, NULL);
    scn_working_status status = scn_working_get_status(working_of(m));
    if (m->in_driver) {
        scn_driver_wake_replica(exchange->driver, m->replica);
    } else if (status.state != SCN_WORKING_PAUSED && !status.failure.status) {
        m->in_driver = true;
        scn_working_connected(working_of(m), exchange->user);
        scn_driver_add(exchange->driver, m->replica);
    }
    send_requests(m);
    if (status.deadline) {
        schedule(m, status.deadline - scn_steady_ms());
    }
    keep_loaded(m);
    exchange->options.on_turn(exchange->options.user, m->tracked, needs_explaining(m, &status));
}

static void on_timer(uv_timer_t *timer) {
    take_turn(timer->data);
}

static void on_progress(void *user, scn_replica *replica) {
    scn_exchange *exchange = user;
    member *m = scn_table_get(&exchange->by_replica, KEY(replica));
    if (m) {
        take_turn(m);
    }
}

static void on_connected(void *user, const scn_message *hello) {
    scn_exchange *exchange = user;
    free(exchange->user);
    exchange->user = scn_strdup(scn_get_text(hello->header, "user"));
    exchange->may_edit = !scn_str_is(scn_get_str(hello->header, "role"), "viewer");
    exchange->offline = false;
    scn_channel *first = scn_driver_channel(exchange->driver, NULL);
    if (first) {
        scn_channel_watch_traffic(first, exchange->options.on_traffic,
                                  exchange->options.traffic_user);
    }
    for (size_t i = 0; i < exchange->by_tracked.count; i++) {
        member *m = exchange->by_tracked.items[i].value;
        scn_working_connected(working_of(m), exchange->user);
        send_requests(m);
    }
    exchange->options.on_connection(exchange->options.user, NULL);
}

// With no server, a file can still get back what a stale save lacked.
static void on_lost(void *user, const scn_error *error) {
    scn_exchange *exchange = user;
    for (size_t i = 0; i < exchange->by_tracked.count && !exchange->offline; i++) {
        schedule(exchange->by_tracked.items[i].value, 0);
    }
    exchange->offline = true;
    exchange->options.on_connection(exchange->options.user, error);
}

static void on_message(void *user, scn_message *message) {
    const scn_exchange *exchange = user;
    if (exchange->options.on_message) {
        exchange->options.on_message(exchange->options.user, message);
    }
}

scn_exchange *scn_exchange_start(uv_loop_t *loop, const scn_invite *invite,
                                 const scn_exchange_options *options) {
    scn_exchange *exchange = scn_alloc(sizeof *exchange);
    exchange->loop = loop;
    exchange->options = *options;
    exchange->driver = scn_driver_start(loop, invite,
                                        &(scn_driver_options){.user = exchange,
                                                              .on_connected = on_connected,
                                                              .on_lost = on_lost,
                                                              .on_progress = on_progress,
                                                              .on_message = on_message,
                                                              .timeout_ms = options->timeout_ms,
                                                              .gather_ms = options->gather_ms});
    return exchange;
}

static void on_closed(uv_handle_t *handle) {
    free(handle->data);
}

void scn_exchange_stop(scn_exchange *exchange) {
    scn_driver_stop(exchange->driver);
    for (size_t i = 0; i < exchange->by_tracked.count; i++) {
        member *m = exchange->by_tracked.items[i].value;
        uv_close((uv_handle_t *)&m->timer, on_closed);
    }
    for (size_t i = 0; i < exchange->questions.count; i++) {
        free(exchange->questions.items[i]);
    }
    free(exchange->questions.items);
    scn_table_free(&exchange->by_tracked);
    scn_table_free(&exchange->by_replica);
    free(exchange->user);
    free(exchange);
}

const char *scn_exchange_user(const scn_exchange *exchange) {
    return exchange->user;
}

bool scn_exchange_may_edit(const scn_exchange *exchange) {
    return exchange->may_edit;
}

scn_driver *scn_exchange_driver(scn_exchange *exchange) {
    return exchange->driver;
}

void scn_exchange_add(scn_exchange *exchange, scn_tracked *tracked) {
    member *m = scn_alloc(sizeof *m);
    m->exchange = exchange;
    m->tracked = tracked;
    m->replica = scn_working_replica(working_of(m));
    uv_timer_init(exchange->loop, &m->timer);
    m->timer.data = m;
    scn_table_put(&exchange->by_tracked, KEY(m->tracked), m);
    scn_table_put(&exchange->by_replica, KEY(m->replica), m);
    schedule(m, 0);
}

void scn_exchange_remove(scn_exchange *exchange, scn_tracked *tracked) {
    member *m = scn_table_remove(&exchange->by_tracked, KEY(tracked));
    scn_table_remove(&exchange->by_replica, KEY(m->replica));
    if (m->in_driver) {
        scn_driver_remove(exchange->driver, m->replica);
    }
    for (size_t i = 0; i < exchange->questions.count; i++) {
        question *q = exchange->questions.items[i];
        q->owner = q->owner == m ? NULL : q->owner;
    }
    take_out_of_loaded(m);
    uv_close((uv_handle_t *)&m->timer, on_closed);
}

void scn_exchange_schedule(scn_exchange *exchange, scn_tracked *tracked, int after_ms) {
    schedule(scn_table_get(&exchange->by_tracked, KEY(tracked)), after_ms);
}
