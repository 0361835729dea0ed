// The threads that run the hub's jobs: one of its own for commits, some for their syncs, and
// libuv's pool for the rest. Everything here is called on the loop's thread.
#ifndef SCN_DAEMON_WORKERS_H
#define SCN_DAEMON_WORKERS_H

#include "server/daemon/metrics.h"

#include <uv.h>

typedef struct scn_disk_thread {
    uv_thread_t id;
    uv_sem_t wake;
    uv_sem_t ran; // hands the rest back to the loop
    uv_async_t *done;
    scn_job *job;                   // NULL while it is free
    struct scn_disk_thread *syncer; // to be woken after this job, or NULL
    int64_t waiting_since;          // the commit's oldest write
    uint64_t started;               // the commit
    uint64_t ended;
} scn_disk_thread;

typedef struct scn_workers {
    scn_hub *hub;
    scn_metrics *metrics;
    size_t running;
    scn_disk_thread threads[1 + SCN_SYNC_JOBS]; // the writer comes first
    uv_async_t done;
} scn_workers;

bool scn_workers_start(scn_workers *workers, uv_loop_t *loop, scn_hub *hub, scn_metrics *metrics,
                       scn_error *error);
// Starts every job that the hub has. Each is handed back to the hub in a later turn.
void scn_workers_dispatch(scn_workers *workers);
// Nothing may be running. The loop must then run, to close the handle.
void scn_workers_stop(scn_workers *workers);

#endif
