// Turns waiting requests into jobs for the host's threads, and takes them up again afterwards.

#include "server/hub/job.h"
#include "server/store/format.h"

#include <assert.h>

#define QUICK_JOBS 6

static _Thread_local bool in_job;

bool scn_on_loop(void) {
    return !in_job;
}

scn_job *scn_job_new(scn_hub *hub, scn_job_kind kind, void (*run)(scn_job *job)) {
    scn_job *job = scn_alloc(sizeof *job);
    job->kind = kind;
    job->options = &hub->options;
    job->run = run;
    if (kind == SCN_JOB_COMMIT) {
        job->db = hub->writer;
    } else if (hub->readers.count > 0) {
        job->db = hub->readers.items[--hub->readers.count];
    }
    hub->running_of[kind]++;
    SCN_PUSH(hub->jobs, job);
    return job;
}

bool scn_job_connect(scn_job *job, scn_error *error) {
    if (!job->db) {
        job->db = scn_store_connect(&job->options->store, SCN_DB_EXISTING, error);
    }
    return job->db != NULL;
}

void scn_job_pass_on(scn_request *request) {
    if (request->then && request->error->status == SCN_OK) {
        request->then(request);
    } else {
        scn_request_end(request);
    }
}

static void run_work(scn_job *job) {
    scn_request *request = job->requests.items[0];
    if (!scn_job_connect(job, request->error)) {
        return;
    }
    scn_db_begin_read(job->db);
    bool done = request->work(request, job->db);
    // What the work made of rows that could not be read counts for nothing.
    if (scn_db_end(job->db, request->error) && done && !request->then && request->peer) {
        scn_request_encode(request);
    }
}

static void conclude_work(scn_hub *hub, scn_job *job) {
    (void)hub;
    scn_job_pass_on(job->requests.items[0]);
}

static scn_job *start_work(scn_hub *hub, scn_job_kind kind, scn_queue *queue) {
    scn_job *job = scn_job_new(hub, kind, run_work);
    job->conclude = conclude_work;
    scn_request *request = scn_queue_pop(queue);
    SCN_PUSH(job->requests, request);
    if (request->peer) {
        scn_queue_end_turn(queue, request->peer->connection);
    }
    return job;
}

// SQLite syncs only a copy that no commit has overtaken, and would leave the rest to the writer.
static void run_copy(scn_job *job) {
    if (scn_job_connect(job, NULL) && scn_db_make_durable(job->db, NULL)) {
        job->halts =
            !scn_db_copy_log(job->db, &job->error) || !scn_db_sync_file(job->db, &job->error);
    }
}

static void copied(scn_hub *hub, scn_job *job) {
    (void)job;
    hub->wal.state = SCN_WAL_RESTING;
}

static scn_job *start_copy(scn_hub *hub) {
    scn_job *job = scn_job_new(hub, SCN_JOB_QUICK, run_copy);
    job->ran = copied;
    hub->wal.state = SCN_WAL_COPYING;
    return job;
}

scn_job *scn_hub_next_job(scn_hub *hub) {
    if (scn_hub_has_halted(hub, NULL)) {
        return NULL;
    }
    scn_job *job = hub->wal.state == SCN_WAL_DUE ? start_copy(hub) : scn_commit_start(hub);
    if (job) {
        return job;
    }
    if (hub->quick_work.first && hub->running_of[SCN_JOB_QUICK] < QUICK_JOBS) {
        return start_work(hub, SCN_JOB_QUICK, &hub->quick_work);
    }
    if (hub->long_work.first && hub->running_of[SCN_JOB_LONG] < SCN_LONG_JOBS) {
        return start_work(hub, SCN_JOB_LONG, &hub->long_work);
    }
    return NULL;
}

scn_job_kind scn_job_kind_of(const scn_job *job) {
    return job->kind;
}

void scn_job_run(scn_job *job) {
    in_job = true;
    job->run(job);
    in_job = false;
}

static void free_job(scn_hub *hub, scn_job *job) {
    SCN_DROP(hub->jobs, job)
    free(job->requests.items);
    free(job);
}

static void conclude_held(scn_hub *hub) {
    while (hub->held.count > 0 && hub->held.items[0]->awaited == 0 &&
           !scn_hub_has_halted(hub, NULL)) {
        scn_job *job = hub->held.items[0];
        hub->held.count--;
        memmove((void *)hub->held.items, (void *)(hub->held.items + 1),
                hub->held.count * sizeof(scn_job *));
        job->conclude(hub, job);
        free_job(hub, job);
    }
}

void scn_hub_finish_job(scn_hub *hub, scn_job *job, int64_t now) {
    hub->now = now;
    assert(scn_on_loop() && hub->running_of[job->kind] > 0);
    hub->running_of[job->kind]--;
    if (job->db && job->db != hub->writer) {
        SCN_PUSH(hub->readers, job->db);
    }
    job->db = NULL;
    if (job->halts && !scn_hub_has_halted(hub, NULL)) {
        hub->halt = job->error;
        scn_hub_emit(hub, (scn_hub_event){true, "sync_failed", .detail = job->error.message});
    }
    if (job->ran) {
        job->ran(hub, job);
    }
    if (!job->conclude) {
        free_job(hub, job);
    } else if (!job->overlaps) {
        SCN_PUSH(hub->held, job);
    }
    conclude_held(hub);
    scn_hub_advance(hub);
}

bool scn_hub_has_halted(const scn_hub *hub, scn_error *error) {
    if (hub->halt.status != SCN_OK && error) {
        *error = hub->halt;
    }
    return hub->halt.status != SCN_OK;
}

void scn_hub_run_jobs(scn_hub *hub, int64_t now) {
    for (scn_job *job; (job = scn_hub_next_job(hub));) {
        for (scn_job *sync; job; job = sync) {
            sync = scn_job_sync_of(job);
            scn_job_run(job);
            scn_hub_finish_job(hub, job, now);
        }
    }
}

void scn_hub_free_jobs(scn_hub *hub) {
    for (size_t i = 0; i < hub->jobs.count; i++) {
        scn_job *job = hub->jobs.items[i];
        if (job->db != hub->writer) {
            scn_db_close(job->db);
        }
        free(job->requests.items);
        free(job);
    }
    for (size_t i = 0; i < hub->readers.count; i++) {
        scn_db_close(hub->readers.items[i]);
    }
    free(hub->jobs.items);
    free(hub->held.items);
    free(hub->readers.items);
}
