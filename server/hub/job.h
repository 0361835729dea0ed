// A job, as jobs.c and commits.c see it. While a thread runs it, the loop leaves it alone.
#ifndef SCN_HUB_JOB_H
#define SCN_HUB_JOB_H

#include "server/hub/request.h"

struct scn_job {
    scn_job_kind kind;
    const scn_hub_options *options;
    scn_db *db; // opened by the job if it is NULL
    void (*run)(scn_job *job);
    void (*ran)(scn_hub *hub, scn_job *job); // on the loop, at once; may be NULL
    // On the loop, once all that it wrote or may have read is on disk; may be NULL.
    void (*conclude)(scn_hub *hub, scn_job *job);
    SCN_VECTOR(scn_request *) requests;
    scn_error error;
    bool halts; // its error leaves unknown what is on the disk

    // Of a commit and its sync.
    scn_job *partner; // the other of the two, when the commit overlaps
    bool overlaps;    // it has been among the held jobs since it started
    int awaited;      // how many of the two have yet to be finished
    bool committed;
    scn_wal_duty duty;
    int64_t wal_pages;
    int64_t store_bytes;
    uint64_t sync_ns;
};

scn_job *scn_job_new(scn_hub *hub, scn_job_kind kind, void (*run)(scn_job *job));
bool scn_job_connect(scn_job *job, scn_error *error);
// Ends a request's work or write, and takes it to its next step.
void scn_job_pass_on(scn_request *request);

// NULL when no write waits, or it must wait longer.
scn_job *scn_commit_start(scn_hub *hub);

#endif
