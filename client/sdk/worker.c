// The worker's thread: it stores the level's edits, keeps the replica connected, and reports back.
#include "client/platform/folder.h"
#include "client/platform/paths.h"
#include "client/platform/system.h"
#include "client/sdk/worker_state.h"

#define CHORES_MILLISECONDS 1000

static void on_connected(void *user, const scn_message *hello) {
    scn_worker *worker = user;
    snprintf(worker->status.user, sizeof worker->status.user, "%.*s",
             SCN_FMT(scn_get_str(hello->header, "user")));
    worker->link_problem.status = SCN_OK;
}

static void on_lost(void *user, const scn_error *error) {
    scn_worker *worker = user;
    worker->link_problem = *error;
    scn_worker_step(worker);
}

static void on_progress(void *user, scn_replica *replica) {
    (void)replica;
    scn_worker_step(user);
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
                                   .track_touched = true,
                                   .on_event = scn_news_from_replica,
                                   .context = worker};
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

static bool take_jobs(scn_worker *worker) {
    scn_mailbox *mailbox = &worker->mailbox;
    uv_mutex_lock(&mailbox->lock);
    scn_jobs jobs = mailbox->jobs;
    json_t *selection = mailbox->selection;
    bool stopping = mailbox->stopping;
    mailbox->jobs = (scn_jobs){0};
    mailbox->selection = NULL;
    uv_mutex_unlock(&mailbox->lock);
    for (scn_job *job = NULL; (job = scn_jobs_pop(&jobs)) != NULL;) {
        scn_jobs_push(job->request ? &worker->unasked : &worker->unstored, job);
        worker->last_request = job->request ? job->id : worker->last_request;
    }
    if (selection && !json_equal(selection, worker->selection)) {
        json_decref(worker->selection);
        worker->selection = json_incref(selection);
        worker->selection_sent = false;
    }
    json_decref(selection);
    return stopping;
}

// The edits stay in memory until the disk has them.
static bool store_edits(scn_worker *worker, scn_error *error) {
    if (!worker->unstored.first) {
        return true;
    }
    if (!scn_replica_begin(worker->replica, error)) {
        return false;
    }
    int64_t work = 0;
    for (scn_job *job = worker->unstored.first; job; job = job->next) {
        scn_work_options options = {job->message, job->gesture, .compose = job->gesture != NULL,
                                    .unchecked = true};
        scn_replica_add(worker->replica, &job->diff, &options, &work, NULL);
    }
    if (!scn_replica_commit(worker->replica, error)) {
        return false;
    }
    worker->last_work = work;
    worker->status.stored = (uint64_t)worker->unstored.last->id;
    scn_jobs_free(&worker->unstored);
    scn_driver_wake(worker->driver);
    return true;
}

// While it catches up the view may lack work that is about to come back, so the level waits.
static bool show_view(scn_worker *worker, scn_error *error) {
    scn_replica_status status = scn_replica_get_status(worker->replica);
    bool catching_up = !status.caught_up && status.stuck.status == SCN_OK &&
                       scn_driver_channel(worker->driver, worker->replica);
    if (status.revision == 0 || catching_up || (status.recovering && worker->handed_over)) {
        return true;
    }
    if (!scn_hand_over(worker, error)) {
        return false;
    }
    scn_news_conflicts(worker);
    scn_news_asides(worker);
    return true;
}

static void note_connection(scn_worker *worker, bool online, const scn_error *problem) {
    scn_worker_status *status = &worker->status;
    if (online && !status->online) {
        worker->selection_sent = false;
        worker->conflicts_changed = true;
        scn_asking_who(worker);
    } else if (!online && status->online) {
        scn_news_everyone_left(worker);
    }
    if (online != status->online || problem->status != status->problem.status) {
        json_t *event = scn_news_event(SCN_EVENT_CONNECTION);
        if (problem->status != SCN_OK) {
            scn_set_text(event, "code", scn_status_name(problem->status));
            scn_set_text(event, "text", problem->message);
        }
        scn_news_post(worker, "connection", event);
    }
    status->online = online;
    status->problem = *problem;
}

static void review(scn_worker *worker) {
    scn_replica_status replica = {0};
    if (worker->replica) {
        replica = scn_replica_get_status(worker->replica);
    }
    const scn_error *problem = worker->store_problem.status != SCN_OK  ? &worker->store_problem
                               : worker->link_problem.status != SCN_OK ? &worker->link_problem
                                                                       : &replica.stuck;
    note_connection(worker, replica.caught_up, problem);
    worker->status.unsent = replica.pending;
    worker->status.revision = replica.revision;
    worker->status.settled = replica.settled && problem->status == SCN_OK;
}

static void report(scn_worker *worker) {
    if (!worker->unasked.first && worker->asked.count == 0) {
        worker->status.answered = worker->last_request;
    }
    scn_mailbox *mailbox = &worker->mailbox;
    uv_mutex_lock(&mailbox->lock);
    mailbox->status = worker->status;
    if (!mailbox->news) {
        mailbox->news = worker->news;
    } else if (worker->news) {
        json_object_update(mailbox->news, worker->news);
        json_decref(worker->news);
    }
    worker->news = NULL;
    uv_cond_broadcast(&mailbox->changed);
    uv_mutex_unlock(&mailbox->lock);
}

void scn_worker_step(scn_worker *worker) {
    bool stopping = take_jobs(worker);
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
    scn_asking_step(worker);
    report(worker);
}

// Tries a failing disk again, and finds what another process has put in the same store.
static void on_chores(uv_timer_t *chores) {
    scn_worker *worker = chores->data;
    worker->conflicts_changed |=
        worker->replica &&
        worker->conflicts_position != scn_replica_get_status(worker->replica).position;
    scn_worker_step(worker);
}

static void release(scn_worker *worker) {
    scn_replica_close(worker->replica);
    scn_scene_free(worker->handed_over);
    scn_jobs_free(&worker->unstored);
    scn_jobs_free(&worker->unasked);
    for (size_t i = 0; i < worker->asked.count; i++) {
        scn_job_free(worker->asked.items[i]);
    }
    free(worker->asked.items);
    json_t *owned[] = {worker->news, worker->selection, worker->conflicts, worker->locks,
                       worker->people};
    for (size_t i = 0; i < SCN_COUNT(owned); i++) {
        json_decref(owned[i]);
    }
}

void scn_worker_run(void *argument) {
    scn_worker *worker = argument;
    scn_block_signals_on_this_thread();
    worker->conflicts = json_object();
    worker->locks = json_object();
    worker->people = json_object();
    worker->conflicts_changed = true;
    worker->asides_changed = true;
    uv_timer_init(&worker->loop, &worker->chores);
    worker->chores.data = worker;
    uv_timer_start(&worker->chores, on_chores, 0, CHORES_MILLISECONDS);
    uv_run(&worker->loop, UV_RUN_DEFAULT);

    if (worker->driver) {
        scn_driver_stop(worker->driver);
    }
    uv_close((uv_handle_t *)&worker->chores, NULL);
    uv_close((uv_handle_t *)&worker->wake, NULL);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker->loop);
    release(worker);
}
