#include "client/replica/driver.h"

#include "client/platform/system.h"
#include "client/replica/router.h"
#include "protocol/features.h"

#include <assert.h>
#include <sodium.h>
#include <uv.h>

#define FIRST_PAUSE 100
#define LONGEST_PAUSE 5000

typedef struct connection {
    scn_driver *driver;
    scn_channel *channel;
    scn_router router; // of members
    bool ready;
    bool may_edit;
    unsigned features;
    bool worked;         // since it connected; a server that drops us at once earns a longer pause
    uint64_t connect_at; // on the loop's clock
    uint32_t pause;
} connection;

typedef SCN_VECTOR(scn_message) messages;

// What a member may be waiting for. The driver has a queue for each.
typedef enum chore {
    RECEIVE,
    SEND,
    RETRY, // its replica's deadline
    CHORES,
} chore;

// A replica in the driver's care.
typedef struct member {
    scn_replica *replica; // NULL once it is removed
    connection *connection;
    char *uid; // under which the connection's router has it, or NULL
    messages inbox;
    messages unsent; // until the transaction that made them has committed
    bool queued[CHORES];
    bool progressed;
    // Its last transaction failed. It shares none until it has caught up, so that one damaged scene
    // does not hold up the others.
    bool alone;
} member;

typedef SCN_VECTOR(member *) members;

struct scn_driver {
    uv_loop_t *loop;
    uv_thread_t thread;
    uv_timer_t timer;
    uv_idle_t turn;
    int handles;
    scn_invite invite;
    scn_driver_options options;
    SCN_VECTOR(connection *) connections;
    scn_table members; // by the bytes of the replica's address
    members queues[CHORES];
    members removed; // the queues may still point at them
    int64_t last_id;
    uint64_t gather_until; // on the loop's clock
};

static void on_turn(uv_idle_t *turn);

static void schedule(scn_driver *driver) {
    uv_thread_t self = uv_thread_self();
    assert(uv_thread_equal(&self, &driver->thread));
    (void)self;
    uv_idle_start(&driver->turn, on_turn);
}

static void enqueue(scn_driver *driver, member *m, chore what) {
    if (!m->queued[what]) {
        m->queued[what] = true;
        SCN_PUSH(driver->queues[what], m);
    }
    if (what != RETRY) {
        schedule(driver);
    }
}

// Empties a queue, and returns those of its members that are still here.
static members dequeue_all(scn_driver *driver, chore what) {
    members taken = driver->queues[what];
    driver->queues[what] = (members){0};
    size_t kept = 0;
    for (size_t i = 0; i < taken.count; i++) {
        taken.items[i]->queued[what] = false;
        if (taken.items[i]->replica) {
            taken.items[kept++] = taken.items[i];
        }
    }
    taken.count = kept;
    return taken;
}

static scn_str key_of(const scn_replica *const *replica) {
    return (scn_str){(const char *)replica, sizeof *replica};
}

static member *member_of(const scn_driver *driver, const scn_replica *replica) {
    return scn_table_get(&driver->members, key_of(&replica));
}

static void empty(messages *list) {
    for (size_t i = 0; i < list->count; i++) {
        scn_message_free(&list->items[i]);
    }
    free(list->items);
    *list = (messages){0};
}

// Neighbours in one store share a transaction, so that one write to the disk serves them all. Only
// one store is locked at a time, or two processes could each wait for the other.
static void in_transactions(const members *list, void (*work)(member *m)) {
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        scn_local *store = scn_replica_store(list->items[first]->replica);
        end = first + 1;
        while (end < list->count && !list->items[first]->alone && !list->items[end]->alone &&
               scn_replica_store(list->items[end]->replica) == store) {
            end++;
        }
        scn_error error;
        bool begun = scn_local_begin(store, &error);
        for (size_t i = first; begun && i < end; i++) {
            if (scn_replica_begin(list->items[i]->replica, NULL)) {
                work(list->items[i]);
                scn_replica_commit(list->items[i]->replica, NULL);
            }
        }
        bool stored = begun && scn_local_commit(store, &error);
        for (size_t i = first; !stored && i < end; i++) {
            member *m = list->items[i];
            scn_replica_lost_messages(m->replica, &error, scn_clock_ms());
            empty(&m->unsent);
            m->alone = true;
        }
    }
}

// Callbacks may remove members, so they come last.
static void report_progress(scn_driver *driver, const members *list) {
    for (size_t i = 0; i < list->count; i++) {
        member *m = list->items[i];
        if (m->replica && m->progressed) {
            m->progressed = false;
            enqueue(driver, m, SEND);
            if (driver->options.on_progress) {
                driver->options.on_progress(driver->options.user, m->replica);
            }
        }
    }
}

static void receive(member *m) {
    int64_t now = scn_clock_ms();
    bool sound = true;
    for (size_t i = 0; sound && i < m->inbox.count; i++) {
        const scn_message *message = &m->inbox.items[i];
        sound = scn_replica_receive(m->replica, message->header, scn_buf_str(&message->body), now,
                                    NULL);
    }
}

void scn_driver_flush(scn_driver *driver) {
    members list = dequeue_all(driver, RECEIVE);
    in_transactions(&list, receive);
    if (list.count > 0) {
        driver->gather_until = uv_now(driver->loop) + (uint64_t)driver->options.gather_ms;
    }
    for (size_t i = 0; i < list.count; i++) {
        member *m = list.items[i];
        bool caught_up = scn_replica_get_status(m->replica).caught_up;
        empty(&m->inbox);
        m->progressed = true;
        m->alone &= !caught_up;
        m->connection->worked |= caught_up;
    }
    report_progress(driver, &list);
    free(list.items);
}

static void gather_requests(member *m) {
    scn_driver *driver = m->connection->driver;
    for (;;) {
        scn_str body;
        scn_message request = {
            scn_replica_next_request(m->replica, driver->last_id + 1, scn_clock_ms(), &body), {0}};
        if (!request.header) {
            break;
        }
        driver->last_id++;
        scn_buf_add(&request.body, body);
        SCN_PUSH(m->unsent, request);
    }
}

// As much of a replica's status as looking for requests can change: it can finish a recovery, meet
// a failing disk, or find another process's work.
typedef struct standing {
    bool caught_up;
    scn_status stuck;
    int64_t position;
    size_t pending;
} standing;

static standing standing_of(const member *m) {
    scn_replica_status status = scn_replica_get_status(m->replica);
    return (standing){status.caught_up, status.stuck.status, status.position, status.pending};
}

static void send_requests(scn_driver *driver) {
    members due = dequeue_all(driver, SEND);
    members list = {0};
    SCN_VECTOR(standing) before = {0};
    for (size_t i = 0; i < due.count; i++) {
        if (due.items[i]->connection->ready) {
            SCN_PUSH(list, due.items[i]);
            SCN_PUSH(before, standing_of(due.items[i]));
        }
    }
    in_transactions(&list, gather_requests);
    for (size_t i = 0; i < list.count; i++) {
        member *m = list.items[i];
        for (size_t r = 0; r < m->unsent.count; r++) {
            scn_message request = scn_message_take(&m->unsent.items[r]);
            scn_router_expect(&m->connection->router, scn_message_id(&request), m);
            scn_channel_send(m->connection->channel, &request);
        }
        empty(&m->unsent);
        if (scn_replica_deadline(m->replica)) {
            enqueue(driver, m, RETRY);
        }
        standing was = before.items[i];
        standing is = standing_of(m);
        m->progressed = was.caught_up != is.caught_up || was.stuck != is.stuck ||
                        was.position != is.position || was.pending != is.pending;
    }
    report_progress(driver, &list);
    free(before.items);
    free(list.items);
    free(due.items);
}

// Starts the member afresh on its connection, whatever state that is in.
static void restart(member *m) {
    connection *c = m->connection;
    empty(&m->inbox);
    if (c->ready) {
        scn_replica_connected(m->replica, c->may_edit);
        scn_replica_name_server(m->replica, &c->driver->invite);
        scn_replica_set_features(m->replica, c->features);
        enqueue(c->driver, m, SEND);
    } else {
        scn_replica_disconnected(m->replica);
    }
}

static void set_route(member *m, scn_str uid) {
    if (m->uid) {
        scn_router_leave(&m->connection->router, scn_str_of(m->uid));
    }
    free(m->uid);
    m->uid = uid.len ? scn_str_dup(uid) : NULL;
    if (m->uid) {
        scn_router_join(&m->connection->router, scn_str_of(m->uid), m);
    }
}

static void add_connection(scn_driver *driver) {
    connection *added = scn_alloc(sizeof *added);
    added->driver = driver;
    SCN_PUSH(driver->connections, added);
    schedule(driver);
}

// Puts the member on the first connection that does not follow its scene yet.
static void place(scn_driver *driver, member *m, scn_str uid) {
    size_t i = 0;
    while (i < driver->connections.count &&
           scn_router_find(&driver->connections.items[i]->router, uid)) {
        i++;
    }
    if (i == driver->connections.count) {
        add_connection(driver);
    }
    m->connection = driver->connections.items[i];
    set_route(m, uid);
    restart(m);
}

static void displace(member *m) {
    set_route(m, (scn_str){0});
    scn_router_forget_requests(&m->connection->router, m);
}

// A reply is the first word of which scene a name means. If the connection was following that one
// for another replica, the server has just replaced that one's `open`, and both start again.
static bool learn_scene(member *m, scn_str uid) {
    member *other = scn_router_find(&m->connection->router, uid);
    if (!other) {
        set_route(m, uid);
    } else if (other != m) {
        displace(m);
        place(m->connection->driver, m, uid);
        restart(other);
    }
    return !other || other == m;
}

static void on_message(void *user, scn_message *message) {
    connection *c = user;
    const scn_driver_options *options = &c->driver->options;
    int64_t re = scn_message_re(message);
    scn_str uid = scn_str_of(scn_get_text(message->header, "scene"));
    member *m =
        re == SCN_NO_ID ? scn_router_find(&c->router, uid) : scn_router_take_reply(&c->router, re);
    if (m && (re == SCN_NO_ID || uid.len == 0 || learn_scene(m, uid))) {
        SCN_PUSH(m->inbox, scn_message_take(message));
        enqueue(c->driver, m, RECEIVE);
        if (re != SCN_NO_ID) {
            c->driver->gather_until = 0;
        }
    } else if (re == SCN_NO_ID && options->on_message) {
        options->on_message(options->user, message);
    }
}

static void restart_all(const connection *c) {
    const scn_table *all = &c->driver->members;
    for (size_t i = 0; i < all->count; i++) {
        member *m = all->items[i].value;
        if (m->connection == c) {
            restart(m);
        }
    }
}

static void on_ready(void *user, scn_message *hello) {
    connection *c = user;
    c->ready = true;
    c->may_edit = !scn_str_is(scn_get_str(hello->header, "role"), "viewer");
    c->features = scn_features_read(hello->header);
    c->worked = c->driver->members.count == 0;
    restart_all(c);
    const scn_driver_options *options = &c->driver->options;
    if (options->on_connected) {
        options->on_connected(options->user, hello);
    }
}

static void disconnect(connection *c) {
    scn_channel_close(c->channel);
    scn_router_forget_requests(&c->router, NULL);
    c->channel = NULL;
    c->ready = false;
}

static void on_lost(void *user, const scn_error *error) {
    connection *c = user;
    scn_driver *driver = c->driver;
    scn_error reason = *error;
    disconnect(c);
    scn_driver_flush(driver);
    restart_all(c);
    c->pause = c->worked || !c->pause ? FIRST_PAUSE : 2 * c->pause;
    c->pause = c->pause < LONGEST_PAUSE ? c->pause : LONGEST_PAUSE;
    c->worked = false;
    // Spread out, so that a restarted server is not met by everyone at once.
    c->connect_at = uv_now(driver->loop) + c->pause - randombytes_uniform(c->pause / 2);
    if (driver->options.on_lost) {
        driver->options.on_lost(driver->options.user, &reason);
    }
    schedule(driver);
}

// Returns how long it may be left alone.
static int64_t connect_if_due(connection *c) {
    scn_driver *driver = c->driver;
    if (!c->channel && uv_now(driver->loop) < c->connect_at) {
        return (int64_t)(c->connect_at - uv_now(driver->loop));
    }
    if (!c->channel) {
        scn_channel_options options = {.user = c,
                                       .on_ready = on_ready,
                                       .on_message = on_message,
                                       .on_lost = on_lost,
                                       .connect_timeout_ms = driver->options.timeout_ms,
                                       .silence_timeout_ms = driver->options.timeout_ms};
        c->channel = scn_channel_open(driver->loop, &driver->invite, &options);
    }
    return INT64_MAX;
}

static int64_t time_to_retry(const scn_driver *driver) {
    const members *waiting = &driver->queues[RETRY];
    int64_t now = scn_clock_ms();
    // No longer than a pause, whatever happens to the clock.
    int64_t wait = waiting->count > 0 ? LONGEST_PAUSE : INT64_MAX;
    for (size_t i = 0; i < waiting->count; i++) {
        const scn_replica *replica = waiting->items[i]->replica;
        int64_t left = replica ? scn_replica_deadline(replica) - now : 0;
        wait = left < wait ? left : wait;
    }
    return wait > 0 ? wait : 0;
}

static void on_timer(uv_timer_t *timer) {
    scn_driver *driver = timer->data;
    members list = dequeue_all(driver, RETRY);
    for (size_t i = 0; i < list.count; i++) {
        enqueue(driver, list.items[i], SEND);
    }
    free(list.items);
    schedule(driver);
}

static void free_removed(scn_driver *driver) {
    for (size_t i = driver->removed.count; i-- > 0;) {
        member *m = driver->removed.items[i];
        if (!m->queued[RECEIVE] && !m->queued[SEND] && !m->queued[RETRY]) {
            driver->removed.items[i] = driver->removed.items[--driver->removed.count];
            free(m);
        }
    }
}

static void on_turn(uv_idle_t *turn) {
    scn_driver *driver = turn->data;
    int64_t gathering = (int64_t)driver->gather_until - (int64_t)uv_now(driver->loop);
    if (gathering <= 0) {
        scn_driver_flush(driver);
    }
    uv_idle_stop(turn);
    send_requests(driver);
    free_removed(driver);
    int64_t wait = time_to_retry(driver);
    if (driver->queues[RECEIVE].count > 0 && gathering < wait) {
        wait = gathering > 0 ? gathering : 0;
    }
    for (size_t i = 0; i < driver->connections.count; i++) {
        int64_t left = connect_if_due(driver->connections.items[i]);
        wait = left < wait ? left : wait;
    }
    uv_timer_stop(&driver->timer);
    if (wait != INT64_MAX) {
        uv_timer_start(&driver->timer, on_timer, (uint64_t)wait + 1, 0);
    }
}

scn_driver *scn_driver_start(uv_loop_t *loop, const scn_invite *invite,
                             const scn_driver_options *options) {
    scn_driver *driver = scn_alloc(sizeof *driver);
    driver->loop = loop;
    driver->thread = uv_thread_self();
    driver->invite = *invite;
    driver->options = *options;
    uv_timer_init(loop, &driver->timer);
    uv_idle_init(loop, &driver->turn);
    driver->timer.data = driver;
    driver->turn.data = driver;
    driver->handles = 2;
    add_connection(driver);
    return driver;
}

void scn_driver_add(scn_driver *driver, scn_replica *replica) {
    assert(!member_of(driver, replica));
    member *m = scn_alloc(sizeof *m);
    m->replica = replica;
    scn_table_put(&driver->members, key_of((const scn_replica **)&m->replica), m);
    place(driver, m, scn_str_of(scn_replica_get_status(replica).uid));
}

void scn_driver_remove(scn_driver *driver, scn_replica *replica) {
    member *m = member_of(driver, replica);
    assert(m);
    scn_channel *channel = scn_driver_channel(driver, replica);
    if (channel && m->uid) {
        scn_message request = scn_message_new("close");
        scn_set_text(request.header, "scene", m->uid);
        scn_channel_request(channel, &request, NULL, NULL);
    }
    scn_table_remove(&driver->members, key_of((const scn_replica **)&replica));
    displace(m);
    empty(&m->inbox);
    scn_replica_disconnected(replica);
    m->replica = NULL;
    SCN_PUSH(driver->removed, m);
}

static void on_closed(uv_handle_t *handle) {
    scn_driver *driver = handle->data;
    if (--driver->handles == 0) {
        sodium_memzero(&driver->invite, sizeof driver->invite);
        free(driver);
    }
}

void scn_driver_stop(scn_driver *driver) {
    for (size_t i = 0; i < driver->connections.count; i++) {
        disconnect(driver->connections.items[i]);
    }
    while (driver->members.count > 0) {
        const member *last = driver->members.items[driver->members.count - 1].value;
        scn_driver_remove(driver, last->replica);
    }
    for (chore what = RECEIVE; what < CHORES; what++) {
        free(dequeue_all(driver, what).items);
    }
    free_removed(driver);
    for (size_t i = 0; i < driver->connections.count; i++) {
        scn_router_free(&driver->connections.items[i]->router);
        free(driver->connections.items[i]);
    }
    free(driver->connections.items);
    free(driver->removed.items);
    scn_table_free(&driver->members);
    uv_close((uv_handle_t *)&driver->timer, on_closed);
    uv_close((uv_handle_t *)&driver->turn, on_closed);
}

void scn_driver_wake(scn_driver *driver) {
    for (size_t i = 0; i < driver->members.count; i++) {
        enqueue(driver, driver->members.items[i].value, SEND);
    }
}

void scn_driver_wake_replica(scn_driver *driver, scn_replica *replica) {
    member *m = member_of(driver, replica);
    assert(m);
    enqueue(driver, m, SEND);
}

scn_channel *scn_driver_channel(scn_driver *driver, const scn_replica *replica) {
    const member *m = member_of(driver, replica);
    const connection *c = m ? m->connection : replica ? NULL : driver->connections.items[0];
    return c && c->ready && scn_channel_ready(c->channel) ? c->channel : NULL;
}
