// Turns waiting requests into jobs for the host's threads, and takes them up again afterwards.

#include "server/hub/request.h"
#include "server/store/format.h"

#include <assert.h>

#define QUICK_JOBS 6

struct scn_job {
    scn_job_kind kind;
    const scn_store_options *store;
    scn_db *db;                         // opened by the job if it is NULL
    SCN_VECTOR(scn_request *) requests; // none in a job that copies the write-ahead log
    scn_error error;
    int64_t store_bytes;
    scn_wal_duty duty;
};

static _Thread_local bool in_job;

bool scn_on_loop(void) {
    return !in_job;
}

static scn_job *start_job(scn_hub *hub, scn_job_kind kind) {
    scn_job *job = scn_alloc(sizeof *job);
    job->kind = kind;
    job->store = &hub->options.store;
    hub->running_of[kind]++;
    SCN_PUSH(hub->running, job);
    return job;
}

static scn_job *start_commit(scn_hub *hub) {
    scn_job *job = start_job(hub, SCN_JOB_COMMIT);
    job->db = hub->writer;
    job->duty = scn_wal_duty_now(&hub->wal);
    for (scn_request *request; (request = scn_queue_pop(&hub->writes));) {
        SCN_PUSH(job->requests, request);
    }
    return job;
}

static scn_job *start_in_pool(scn_hub *hub, scn_job_kind kind) {
    scn_job *job = start_job(hub, kind);
    job->db = hub->readers.count > 0 ? hub->readers.items[--hub->readers.count] : NULL;
    return job;
}

static scn_job *start_work(scn_hub *hub, scn_job_kind kind, scn_queue *queue) {
    scn_job *job = start_in_pool(hub, kind);
    SCN_PUSH(job->requests, scn_queue_pop(queue));
    return job;
}

scn_job *scn_hub_next_job(scn_hub *hub) {
    if (hub->wal.state == SCN_WAL_DUE) {
        hub->wal.state = SCN_WAL_COPYING;
        return start_in_pool(hub, SCN_JOB_QUICK);
    }
    if (hub->writes.first && hub->running_of[SCN_JOB_COMMIT] == 0) {
        return start_commit(hub);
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

int64_t scn_job_waiting_since(const scn_job *job) {
    return job->requests.items[0]->waiting_since;
}

static void run_commit(scn_job *job) {
    scn_commit commit = {.db = job->db};
    if (job->duty == SCN_WAL_MUST_COPY) {
        scn_db_copy_log(job->db);
    }
    scn_db_begin_write(job->db);
    for (size_t i = 0; i < job->requests.count; i++) {
        scn_request *request = job->requests.items[i];
        request->written = request->write(request, &commit);
    }
    scn_batches_flush(job->db, &commit.batches);
    job->store_bytes = scn_db_bytes(job->db);
    if (!scn_db_end(job->db, &job->error) && job->duty != SCN_WAL_LEAVE) {
        scn_db_free_log(job->db);
    }
}

static bool connect_job(scn_job *job, scn_error *error) {
    if (!job->db) {
        job->db = scn_store_connect(job->store, SCN_DB_EXISTING, error);
    }
    return job->db != NULL;
}

static void run_copy(scn_job *job) {
    if (connect_job(job, &job->error) && scn_db_make_durable(job->db, &job->error)) {
        scn_db_copy_log(job->db);
    }
}

static void run_work(scn_job *job) {
    scn_request *request = job->requests.items[0];
    if (!connect_job(job, request->error)) {
        return;
    }
    scn_db_begin_read(job->db);
    bool done = request->work(request, job->db);
    // What the work made of rows that could not be read counts for nothing.
    if (scn_db_end(job->db, request->error) && done && !request->then && request->peer) {
        scn_request_encode(request);
    }
}

void scn_job_run(scn_job *job) {
    in_job = true;
    if (job->kind == SCN_JOB_COMMIT) {
        run_commit(job);
    } else if (job->requests.count == 0) {
        run_copy(job);
    } else {
        run_work(job);
    }
    in_job = false;
}

static void go_on(scn_request *request) {
    if (request->then && request->error->status == SCN_OK) {
        request->then(request);
    } else {
        scn_request_end(request);
    }
}

// Whatever was decided while this commit ran was built on it, and fails with it.
static void fail_commit(scn_hub *hub, scn_job *job) {
    for (scn_request *request; (request = scn_queue_pop(&hub->writes));) {
        SCN_PUSH(job->requests, request);
    }
    for (size_t i = job->requests.count; i-- > 0;) {
        scn_request *request = job->requests.items[i];
        *request->error = job->error;
        hub->has_orphan_blobs = hub->has_orphan_blobs || request->staging;
        if (request->roll_back) {
            request->roll_back(request);
        }
    }
    for (size_t i = 0; i < job->requests.count; i++) {
        scn_request_end(job->requests.items[i]);
    }
    if (hub->last_error.status == SCN_OK) {
        scn_hub_emit(hub, (scn_hub_event){true, "commit_failed", .detail = job->error.message});
    }
    hub->last_error = job->error;
    hub->counters.failed_commits++;
}

static void finish_commit(scn_hub *hub, scn_job *job) {
    hub->last_commit = hub->now;
    if (job->error.status != SCN_OK) {
        fail_commit(hub, job);
        return;
    }
    scn_wal_committed(&hub->wal, job->duty, scn_db_log_pages(job->db));
    hub->counters.commits++;
    hub->counters.store_bytes = (uint64_t)job->store_bytes;
    for (size_t i = 0; i < job->requests.count; i++) {
        scn_request *request = job->requests.items[i];
        if (request->written) {
            go_on(request);
        } else {
            scn_request_write(request, request->write, request->then);
        }
    }
}

static void free_job(scn_job *job) {
    free(job->requests.items);
    free(job);
}

void scn_hub_finish_job(scn_hub *hub, scn_job *job, int64_t now) {
    hub->now = now;
    assert(scn_on_loop() && hub->running_of[job->kind] > 0);
    hub->running_of[job->kind]--;
    SCN_DROP(hub->running, job)
    if (job->kind == SCN_JOB_COMMIT) {
        finish_commit(hub, job);
    } else {
        if (job->db) {
            SCN_PUSH(hub->readers, job->db);
        }
        if (job->requests.count == 0) {
            hub->wal.state = SCN_WAL_RESTING;
        } else {
            go_on(job->requests.items[0]);
        }
    }
    free_job(job);
    scn_hub_advance(hub);
}

void scn_hub_run_jobs(scn_hub *hub, int64_t now) {
    for (scn_job *job; (job = scn_hub_next_job(hub));) {
        scn_job_run(job);
        scn_hub_finish_job(hub, job, now);
    }
}

void scn_hub_free_jobs(scn_hub *hub) {
    for (size_t i = 0; i < hub->running.count; i++) {
        if (hub->running.items[i]->kind != SCN_JOB_COMMIT) {
            scn_db_close(hub->running.items[i]->db);
        }
        free_job(hub->running.items[i]);
    }
    for (size_t i = 0; i < hub->readers.count; i++) {
        scn_db_close(hub->readers.items[i]);
    }
    free(hub->running.items);
    free(hub->readers.items);
}
