#include "client/replica/driver.h"

#include "client/platform/system.h"

#include <sodium.h>
#include <uv.h>

#define FIRST_PAUSE 100
#define LONGEST_PAUSE 5000

// One connection, and the replicas that use it.
typedef struct lane {
    scn_driver *driver;
    SCN_VECTOR(scn_replica *) replicas;
    scn_channel *link;
    bool ready;
    bool may_edit;
    bool worked; // since it connected; a server that drops us at once earns a longer pause
    SCN_VECTOR(scn_message) inbox;
    uint64_t connect_at; // on the loop's clock
    uint32_t pause;
} lane;

struct scn_driver {
    uv_loop_t *loop;
    uv_timer_t timer;
    uv_idle_t turn;
    int handles;
    scn_invite invite;
    scn_driver_options options;
    SCN_VECTOR(lane *) lanes;
    int64_t last_id;
};

static void on_turn(uv_idle_t *turn);

void scn_driver_wake(scn_driver *driver) {
    uv_idle_start(&driver->turn, on_turn);
}

// All that one turn of the loop has read goes to the disk together.
static void deliver(lane *way) {
    const scn_driver_options *options = &way->driver->options;
    int64_t now = scn_clock_ms();
    for (size_t i = 0; i < way->replicas.count && way->inbox.count > 0; i++) {
        scn_replica *replica = way->replicas.items[i];
        scn_error error;
        bool begun = scn_replica_begin(replica, &error);
        for (size_t m = 0; begun && m < way->inbox.count; m++) {
            const scn_message *message = &way->inbox.items[m];
            if (!scn_replica_receive(replica, message->header, scn_buf_str(&message->body), now,
                                     NULL)) {
                break;
            }
        }
        if (!begun || !scn_replica_commit(replica, &error)) {
            scn_replica_lost_messages(replica, &error, now);
        }
        way->worked |= scn_replica_get_status(replica).caught_up;
        if (options->on_progress) {
            options->on_progress(options->user, replica);
        }
    }
    while (way->inbox.count > 0) {
        scn_message_free(&way->inbox.items[--way->inbox.count]);
    }
}

void scn_driver_flush(scn_driver *driver) {
    for (size_t i = 0; i < driver->lanes.count; i++) {
        deliver(driver->lanes.items[i]);
    }
}

static void send_requests(lane *way, scn_replica *replica) {
    scn_driver *driver = way->driver;
    scn_replica_status before = scn_replica_get_status(replica);
    for (;;) {
        scn_str body;
        scn_message request = {
            scn_replica_next_request(replica, driver->last_id + 1, scn_clock_ms(), &body), {0}};
        if (!request.header) {
            break;
        }
        driver->last_id++;
        scn_buf_add(&request.body, body);
        scn_channel_send(way->link, &request);
    }
    // Asking can finish a recovery, meet a failing disk, or find another process's work.
    scn_replica_status after = scn_replica_get_status(replica);
    if (driver->options.on_progress &&
        (before.caught_up != after.caught_up || before.stuck.status != after.stuck.status ||
         before.position != after.position || before.pending != after.pending)) {
        driver->options.on_progress(driver->options.user, replica);
        scn_driver_wake(driver);
    }
}

static void connect_replica(const lane *way, scn_replica *replica) {
    scn_replica_connected(replica, way->may_edit);
    scn_replica_name_server(replica, &way->driver->invite);
}

static void on_ready(void *user, scn_message *hello) {
    lane *way = user;
    way->ready = true;
    way->may_edit = !scn_str_is(scn_get_str(hello->header, "role"), "viewer");
    for (size_t i = 0; i < way->replicas.count; i++) {
        connect_replica(way, way->replicas.items[i]);
    }
    const scn_driver_options *options = &way->driver->options;
    if (options->on_connected) {
        options->on_connected(options->user, hello);
    }
    scn_driver_wake(way->driver);
}

static void on_message(void *user, scn_message *message) {
    lane *way = user;
    SCN_PUSH(way->inbox, scn_message_take(message));
    scn_driver_wake(way->driver);
}

static void hang_up(lane *way) {
    if (way->link) {
        scn_channel_close(way->link);
    }
    way->link = NULL;
    way->ready = false;
}

static void disconnect_replicas(lane *way) {
    for (size_t i = 0; i < way->replicas.count; i++) {
        scn_replica_disconnected(way->replicas.items[i]);
    }
}

static void on_lost(void *user, const scn_error *error) {
    lane *way = user;
    scn_driver *driver = way->driver;
    scn_error reason = *error;
    hang_up(way);
    deliver(way);
    disconnect_replicas(way);
    way->pause = way->worked || !way->pause ? FIRST_PAUSE : 2 * way->pause;
    way->pause = way->pause < LONGEST_PAUSE ? way->pause : LONGEST_PAUSE;
    way->worked = false;
    // Spread out, so that a restarted server is not met by everyone at once.
    way->connect_at = uv_now(driver->loop) + way->pause - randombytes_uniform(way->pause / 2);
    if (driver->options.on_lost) {
        driver->options.on_lost(driver->options.user, &reason);
    }
    scn_driver_wake(driver);
}

static int64_t sooner(int64_t wait, int64_t other) {
    other = other > 0 ? other : 0;
    return other < wait ? other : wait;
}

// Returns how long it may be left alone.
static int64_t run_lane(lane *way) {
    scn_driver *driver = way->driver;
    if (!way->link) {
        if (uv_now(driver->loop) < way->connect_at) {
            return (int64_t)(way->connect_at - uv_now(driver->loop));
        }
        scn_channel_options options = {.user = way,
                                       .on_ready = on_ready,
                                       .on_message = on_message,
                                       .on_lost = on_lost,
                                       .connect_timeout_ms = driver->options.timeout_ms,
                                       .silence_timeout_ms = driver->options.timeout_ms};
        way->link = scn_channel_open(driver->loop, &driver->invite, &options);
    }
    deliver(way);
    int64_t wait = INT64_MAX;
    for (size_t i = 0; way->ready && i < way->replicas.count; i++) {
        send_requests(way, way->replicas.items[i]);
        int64_t deadline = scn_replica_deadline(way->replicas.items[i]);
        wait = deadline ? sooner(wait, deadline - scn_clock_ms()) : wait;
    }
    return wait;
}

static void on_timer(uv_timer_t *timer) {
    scn_driver_wake(timer->data);
}

static void on_turn(uv_idle_t *turn) {
    scn_driver *driver = turn->data;
    uv_idle_stop(turn);
    int64_t wait = INT64_MAX;
    for (size_t i = 0; i < driver->lanes.count; i++) {
        wait = sooner(wait, run_lane(driver->lanes.items[i]));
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
    driver->invite = *invite;
    driver->options = *options;
    uv_timer_init(loop, &driver->timer);
    uv_idle_init(loop, &driver->turn);
    driver->timer.data = driver;
    driver->turn.data = driver;
    driver->handles = 2;
    return driver;
}

static void on_closed(uv_handle_t *handle) {
    scn_driver *driver = handle->data;
    if (--driver->handles == 0) {
        sodium_memzero(&driver->invite, sizeof driver->invite);
        free(driver);
    }
}

// With `keep_status`, the replicas go on saying how far they came.
static void stop(scn_driver *driver, bool keep_status) {
    for (size_t i = 0; i < driver->lanes.count; i++) {
        lane *way = driver->lanes.items[i];
        hang_up(way);
        if (!keep_status) {
            disconnect_replicas(way);
        }
        for (size_t m = 0; m < way->inbox.count; m++) {
            scn_message_free(&way->inbox.items[m]);
        }
        free(way->inbox.items);
        free(way->replicas.items);
        free(way);
    }
    free(driver->lanes.items);
    uv_close((uv_handle_t *)&driver->timer, on_closed);
    uv_close((uv_handle_t *)&driver->turn, on_closed);
}

void scn_driver_stop(scn_driver *driver) {
    stop(driver, false);
}

// A replica that does not know its uid yet could be of any scene.
static bool has_room_for(const lane *way, const scn_replica *replica) {
    const char *uid = scn_replica_get_status(replica).uid;
    for (size_t i = 0; i < way->replicas.count; i++) {
        const char *other = scn_replica_get_status(way->replicas.items[i]).uid;
        if (!uid[0] || !other[0] || strcmp(uid, other) == 0) {
            return false;
        }
    }
    return true;
}

void scn_driver_add(scn_driver *driver, scn_replica *replica) {
    size_t i = 0;
    while (i < driver->lanes.count && !has_room_for(driver->lanes.items[i], replica)) {
        i++;
    }
    if (i == driver->lanes.count) {
        lane *added = scn_alloc(sizeof *added);
        added->driver = driver;
        SCN_PUSH(driver->lanes, added);
    }
    lane *way = driver->lanes.items[i];
    SCN_PUSH(way->replicas, replica);
    if (way->ready) {
        connect_replica(way, replica);
    } else {
        scn_replica_disconnected(replica);
    }
    scn_driver_wake(driver);
}

scn_channel *scn_driver_channel(scn_driver *driver, const scn_replica *replica) {
    for (size_t i = 0; i < driver->lanes.count; i++) {
        const lane *way = driver->lanes.items[i];
        for (size_t r = 0; way->ready && r < way->replicas.count; r++) {
            if (way->replicas.items[r] == replica) {
                return scn_channel_ready(way->link) ? way->link : NULL;
            }
        }
    }
    return NULL;
}

typedef struct single_run {
    uv_loop_t loop;
    scn_replica *const *replicas;
    size_t count;
    bool over;
    scn_error failure;
} single_run;

static void end_on_loss(void *user, const scn_error *error) {
    single_run *run = user;
    if (!run->over) {
        run->failure = *error;
        run->over = true;
    }
    uv_stop(&run->loop);
}

static void end_when_settled(void *user, scn_replica *replica) {
    (void)replica;
    single_run *run = user;
    for (size_t i = 0; i < run->count; i++) {
        scn_replica_status status = scn_replica_get_status(run->replicas[i]);
        if (!status.settled && status.stuck.status == SCN_OK) {
            return;
        }
    }
    run->over = true;
    uv_stop(&run->loop);
}

bool scn_sync_once(const scn_invite *invite, scn_replica *const *replicas, size_t count,
                   scn_error *error) {
    single_run run = {.replicas = replicas, .count = count};
    int code = uv_loop_init(&run.loop);
    if (code != 0) {
        return scn_fail(error, SCN_IO, "cannot use the network: %s", uv_strerror(code));
    }
    scn_driver_options options = {&run, .on_lost = end_on_loss, .on_progress = end_when_settled};
    scn_driver *driver = scn_driver_start(&run.loop, invite, &options);
    for (size_t i = 0; i < count; i++) {
        scn_driver_add(driver, replicas[i]);
    }
    uv_run(&run.loop, UV_RUN_DEFAULT);
    stop(driver, true);
    uv_run(&run.loop, UV_RUN_DEFAULT);
    uv_loop_close(&run.loop);
    if (run.failure.status != SCN_OK && error) {
        *error = run.failure;
    }
    return run.failure.status == SCN_OK;
}
