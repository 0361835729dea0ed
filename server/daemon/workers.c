#include "server/daemon/workers.h"

#include "server/daemon/log.h"

#include <assert.h>

typedef struct pool_job {
    uv_work_t work;
    scn_workers *workers;
    scn_job *job;
} pool_job;

static void write_commits(void *argument) {
    scn_workers *workers = argument;
    for (uv_sem_wait(&workers->wake); workers->commit; uv_sem_wait(&workers->wake)) {
        uint64_t start = uv_hrtime();
        scn_job_run(workers->commit);
        workers->commit_nanoseconds = uv_hrtime() - start;
        uv_sem_post(&workers->written);
        uv_async_send(&workers->done);
    }
}

static void finish(scn_workers *workers, scn_job *job) {
    workers->running--;
    scn_hub_finish_job(workers->hub, job, scn_wall_clock());
}

static void on_commit_done(uv_async_t *handle) {
    scn_workers *workers = handle->data;
    if (uv_sem_trywait(&workers->written) != 0) {
        return;
    }
    scn_job *job = workers->commit;
    workers->commit = NULL;
    // The hub's clock counts whole milliseconds, and may be set back.
    double written = (double)workers->commit_nanoseconds / 1e9;
    double waited = (double)(scn_wall_clock() - scn_job_waiting_since(job)) / 1e3;
    scn_histogram_add(&workers->metrics->disk_sync, written);
    scn_histogram_add(&workers->metrics->commit, waited > written ? waited : written);
    finish(workers, job);
}

static void run_in_pool(uv_work_t *work) {
    scn_job_run(((pool_job *)work)->job);
}

static void on_pool_done(uv_work_t *work, int status) {
    (void)status;
    pool_job *done = (pool_job *)work;
    finish(done->workers, done->job);
    free(done);
}

bool scn_workers_start(scn_workers *workers, uv_loop_t *loop, scn_hub *hub, scn_metrics *metrics,
                       scn_error *error) {
    *workers = (scn_workers){.hub = hub, .metrics = metrics, .done.data = workers};
    if (uv_sem_init(&workers->wake, 0) != 0 || uv_sem_init(&workers->written, 0) != 0 ||
        uv_async_init(loop, &workers->done, on_commit_done) != 0 ||
        uv_thread_create(&workers->writer, write_commits, workers) != 0) {
        return scn_fail(error, SCN_IO, "cannot start a thread; raise the limit on processes");
    }
    return true;
}

void scn_workers_dispatch(scn_workers *workers) {
    for (scn_job *job; (job = scn_hub_next_job(workers->hub));) {
        workers->running++;
        if (scn_job_kind_of(job) == SCN_JOB_COMMIT) {
            assert(!workers->commit);
            workers->commit = job;
            uv_sem_post(&workers->wake);
        } else {
            pool_job *queued = scn_alloc(sizeof *queued);
            queued->workers = workers;
            queued->job = job;
            uv_queue_work(workers->done.loop, &queued->work, run_in_pool, on_pool_done);
        }
    }
}

void scn_workers_stop(scn_workers *workers) {
    assert(workers->running == 0);
    uv_sem_post(&workers->wake);
    uv_thread_join(&workers->writer);
    uv_sem_destroy(&workers->wake);
    uv_sem_destroy(&workers->written);
    uv_close((uv_handle_t *)&workers->done, NULL);
}
