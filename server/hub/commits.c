// The writer's jobs. A commit takes every waiting write into one transaction, and syncs it.
//
// On a slow disk an edit would wait for the sync before its own as well. So there commits overlap:
// each leaves its sync to a job of its own, and the next may start meanwhile. SQLite's readers then
// see a commit before it is on disk, so every job that ends from its start on is held behind it:
//
//     commit 1   write ... sync ............ told
//     commit 2             write ... sync ............ told
//     a read               read            told
//
// Nor can such a commit be taken back, so if its sync fails the hub halts.

#include "server/hub/branch.h"
#include "server/hub/job.h"

#define NS_IN_MS 1000000
// The disk is slow while each of the last few syncs has taken this long.
#define SLOW_SYNC_MS 2
#define SLOW_SYNCS 4

static uint64_t read_clock(const scn_job *job) {
    return job->options->clock_ns ? job->options->clock_ns() : 0;
}

static void time_the_disk(scn_hub *hub, uint64_t sync_ns) {
    hub->sync_ms = (int64_t)(sync_ns / NS_IN_MS);
    hub->slow_syncs = hub->sync_ms >= SLOW_SYNC_MS ? hub->slow_syncs + 1 : 0;
}

// On the writer.

static void write_requests(scn_job *job) {
    scn_commit commit = {.db = job->db};
    for (size_t i = 0; i < job->requests.count; i++) {
        scn_request *request = job->requests.items[i];
        if (request->touches_room) {
            scn_branches_touch(job->db, request->room->project->id, request->room->id);
        }
        request->written = request->write(request, &commit);
    }
    scn_batches_flush(job->db, &commit.batches);
}

static void run_commit(scn_job *job) {
    scn_job *sync = job->partner;
    job->halts = job->duty == SCN_WAL_MUST_COPY && !scn_db_copy_log(job->db, &job->error);
    // A file that is opened after a write may never hear that the write has failed.
    if (job->halts || (sync && !scn_job_connect(sync, &job->error))) {
        return;
    }
    (sync ? scn_db_begin_unsynced : scn_db_begin_write)(job->db);
    write_requests(job);
    job->store_bytes = scn_db_bytes(job->db);
    uint64_t start = read_clock(job);
    job->committed = scn_db_end(job->db, &job->error);
    job->sync_ns = read_clock(job) - start;
    job->wal_pages = job->committed ? scn_db_log_pages(job->db) : 0;
    if (!job->committed && job->duty != SCN_WAL_LEAVE) {
        scn_db_free_log(job->db);
    }
    if (sync) {
        sync->wal_pages = job->wal_pages;
    }
}

static void run_sync(scn_job *job) {
    uint64_t start = read_clock(job);
    job->halts = job->wal_pages > 0 && !scn_db_sync_log(job->db, &job->error);
    job->sync_ns = read_clock(job) - start;
}

// On the loop.

// Whatever was decided since this commit started was built on it, and fails with it.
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

static void conclude_commit(scn_hub *hub, scn_job *job) {
    hub->last_commit = hub->now;
    if (!job->committed) {
        hub->writer_busy = false;
        fail_commit(hub, job);
        return;
    }
    hub->counters.commits++;
    hub->counters.store_bytes = (uint64_t)job->store_bytes;
    for (size_t i = 0; i < job->requests.count; i++) {
        scn_request *request = job->requests.items[i];
        if (request->touches_room) {
            request->room->untouched = false;
        }
        if (request->written) {
            scn_job_pass_on(request);
        } else {
            scn_request_write(request, request->write, request->then);
        }
    }
}

static void commit_ran(scn_hub *hub, scn_job *job) {
    job->awaited--;
    hub->writer_busy = !job->committed;
    scn_wal_committed(&hub->wal, job->duty, job->wal_pages);
    if (!job->overlaps && job->wal_pages > 0) {
        time_the_disk(hub, job->sync_ns);
    }
}

static void sync_ran(scn_hub *hub, scn_job *job) {
    job->partner->awaited--;
    if (job->wal_pages > 0) {
        time_the_disk(hub, job->sync_ns);
    }
}

// Commits that overlap are spread out, or the first few edits would take up all the threads.
int64_t scn_commit_due(const scn_hub *hub) {
    size_t syncs = hub->running_of[SCN_JOB_SYNC];
    if (!hub->writes.first || hub->writer_busy || syncs == SCN_SYNC_JOBS) {
        return INT64_MAX;
    }
    bool clock_was_set_back = hub->now < hub->commit_started;
    return syncs == 0 || clock_was_set_back
               ? hub->now
               : hub->commit_started + 1 + hub->sync_ms / SCN_SYNC_JOBS;
}

scn_job *scn_commit_start(scn_hub *hub) {
    if (scn_commit_due(hub) > hub->now) {
        return NULL;
    }
    scn_job *job = scn_job_new(hub, SCN_JOB_COMMIT, run_commit);
    job->ran = commit_ran;
    job->conclude = conclude_commit;
    job->duty = scn_wal_duty_now(&hub->wal);
    job->overlaps = hub->slow_syncs >= SLOW_SYNCS;
    job->awaited = 1 + job->overlaps;
    if (job->overlaps) {
        job->partner = scn_job_new(hub, SCN_JOB_SYNC, run_sync);
        job->partner->ran = sync_ran;
        job->partner->partner = job;
        SCN_PUSH(hub->held, job);
    }
    for (scn_request *request; (request = scn_queue_pop(&hub->writes));) {
        SCN_PUSH(job->requests, request);
    }
    hub->writer_busy = true;
    hub->commit_started = hub->now;
    return job;
}

scn_job *scn_job_sync_of(const scn_job *job) {
    return job->kind == SCN_JOB_COMMIT ? job->partner : NULL;
}

int64_t scn_job_waiting_since(const scn_job *job) {
    return job->requests.items[0]->waiting_since;
}
