#include "server/daemon/workers.h"

#include "server/daemon/log.h"

#include <assert.h>

#define SYNCER_STACK_BYTES ((size_t)1 << 20)

typedef struct pool_job {
    uv_work_t work;
    scn_workers *workers;
    scn_job *job;
} pool_job;

static void run_disk_jobs(void *argument) {
    scn_disk_thread *thread = argument;
    for (uv_sem_wait(&thread->wake); thread->job; uv_sem_wait(&thread->wake)) {
        scn_job_run(thread->job);
        thread->ended = uv_hrtime();
        if (thread->syncer) {
            uv_sem_post(&thread->syncer->wake);
        }
        uv_sem_post(&thread->ran);
        uv_async_send(thread->done);
    }
}

static void finish(scn_workers *workers, scn_job *job) {
    workers->running--;
    scn_hub_finish_job(workers->hub, job, scn_wall_clock());
}

static void count_commit(scn_metrics *metrics, const scn_disk_thread *thread) {
    // The hub's clock counts whole milliseconds, and may be set back.
    double written = (double)(thread->ended - thread->started) / 1e9;
    double waited = (double)(scn_wall_clock() - thread->waiting_since) / 1e3;
    scn_histogram_add(&metrics->disk_sync, written);
    scn_histogram_add(&metrics->commit, waited > written ? waited : written);
}

static void on_disk_done(uv_async_t *handle) {
    scn_workers *workers = handle->data;
    for (size_t i = 0; i < SCN_COUNT(workers->threads); i++) {
        scn_disk_thread *thread = &workers->threads[i];
        scn_job *job = thread->job;
        if (!job || uv_sem_trywait(&thread->ran) != 0) {
            continue;
        }
        if (!thread->syncer) {
            count_commit(workers->metrics, thread);
        }
        thread->job = NULL;
        finish(workers, job);
    }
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
    bool started = uv_async_init(loop, &workers->done, on_disk_done) == 0;
    for (size_t i = 0; started && i < SCN_COUNT(workers->threads); i++) {
        scn_disk_thread *thread = &workers->threads[i];
        uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, i ? SYNCER_STACK_BYTES : 0};
        thread->done = &workers->done;
        started = uv_sem_init(&thread->wake, 0) == 0 && uv_sem_init(&thread->ran, 0) == 0 &&
                  uv_thread_create_ex(&thread->id, &options, run_disk_jobs, thread) == 0;
    }
    return started ||
           scn_fail(error, SCN_IO, "cannot start a thread; raise the limit on processes");
}

// `thread` is the first that may take it.
static scn_disk_thread *assign(scn_workers *workers, scn_disk_thread *thread, scn_job *job,
                               const scn_job *commit) {
    while (thread->job) {
        thread++;
        assert(job != commit && thread < workers->threads + SCN_COUNT(workers->threads));
    }
    workers->running++;
    thread->job = job;
    thread->waiting_since = scn_job_waiting_since(commit);
    thread->started = uv_hrtime();
    return thread;
}

static void start_commit(scn_workers *workers, scn_job *commit) {
    scn_job *sync = scn_job_sync_of(commit);
    scn_disk_thread *writer = assign(workers, workers->threads, commit, commit);
    writer->syncer = sync ? assign(workers, writer + 1, sync, commit) : NULL;
    uv_sem_post(&writer->wake);
}

void scn_workers_dispatch(scn_workers *workers) {
    for (scn_job *job; (job = scn_hub_next_job(workers->hub));) {
        if (scn_job_kind_of(job) == SCN_JOB_COMMIT) {
            start_commit(workers, job);
            continue;
        }
        pool_job *queued = scn_alloc(sizeof *queued);
        queued->workers = workers;
        queued->job = job;
        workers->running++;
        uv_queue_work(workers->done.loop, &queued->work, run_in_pool, on_pool_done);
    }
}

void scn_workers_stop(scn_workers *workers) {
    assert(workers->running == 0);
    for (size_t i = 0; i < SCN_COUNT(workers->threads); i++) {
        scn_disk_thread *thread = &workers->threads[i];
        uv_sem_post(&thread->wake);
        uv_thread_join(&thread->id);
        uv_sem_destroy(&thread->wake);
        uv_sem_destroy(&thread->ran);
    }
    uv_close((uv_handle_t *)&workers->done, NULL);
}
