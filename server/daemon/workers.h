// The threads that run the hub's jobs: one of its own for commits, and libuv's pool for the rest.
// Everything here is called on the loop's thread.
#ifndef SCN_DAEMON_WORKERS_H
#define SCN_DAEMON_WORKERS_H

#include "server/daemon/metrics.h"

#include <uv.h>

typedef struct scn_workers {
    scn_hub *hub;
    scn_metrics *metrics;
    size_t running;
    uv_thread_t writer;
    uv_sem_t wake;
    uv_sem_t written; // hands `commit` and `commit_nanoseconds` back to the loop
    uv_async_t done;
    scn_job *commit;
    uint64_t commit_nanoseconds;
} scn_workers;

bool scn_workers_start(scn_workers *workers, uv_loop_t *loop, scn_hub *hub, scn_metrics *metrics,
                       scn_error *error);
// Starts every job that the hub has. Each is handed back to the hub in a later turn.
void scn_workers_dispatch(scn_workers *workers);
// Nothing may be running. The loop must then run, to close the handle.
void scn_workers_stop(scn_workers *workers);

#endif
