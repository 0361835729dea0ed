#include "client/sdk/worker.h"

#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/sdk/handover.h"
#include "client/sdk/requester.h"
#include "client/sdk/signals.h"

#include <sodium.h>

#define CHORES_MILLISECONDS 1000

struct scn_worker {
    scn_mailbox *mailbox;
    uv_thread_t thread;

    // The rest belongs to the worker's thread while that runs.
    uv_loop_t loop;
    uv_async_t wake;
    uv_timer_t chores;
    uv_timer_t drag; // until what the replica holds of one is committed
    scn_invite invite;
    char *name;
    char *store;
    scn_scene *to_publish;
    scn_replica *replica;
    scn_driver *driver;
    scn_announcer *announcer;
    scn_requester *requester;
    scn_handover handover;

    scn_tasks unstored;
    uint64_t taken; // how many of the level's edits the replica has, held or stored
    bool flush;     // what it holds is to be stored now
    int64_t last_work;
    scn_worker_status status;
    scn_error store_problem;
    scn_error connection_problem;
};

static void step(void *user);

static void on_connected(void *user, const scn_message *hello) {
    scn_worker *worker = user;
    snprintf(worker->status.user, sizeof worker->status.user, "%.*s",
             SCN_FMT(scn_get_str(hello->header, "user")));
    worker->connection_problem.status = SCN_OK;
}

static void on_lost(void *user, const scn_error *error) {
    scn_worker *worker = user;
    worker->connection_problem = *error;
    step(worker);
}

static void on_progress(void *user, scn_replica *replica) {
    (void)replica;
    step(user);
}

static bool attach(const scn_worker *worker, scn_replica *replica, scn_error *error) {
    scn_replica_status status = scn_replica_get_status(replica);
    if (status.position == 0) {
        return scn_replica_follow(replica, worker->name, error);
    }
    return strcmp(status.name, worker->name) == 0 || strcmp(status.uid, worker->name) == 0 ||
           scn_fail(error, SCN_EXISTS,
                    "%s holds the scene that is now called \"%s\", with %zu unsent edits; open it "
                    "by that name with this `store`, or give \"%s\" another",
                    worker->store, status.name, status.pending, worker->name);
}

static bool open_store(scn_worker *worker, scn_error *error) {
    char *folder = scn_filepath_folder(worker->store);
    scn_replica_options options = {.path = worker->store,
                                   .presence = true,
                                   .previews = true,
                                   .track_touched = true,
                                   .on_event = scn_announcer_hear,
                                   .context = worker->announcer};
    scn_replica *replica =
        scn_folder_make(folder, error) ? scn_replica_open(&options, error) : NULL;
    free(folder);
    if (!replica) {
        return false;
    }
    if (!attach(worker, replica, error)) {
        scn_replica_close(replica);
        return false;
    }
    worker->replica = replica;
    scn_driver_options callbacks = {.user = worker,
                                    .on_connected = on_connected,
                                    .on_lost = on_lost,
                                    .on_progress = on_progress};
    worker->driver = scn_driver_start(&worker->loop, &worker->invite, &callbacks);
    scn_driver_add(worker->driver, replica);
    scn_requester_attach(worker->requester, worker->driver, replica);
    return true;
}

// Publishes a scene that is not there, and joins it after all when someone else was quicker.
static bool claim_name(scn_worker *worker, scn_error *error) {
    scn_replica_status status = scn_replica_get_status(worker->replica);
    bool absent = status.stuck.status == SCN_NOT_FOUND && worker->to_publish;
    if (status.revision > 0) {
        scn_scene_free(worker->to_publish);
        worker->to_publish = NULL;
    } else if (absent || (status.stuck.status == SCN_EXISTS && status.uid[0])) {
        scn_driver_wake(worker->driver);
        return absent ? scn_replica_publish(worker->replica, worker->name, worker->to_publish,
                                            scn_clock_ms(), error)
                      : scn_replica_follow(worker->replica, worker->name, error);
    }
    return true;
}

// Returns whether it is to stop.
static bool take_orders(scn_worker *worker) {
    scn_orders orders = scn_mailbox_take_orders(worker->mailbox);
    for (scn_task *task = NULL; (task = scn_tasks_pop(&orders.tasks)) != NULL;) {
        if (task->request) {
            scn_requester_add(worker->requester, task);
            worker->flush = true;
        } else {
            scn_tasks_push(&worker->unstored, task);
        }
    }
    if (orders.selection) {
        scn_requester_select(worker->requester, json_incref(orders.selection));
    }
    worker->flush |= orders.flush || orders.stop;
    scn_orders_free(&orders);
    return orders.stop;
}

static bool commit_drag(scn_worker *worker, scn_error *error) {
    if (!scn_replica_commit_drag(worker->replica, &worker->last_work, error)) {
        return false;
    }
    worker->status.stored = worker->taken;
    uv_timer_stop(&worker->drag);
    return true;
}

static void on_drag_due(uv_timer_t *timer) {
    scn_worker *worker = timer->data;
    worker->flush = true;
    step(worker);
}

static bool hold_next(scn_worker *worker) {
    const scn_task *task = worker->unstored.first;
    int64_t now = scn_clock_ms();
    scn_work_options options = {task->message, .gesture = task->gesture};
    if (!task->gesture || !scn_replica_hold_step(worker->replica, &task->diff, &options, now)) {
        return false;
    }
    if (worker->taken == worker->status.stored) {
        int64_t wait = scn_replica_drag_deadline(worker->replica) - now;
        uv_timer_start(&worker->drag, on_drag_due, (uint64_t)wait, 0);
    }
    worker->taken = (uint64_t)task->id;
    scn_task_free(scn_tasks_pop(&worker->unstored));
    return true;
}

// The edits stay in memory until the disk has them.
static bool store_rest(scn_worker *worker, scn_error *error) {
    if (!scn_replica_begin(worker->replica, error)) {
        return false;
    }
    int64_t work = 0;
    for (scn_task *task = worker->unstored.first; task; task = task->next) {
        scn_work_options options = {task->message, task->gesture, .compose = task->gesture != NULL,
                                    .unchecked = true};
        scn_replica_add(worker->replica, &task->diff, &options, &work, NULL);
    }
    if (!scn_replica_commit(worker->replica, error)) {
        return false;
    }
    worker->last_work = work;
    worker->status.stored = worker->taken = (uint64_t)worker->unstored.last->id;
    scn_tasks_free(&worker->unstored);
    return true;
}

// Steps of a drag are held where they can be, and all else goes to the disk, in order.
static bool store_edits(scn_worker *worker, scn_error *error) {
    if (worker->unstored.first || (worker->flush && worker->taken > worker->status.stored)) {
        scn_driver_wake(worker->driver);
    }
    while (worker->unstored.first) {
        bool holding = worker->taken > worker->status.stored;
        if (!hold_next(worker) && !(holding ? commit_drag : store_rest)(worker, error)) {
            return false;
        }
    }
    if (worker->flush && !commit_drag(worker, error)) {
        return false;
    }
    worker->flush = false;
    return true;
}

static bool hand_over(scn_worker *worker, scn_error *error) {
    const scn_scene *view = scn_replica_live_view(worker->replica, error);
    if (!view) {
        return false;
    }
    scn_arena arena = {0};
    scn_strs touched = {0};
    bool all = scn_replica_take_touched(worker->replica, &arena, &touched);
    scn_arrivals arrivals = {.included = worker->taken};
    scn_handover_collect(&worker->handover, view, all ? NULL : &touched, &arrivals);
    scn_mailbox_deliver(worker->mailbox, &arrivals);
    free(touched.items);
    scn_arena_free(&arena);
    return true;
}

// While it catches up the view may lack work that is about to come back, so the level waits.
static bool show_view(scn_worker *worker, scn_error *error) {
    scn_replica_status status = scn_replica_get_status(worker->replica);
    bool catching_up = !status.caught_up && status.stuck.status == SCN_OK &&
                       scn_driver_channel(worker->driver, worker->replica);
    if (status.revision == 0 || catching_up || (status.recovering && worker->handover.given)) {
        return true;
    }
    if (!hand_over(worker, error)) {
        return false;
    }
    scn_announce_stored(worker->announcer, worker->replica, worker->store);
    return true;
}

static void set_connection(scn_worker *worker, bool online, const scn_error *problem) {
    scn_worker_status *status = &worker->status;
    if (online && !status->online) {
        scn_announcer_reread_conflicts(worker->announcer);
        scn_requester_greet(worker->requester);
    } else if (!online && status->online) {
        scn_announce_everyone_left(worker->announcer);
    }
    if (online != status->online || problem->status != status->problem.status) {
        scn_announce_connection(worker->announcer, problem);
    }
    status->online = online;
    status->problem = *problem;
}

static void review(scn_worker *worker) {
    scn_replica_status replica = {0};
    if (worker->replica) {
        replica = scn_replica_get_status(worker->replica);
    }
    const scn_error *problem = worker->store_problem.status != SCN_OK ? &worker->store_problem
                               : worker->connection_problem.status != SCN_OK
                                   ? &worker->connection_problem
                                   : &replica.stuck;
    set_connection(worker, replica.caught_up, problem);
    worker->status.unsent = replica.pending;
    worker->status.revision = replica.revision;
    worker->status.settled = replica.settled && problem->status == SCN_OK;
}

// Does whatever has become possible, and reports to the level.
static void step(void *user) {
    scn_worker *worker = user;
    bool stopping = take_orders(worker);
    scn_error *problem = &worker->store_problem;
    if ((worker->replica || open_store(worker, problem)) && store_edits(worker, problem) &&
        (stopping || (claim_name(worker, problem) && show_view(worker, problem)))) {
        problem->status = SCN_OK;
    }
    if (stopping) {
        uv_stop(&worker->loop);
        return;
    }
    review(worker);
    scn_worker_status *status = &worker->status;
    bool storing = worker->unstored.first || worker->flush;
    scn_requester_step(worker->requester, status->online, storing ? -1 : worker->last_work,
                       &status->problem);
    status->answered = scn_requester_answered(worker->requester);
    scn_mailbox_report(worker->mailbox, status, scn_announcer_take(worker->announcer));
}

static void on_wake(uv_async_t *wake) {
    step(wake->data);
}

// Tries a failing disk again, and finds what another process has put in the same store.
static void on_chores(uv_timer_t *chores) {
    scn_worker *worker = chores->data;
    if (worker->replica) {
        scn_announcer_check_position(worker->announcer,
                                     scn_replica_get_status(worker->replica).position);
    }
    step(worker);
}

static void run(void *argument) {
    scn_worker *worker = argument;
    scn_block_signals_on_this_thread();
    scn_mailbox_attend(worker->mailbox);
    worker->announcer = scn_announcer_new();
    worker->requester = scn_requester_new(worker->announcer, step, worker);
    uv_timer_init(&worker->loop, &worker->chores);
    worker->chores.data = worker;
    uv_timer_init(&worker->loop, &worker->drag);
    worker->drag.data = worker;
    uv_timer_start(&worker->chores, on_chores, 0, CHORES_MILLISECONDS);
    uv_run(&worker->loop, UV_RUN_DEFAULT);

    if (worker->driver) {
        scn_driver_stop(worker->driver);
    }
    uv_close((uv_handle_t *)&worker->chores, NULL);
    uv_close((uv_handle_t *)&worker->drag, NULL);
    uv_close((uv_handle_t *)&worker->wake, NULL);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker->loop);
    scn_replica_close(worker->replica);
    scn_handover_free(&worker->handover);
    scn_tasks_free(&worker->unstored);
    scn_requester_free(worker->requester);
    scn_announcer_free(worker->announcer);
}

static int launch(scn_worker *worker) {
    int code = uv_loop_init(&worker->loop);
    if (code != 0) {
        return code;
    }
    code = uv_async_init(&worker->loop, &worker->wake, on_wake);
    if (code == 0) {
        worker->wake.data = worker;
        code = uv_thread_create(&worker->thread, run, worker);
        if (code == 0) {
            return 0;
        }
        uv_close((uv_handle_t *)&worker->wake, NULL);
        uv_run(&worker->loop, UV_RUN_DEFAULT);
    }
    uv_loop_close(&worker->loop);
    return code;
}

static void free_worker(scn_worker *worker) {
    scn_mailbox_free(worker->mailbox);
    scn_scene_free(worker->to_publish);
    free(worker->name);
    free(worker->store);
    sodium_memzero(&worker->invite, sizeof worker->invite);
    free(worker);
}

scn_worker *scn_worker_start(const scn_invite *invite, const char *name, const char *store,
                             scn_scene *to_publish, scn_error *error) {
    scn_worker *worker = scn_alloc(sizeof *worker);
    worker->invite = *invite;
    worker->name = scn_strdup(name);
    worker->store = scn_strdup(store);
    worker->to_publish = to_publish;
    worker->mailbox = scn_mailbox_new(&worker->wake);
    json_object_seed(0); // before two threads can race to do it
    int code = launch(worker);
    if (code != 0) {
        scn_fail(error, SCN_IO, "cannot start the thread that talks to the server: %s",
                 uv_strerror(code));
        free_worker(worker);
        return NULL;
    }
    return worker;
}

scn_mailbox *scn_worker_mailbox(const scn_worker *worker) {
    return worker->mailbox;
}

bool scn_worker_stop(scn_worker *worker, scn_error *error) {
    uint64_t edits = scn_mailbox_stop(worker->mailbox);
    uv_thread_join(&worker->thread);
    uint64_t lost = edits - worker->status.stored;
    if (lost > 0) {
        scn_fail(error, SCN_IO, "%llu edits were not stored: %s", (unsigned long long)lost,
                 worker->store_problem.message);
    }
    free_worker(worker);
    return lost == 0;
}
