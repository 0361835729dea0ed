// The simulated server: hosts the hub, and keeps a witness connected to it for the model.
#include "tests/simulation/conflicts.h"
#include "tests/simulation/designer.h"
#include "tests/simulation/world.h"

#include <stdio.h>

enum {
    OPEN = 2,
    CONFLICTS,
    EXPORT,
    PUBLISH,
    DECIDE
};

static void witness_says(world *w, const char *format, ...) SCN_PRINTF(2, 3);

static void witness_says(world *w, const char *format, ...) {
    scn_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&message, format, arguments);
    va_end(arguments);
    scn_hub_receive(w->hub, w->witness, scn_buf_str(&message), w->now);
    scn_buf_free(&message);
    server_settle(w);
}

static void witness_hears(world *w, scn_str bytes) {
    history *h = &w->model.history;
    scn_message message;
    scn_error error;
    if (!scn_message_parse(bytes, &message, &error) || !scn_message_check(&message, &error)) {
        broken("the witness was refused: %s", error.message);
    }
    int64_t re = scn_message_re(&message);
    if (scn_message_is(&message, "revision")) {
        say(w, "%.*s", SCN_FMT(bytes));
        model_hear(&w->model, &message);
    } else if (re == OPEN && json_is_true(json_object_get(message.header, "forked"))) {
        broken("the server lost revision %lld, which it had announced", (long long)h->revision);
    } else if (re == OPEN && !scn_str_is(scn_get_str(message.header, "mode"), "log")) {
        broken("the server cannot continue from revision %lld", (long long)h->revision);
    } else if (re == CONFLICTS) {
        w->listed = json_incref(json_object_get(message.header, "conflicts"));
    } else if (re == EXPORT) {
        scn_buf_add(&w->exported, scn_buf_str(&message.body));
    } else if (re == PUBLISH) {
        h->revision = 1;
        (void)snprintf(h->hash, sizeof h->hash, "%.*s",
                       SCN_FMT(scn_get_str(message.header, "hash")));
    }
    scn_message_free(&message);
}

// The disk keeps its power, and so what was written and not synced is still to be read, or lost.
static void end_process(world *w) {
    scn_hub_close(w->hub);
    w->hub = NULL;
    w->tasks.count = 0;
    // What it had already sent may still arrive.
    for (size_t i = 0; i < WORKSPACES; i++) {
        w->workspaces[i].wire.peer = NULL;
    }
}

void server_turn(world *w) {
    if (w->hub && w->disk.off) {
        server_crash(w);
    }
    if (w->hub && scn_hub_has_halted(w->hub, NULL)) {
        say(w, "the server halts");
        end_process(w);
    }
    if (!w->hub) {
        return;
    }
    scn_hub_tick(w->hub, w->now);
    for (scn_peer *peer; (peer = scn_hub_next_ready(w->hub));) {
        wire *way = scn_peer_context(peer);
        for (scn_str message; scn_peer_next_message(peer, &message);) {
            if (!way) {
                witness_hears(w, message);
                continue;
            }
            scn_buf copy = {0};
            scn_buf_add(&copy, message);
            SCN_PUSH(way->down, copy);
        }
    }
    for (scn_job *job; (job = scn_hub_next_job(w->hub));) {
        SCN_PUSH(w->tasks, (task){job, false});
    }
}

bool server_work(world *w) {
    if (!w->tasks.count) {
        return false;
    }
    task *chosen = &w->tasks.items[below(w->tasks.count)];
    scn_job *job = chosen->job;
    if (chosen->ran) {
        *chosen = w->tasks.items[--w->tasks.count];
        scn_hub_finish_job(w->hub, job, w->now);
    } else {
        scn_job *sync = scn_job_sync_of(job);
        chosen->ran = true;
        scn_job_run(job);
        if (sync) {
            SCN_PUSH(w->tasks, (task){sync, false});
        }
    }
    server_turn(w);
    return true;
}

bool server_has_announced_all(const world *w) {
    for (size_t i = 0; i < w->tasks.count; i++) {
        if (w->tasks.items[i].ran || scn_job_kind_of(w->tasks.items[i].job) == SCN_JOB_SYNC) {
            return false;
        }
    }
    return w->hub;
}

void server_settle(world *w) {
    server_turn(w);
    for (size_t steps = 0; server_work(w); steps++) {
        if (steps > 10000) {
            broken("the server never runs out of jobs");
        }
    }
}

static void open_hub(world *w) {
    scn_error error;
    w->disk.fuse = w->disk.faults = 0;
    disk_power_on(&w->disk);
    w->hub = scn_hub_open(&w->options, &error);
    if (!w->hub) {
        broken("the server does not start: %s", error.message);
    }
    w->witness = scn_hub_connect(w->hub, NULL, w->now);
    witness_says(w, "{\"type\":\"hello\",\"id\":1,\"protocol\":1,\"token\":\"%s\"}", w->tokens[0]);
}

static void follow(world *w) {
    const history *h = &w->model.history;
    witness_says(w,
                 "{\"type\":\"open\",\"id\":%d,\"scene\":\"level\","
                 "\"cursor\":{\"revision\":%lld,\"hash\":\"%s\"}}",
                 OPEN, (long long)h->revision, h->hash);
}

// Nearly every sync seems slow, so that commits overlap most of the time.
static uint64_t slow_disk_clock(void) {
    static uint64_t nanoseconds;
    return nanoseconds += one_in(40) ? 0 : 5000000;
}

void server_found(world *w) {
    static const char *const users[DESIGNERS] = {"first", "second", "third"};
    // Small thresholds bring snapshots, eviction and the paths for large work into a short run.
    w->options = (scn_hub_options){.store = {.path = "/server/store.db"},
                                   .clock_ns = one_in(2) ? slow_disk_clock : NULL,
                                   .snapshot_bytes = one_in(2) ? 1 + below(4000) : 0,
                                   .large_bytes = one_in(3) ? 200 + below(800) : 0,
                                   .wal_pages = one_in(2) ? (int64_t)below(20) : 0};
    scn_error error;
    for (size_t i = 0; i < DESIGNERS; i++) {
        if (!scn_store_add_admin(&w->options.store, users[i], w->now, w->tokens[i], &error)) {
            broken("no account: %s", error.message);
        }
    }
    open_hub(w);
    w->model.history.conflicts = json_array();
    scn_scene *level = w->model.history.scene = designer_level();
    scn_message publish = scn_message_new("publish");
    json_t *fields = json_pack("{si ss ss ss}", "id", PUBLISH, "name", "level", "batch", "00:1",
                               "schema_text", scn_scene_schema(level)->text.ptr);
    json_object_update_new(publish.header, fields);
    scn_scene_write(level, &publish.body);
    scn_buf bytes = {0};
    scn_message_write(&publish, &bytes);
    witness_says(w, "%s", bytes.ptr);
    scn_buf_free(&bytes);
    scn_message_free(&publish);
    follow(w);
}

void server_start(world *w) {
    if (w->hub) {
        return;
    }
    say(w, "the server starts");
    open_hub(w);
    follow(w);
    server_assert_lists_the_conflicts(w);
    for (size_t i = 0; !w->restored && i < w->model.works.count; i++) {
        if (w->model.works.items[i].acknowledged && !model_has(&w->model, i)) {
            broken("work %zu was acknowledged, and is gone after a restart", i);
        }
    }
}

void server_crash(world *w) {
    if (!w->hub) {
        return;
    }
    say(w, "the server loses power");
    disk_power_off(&w->disk);
    end_process(w);
}

// Brings the server to rest, with the witness at its head.
static bool rest(world *w) {
    w->disk.fuse = w->disk.faults = 0;
    server_settle(w);
    return w->hub;
}

void server_back_up(world *w) {
    if (!rest(w)) {
        return;
    }
    say(w, "the server is backed up at revision %lld", (long long)w->model.history.revision);
    disk_copy(&w->backup, &w->disk);
    history_copy(&w->backed_up, &w->model.history);
}

void server_restore(world *w) {
    if (!w->backed_up.scene) {
        return;
    }
    server_crash(w);
    say(w, "the server is restored to revision %lld", (long long)w->backed_up.revision);
    disk_power_on(&w->disk);
    disk_copy(&w->disk, &w->backup);
    history_copy(&w->model.history, &w->backed_up);
    w->restored = true;
}

void server_trim(world *w) {
    if (!rest(w)) {
        return;
    }
    say(w, "history is trimmed");
    scn_hub_trim(w->hub, w->now - (int64_t)below(2000), w->now);
    // So that the witness, at least, is never left behind the trimmed part.
    server_settle(w);
    server_assert_lists_the_conflicts(w);
}

void server_assert_lists_the_conflicts(world *w) {
    witness_says(w, "{\"type\":\"conflicts\",\"id\":%d,\"scene\":\"level\"}", CONFLICTS);
    assert_same_conflicts(w->model.history.conflicts, w->listed, "the server");
    json_decref(w->listed);
    w->listed = NULL;
}

void server_assert_undo_reverses_a_dismissal(world *w) {
    history *h = &w->model.history;
    if (json_array_size(h->conflicts) == 0) {
        return;
    }
    json_t *before = json_deep_copy(h->conflicts);
    witness_says(w,
                 "{\"type\":\"resolve\",\"id\":%d,\"scene\":\"level\",\"batch\":\"last:1\",\"all\":"
                 "true,\"take\":false}",
                 DECIDE);
    server_assert_lists_the_conflicts(w);
    witness_says(w, "{\"type\":\"undo\",\"id\":%d,\"scene\":\"level\",\"batch\":\"last:2\"}",
                 DECIDE);
    for (size_t i = 0; i < json_array_size(before); i++) {
        scn_set_int(json_array_get(before, i), "reopened", h->revision);
    }
    assert_same_conflicts(before, h->conflicts, "an undone dismissal");
    server_assert_lists_the_conflicts(w);
    json_decref(before);
}

void server_assert_exports_the_history(world *w) {
    witness_says(w, "{\"type\":\"export\",\"id\":%d,\"scene\":\"level\"}", EXPORT);
    scn_buf replayed = {0};
    scn_scene_write(w->model.history.scene, &replayed);
    if (!scn_str_equal(scn_buf_str(&replayed), scn_buf_str(&w->exported))) {
        broken("the export\n%s\nis not the history\n%s", w->exported.ptr, replayed.ptr);
    }
    scn_buf_free(&replayed);
    scn_buf_free(&w->exported);
    scn_store_report report;
    scn_error error;
    if (!scn_store_verify(&w->options.store, &report, &error)) {
        broken("the store is damaged: %s", error.message);
    }
}
