#include "client/working/sync.h"

#include "client/working/exchange.h"
#include "client/working/state.h"

#include <uv.h>

// An editor that saves faster than we can write is left to the next sync.
#define MOST_ROUNDS 8

typedef struct job {
    scn_working *working;
    scn_decision decision; // until it has been carried out
    int rounds;
    bool retry_due; // for work that the server refused before this sync
    bool done;
    scn_error failure;
} job;

typedef struct sync_run {
    uv_loop_t loop;
    scn_exchange *exchange;
    job *jobs;
    size_t count;
    bool over;
    scn_error failure;
} sync_run;

static bool decide(job *j) {
    scn_working *w = j->working;
    if (w->state == SCN_FILE_IN_DOUBT || !w->record.has_versions) {
        return true;
    }
    scn_decision decision = j->decision;
    j->decision = SCN_DECIDE_NOTHING;
    switch (decision) {
    case SCN_DECIDE_CONFIRM:
        return scn_working_confirm(w, &j->failure);
    case SCN_DECIDE_DISCARD:
        return scn_working_discard(w, &j->failure);
    case SCN_DECIDE_REVERT:
        return scn_working_revert(w, &j->failure);
    default:
        return true;
    }
}

static bool retry(job *j) {
    if (!j->retry_due) {
        return true;
    }
    // Sending a refused save again is all that confirming it can mean.
    if (j->decision == SCN_DECIDE_CONFIRM && j->working->state == SCN_FILE_REFUSED) {
        j->decision = SCN_DECIDE_NOTHING;
    }
    bool tried = scn_working_retry(j->working, &j->failure);
    j->retry_due = j->working->record.refusal != NULL;
    return tried;
}

static bool capture(job *j) {
    scn_working *w = j->working;
    if (!scn_working_lock(w, &j->failure)) {
        return false;
    }
    bool captured = scn_working_capture(w, &j->failure) && retry(j) && decide(j) &&
                    scn_working_label(w, &j->failure);
    scn_working_unlock(w);
    return captured;
}

static bool mark_attached(scn_working *w, scn_error *error) {
    if (w->record.attached || !scn_replica_get_status(w->replica).revision) {
        return true;
    }
    if (!scn_working_lock(w, error)) {
        return false;
    }
    w->record.attached = true;
    bool stored = scn_record_store(w, NULL, error);
    scn_working_unlock(w);
    return stored;
}

// False when a save has landed meanwhile, and must be captured first.
static bool write_back(job *j) {
    scn_error error;
    if (scn_working_update(j->working, &error)) {
        return true;
    }
    if (error.status == SCN_CONFLICT && ++j->rounds < MOST_ROUNDS) {
        return false;
    }
    j->failure = error;
    j->failure.status = error.status == SCN_CONFLICT ? SCN_IO : error.status;
    return true;
}

// Returns whether the job is finished.
static bool step(sync_run *run, job *j) {
    scn_working *w = j->working;
    for (;;) {
        scn_replica_status status = scn_replica_get_status(w->replica);
        bool answered = w->state == SCN_FILE_IN_DOUBT && scn_hash_equal(w->answered, w->hash);
        if (answered || (!w->record.has_versions && status.caught_up)) {
            if (!capture(j)) {
                return true;
            }
            scn_exchange_advance(run->exchange, w);
            continue;
        }
        if (w->state == SCN_FILE_IN_DOUBT || (!status.settled && !status.stuck.status)) {
            return false;
        }
        j->failure = scn_news_stuck(w);
        if (!status.revision) {
            return true;
        }
        // What has just come, such as another schema, may let the refused work through.
        if ((!j->retry_due && write_back(j)) || !capture(j)) {
            return true;
        }
        j->retry_due = false;
        scn_exchange_advance(run->exchange, w);
    }
}

static void on_progress(void *user, scn_working *working) {
    sync_run *run = user;
    bool all_done = true;
    for (size_t i = 0; i < run->count && !run->over; i++) {
        job *j = &run->jobs[i];
        if (j->working == working && !j->done) {
            j->done = step(run, j);
        }
        all_done = all_done && j->done;
    }
    run->over = run->over || all_done;
    if (run->over) {
        uv_stop(&run->loop);
    }
}

static void on_connection(void *user, const scn_error *error) {
    sync_run *run = user;
    if (error && !run->over) {
        run->failure = *error;
        run->over = true;
        uv_stop(&run->loop);
    }
}

static void exchange(sync_run *run, const scn_invite *invite, const scn_sync_options *options) {
    SCN_VECTOR(scn_working *) copies = {0};
    for (size_t i = 0; i < run->count; i++) {
        if (!run->jobs[i].done) {
            SCN_PUSH(copies, run->jobs[i].working);
        }
    }
    int code = copies.count ? uv_loop_init(&run->loop) : 0;
    if (code != 0) {
        scn_fail(&run->failure, SCN_IO, "cannot use the network: %s", uv_strerror(code));
    } else if (copies.count) {
        scn_exchange_options callbacks = {.user = run,
                                          .on_progress = on_progress,
                                          .on_connection = on_connection,
                                          .timeout_ms = options->timeout_ms,
                                          .on_traffic = options->on_traffic,
                                          .traffic_user = options->user};
        run->exchange =
            scn_exchange_start(&run->loop, invite, copies.items, copies.count, &callbacks);
        uv_run(&run->loop, UV_RUN_DEFAULT);
        scn_exchange_stop(run->exchange);
        uv_run(&run->loop, UV_RUN_DEFAULT);
        uv_loop_close(&run->loop);
    }
    free(copies.items);
}

// With no server, the file can still get back what a stale save lacked.
static void finish(job *j) {
    scn_working *w = j->working;
    while (!j->done && scn_replica_get_status(w->replica).revision) {
        j->done = write_back(j) || !capture(j);
    }
    if (!j->failure.status && w->record.has_versions) {
        mark_attached(w, &j->failure);
    }
    if (j->failure.status && (!w->trouble.status || scn_status_exit_code(j->failure.status) >
                                                        scn_status_exit_code(w->trouble.status))) {
        w->trouble = j->failure;
    }
}

bool scn_working_sync(const scn_invite *invite, scn_working *const *copies, size_t count,
                      const scn_sync_options *options, scn_error *error) {
    sync_run run = {.jobs = scn_alloc((count + 1) * sizeof *run.jobs), .count = count};
    for (size_t i = 0; i < count; i++) {
        run.jobs[i] = (job){.working = copies[i],
                            .decision = options->decision,
                            .retry_due = options->decision != SCN_DECIDE_DISCARD};
        run.jobs[i].done = !capture(&run.jobs[i]);
    }
    exchange(&run, invite, options);
    for (size_t i = 0; i < count; i++) {
        finish(&run.jobs[i]);
    }
    free(run.jobs);
    return !run.failure.status || scn_fail(error, run.failure.status, "%s", run.failure.message);
}
