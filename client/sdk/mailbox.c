// The worker as the level's thread sees it.
#include "client/sdk/worker_state.h"

#include <sodium.h>

void scn_jobs_push(scn_jobs *jobs, scn_job *job) {
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

scn_job *scn_jobs_pop(scn_jobs *jobs) {
    scn_job *job = jobs->first;
    jobs->first = job ? job->next : NULL;
    return job;
}

void scn_job_free(scn_job *job) {
    scn_diff_free(&job->diff);
    free(job->message);
    free(job->gesture);
    json_decref(job->request);
    free(job);
}

void scn_jobs_free(scn_jobs *jobs) {
    while (jobs->first) {
        scn_job_free(scn_jobs_pop(jobs));
    }
}

static void free_worker(scn_worker *worker) {
    scn_mailbox *mailbox = &worker->mailbox;
    scn_jobs_free(&mailbox->jobs);
    scn_arrivals_free(&mailbox->arrivals);
    json_decref(mailbox->selection);
    json_decref(mailbox->news);
    uv_cond_destroy(&mailbox->changed);
    uv_mutex_destroy(&mailbox->lock);
    scn_scene_free(worker->to_publish);
    free(worker->name);
    free(worker->store);
    sodium_memzero(&worker->invite, sizeof worker->invite);
    free(worker);
}

static void on_wake(uv_async_t *wake) {
    scn_worker_step(wake->data);
}

static int launch(scn_worker *worker) {
    int code = uv_loop_init(&worker->loop);
    if (code != 0) {
        return code;
    }
    code = uv_async_init(&worker->loop, &worker->wake, on_wake);
    if (code == 0) {
        worker->wake.data = worker;
        code = uv_thread_create(&worker->thread, scn_worker_run, worker);
        if (code == 0) {
            return 0;
        }
        uv_close((uv_handle_t *)&worker->wake, NULL);
        uv_run(&worker->loop, UV_RUN_DEFAULT);
    }
    uv_loop_close(&worker->loop);
    return code;
}

scn_worker *scn_worker_start(const scn_invite *invite, const char *name, const char *store,
                             scn_scene *to_publish, scn_error *error) {
    scn_worker *worker = scn_alloc(sizeof *worker);
    worker->invite = *invite;
    worker->name = scn_strdup(name);
    worker->store = scn_strdup(store);
    worker->to_publish = to_publish;
    if (uv_mutex_init(&worker->mailbox.lock) != 0 || uv_cond_init(&worker->mailbox.changed) != 0) {
        abort(); // only for want of memory
    }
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

bool scn_worker_stop(scn_worker *worker, scn_error *error) {
    scn_mailbox *mailbox = &worker->mailbox;
    // The lock keeps the worker from closing the handle while it is being signalled.
    uv_mutex_lock(&mailbox->lock);
    mailbox->stopping = true;
    uv_async_send(&worker->wake);
    uv_mutex_unlock(&mailbox->lock);
    uv_thread_join(&worker->thread);
    uint64_t lost = mailbox->edits - worker->status.stored;
    if (lost > 0) {
        scn_fail(error, SCN_IO, "%llu edits were not stored: %s", (unsigned long long)lost,
                 worker->store_problem.message);
    }
    free_worker(worker);
    return lost == 0;
}

static int64_t post(scn_worker *worker, scn_job *job) {
    scn_mailbox *mailbox = &worker->mailbox;
    job->worker = worker;
    uv_mutex_lock(&mailbox->lock);
    int64_t id = job->request ? ++mailbox->requests : (int64_t)++mailbox->edits;
    job->id = id;
    scn_jobs_push(&mailbox->jobs, job);
    uv_mutex_unlock(&mailbox->lock);
    uv_async_send(&worker->wake);
    return id;
}

void scn_worker_edit(scn_worker *worker, const scn_diff *diff, const char *message,
                     const char *gesture) {
    scn_job *job = scn_alloc(sizeof *job);
    scn_diff_append(&job->diff, diff);
    job->message = scn_strdup(message);
    job->gesture = scn_strdup(gesture);
    post(worker, job);
}

int64_t scn_worker_ask(scn_worker *worker, json_t *request) {
    scn_job *job = scn_alloc(sizeof *job);
    job->request = request;
    return post(worker, job);
}

void scn_worker_select(scn_worker *worker, json_t *ids) {
    uv_mutex_lock(&worker->mailbox.lock);
    json_t *unseen = worker->mailbox.selection;
    worker->mailbox.selection = ids;
    uv_mutex_unlock(&worker->mailbox.lock);
    json_decref(unseen);
    uv_async_send(&worker->wake);
}

static scn_worker_status current_status(const scn_mailbox *mailbox) {
    scn_worker_status status = mailbox->status;
    status.settled &= status.stored == mailbox->edits && status.answered == mailbox->requests;
    return status;
}

scn_worker_status scn_worker_get_status(scn_worker *worker) {
    uv_mutex_lock(&worker->mailbox.lock);
    scn_worker_status status = current_status(&worker->mailbox);
    uv_mutex_unlock(&worker->mailbox.lock);
    return status;
}

void scn_worker_take_arrivals(scn_worker *worker, scn_arrivals *arrivals) {
    scn_mailbox *mailbox = &worker->mailbox;
    uv_mutex_lock(&mailbox->lock);
    *arrivals = mailbox->arrivals;
    mailbox->arrivals = (scn_arrivals){.included = arrivals->included};
    uv_mutex_unlock(&mailbox->lock);
}

json_t *scn_worker_take_news(scn_worker *worker) {
    uv_mutex_lock(&worker->mailbox.lock);
    json_t *news = worker->mailbox.news;
    worker->mailbox.news = NULL;
    uv_mutex_unlock(&worker->mailbox.lock);
    return news;
}

static bool may_pass(scn_status problem) {
    return problem == SCN_OK || problem == SCN_UNREACHABLE || problem == SCN_STORAGE;
}

bool scn_worker_wait(scn_worker *worker, int milliseconds, scn_error *error) {
    scn_mailbox *mailbox = &worker->mailbox;
    uint64_t deadline = uv_hrtime() + (uint64_t)(milliseconds > 0 ? milliseconds : 0) * 1000000;
    uv_mutex_lock(&mailbox->lock);
    scn_worker_status status = current_status(mailbox);
    for (uint64_t now = uv_hrtime();
         !status.settled && may_pass(status.problem.status) && now < deadline; now = uv_hrtime()) {
        uv_cond_timedwait(&mailbox->changed, &mailbox->lock, deadline - now);
        status = current_status(mailbox);
    }
    uv_mutex_unlock(&mailbox->lock);
    if (status.settled) {
        return true;
    }
    if (status.problem.status != SCN_OK) {
        return scn_fail(error, status.problem.status, "%s", status.problem.message);
    }
    return scn_fail(error, SCN_UNREACHABLE, "the server has not finished after %d ms; wait longer",
                    milliseconds);
}
