#include "client/tracked/sync.h"

#include "client/tracked/exchange.h"

#include <uv.h>

typedef struct sync_run {
    uv_loop_t loop;
    scn_exchange *exchange;
    const scn_sync_options *options;
    SCN_VECTOR(scn_tracked *) unsettled;
    scn_error failure;
} sync_run;

static void on_turn(void *user, scn_tracked *tracked, bool explain) {
    (void)explain;
    sync_run *run = user;
    if (run->failure.status || !scn_working_get_status(scn_tracked_working(tracked)).settled) {
        return;
    }
    size_t i = 0;
    while (run->unsettled.items[i] != tracked) {
        i++;
    }
    run->unsettled.items[i] = run->unsettled.items[--run->unsettled.count];
    scn_exchange_remove(run->exchange, tracked);
    if (!run->unsettled.count) {
        uv_stop(&run->loop);
    }
}

static void on_connection(void *user, const scn_error *error) {
    sync_run *run = user;
    if (!error && run->options->reached) {
        *run->options->reached = true;
    }
    if (error && run->unsettled.count && !run->failure.status) {
        run->failure = *error;
        uv_stop(&run->loop);
    }
}

bool scn_tracked_sync(const scn_invite *invite, scn_tracked *const *files, size_t count,
                      const scn_sync_options *options, scn_error *error) {
    sync_run run = {.options = options};
    int code = uv_loop_init(&run.loop);
    if (code != 0) {
        return scn_fail(error, SCN_IO, "cannot use the network: %s", uv_strerror(code));
    }
    run.exchange = scn_exchange_start(&run.loop, invite,
                                      &(scn_exchange_options){.user = &run,
                                                              .on_turn = on_turn,
                                                              .on_connection = on_connection,
                                                              .timeout_ms = options->timeout_ms,
                                                              .on_traffic = options->on_traffic,
                                                              .traffic_user = options->user});
    for (size_t i = 0; i < count; i++) {
        SCN_PUSH(run.unsettled, files[i]);
        scn_exchange_add(run.exchange, files[i]);
    }
    if (count) {
        uv_run(&run.loop, UV_RUN_DEFAULT);
    }
    scn_exchange_stop(run.exchange);
    uv_run(&run.loop, UV_RUN_DEFAULT);
    uv_loop_close(&run.loop);
    for (size_t i = 0; i < run.unsettled.count; i++) {
        scn_tracked_turn(run.unsettled.items[i], SCN_TURN_SYNC_OFFLINE, (scn_str){0}, NULL);
    }
    free(run.unsettled.items);
    return !run.failure.status || scn_fail(error, run.failure.status, "%s", run.failure.message);
}
