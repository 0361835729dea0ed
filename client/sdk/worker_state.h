// What the worker's own files share.
#ifndef SCN_SDK_WORKER_STATE_H
#define SCN_SDK_WORKER_STATE_H

#include "client/replica/driver.h"
#include "client/sdk/worker.h"

#include <scenesync/scenesync.h>
#include <uv.h>

// An edit, or a request if `request` is set.
typedef struct scn_job {
    struct scn_job *next;
    scn_worker *worker;
    scn_diff diff;
    char *message;
    char *gesture;
    json_t *request;
    int64_t id;
    int64_t after_work; // a request waits until this has left the outbox; 0 until that is known
} scn_job;

typedef struct scn_jobs {
    scn_job *first;
    scn_job *last;
} scn_jobs;

void scn_jobs_push(scn_jobs *jobs, scn_job *job);
scn_job *scn_jobs_pop(scn_jobs *jobs); // NULL when there is none
void scn_job_free(scn_job *job);
void scn_jobs_free(scn_jobs *jobs);

// All of this is guarded by `lock`.
typedef struct scn_mailbox {
    uv_mutex_t lock;
    uv_cond_t changed;
    scn_jobs jobs;
    json_t *selection;
    uint64_t edits;
    int64_t requests;
    bool stopping;
    scn_arrivals arrivals;
    json_t *news;
    scn_worker_status status;
} scn_mailbox;

struct scn_worker {
    scn_mailbox mailbox;
    uv_thread_t thread;
    uv_async_t wake;

    // The rest belongs to the worker's thread while that runs.
    uv_loop_t loop;
    uv_timer_t chores;
    scn_invite invite;
    char *name;
    char *store;
    scn_scene *to_publish;
    scn_replica *replica;
    scn_driver *driver;
    scn_scene *handed_over; // what the level has once it has taken all arrivals

    scn_jobs unstored;
    scn_jobs unasked;
    SCN_VECTOR(scn_job *) asked;
    int64_t last_request;
    int64_t last_work;
    scn_worker_status status;
    scn_error store_problem;
    scn_error link_problem;

    json_t *news;      // not yet in the mailbox
    json_t *selection; // NULL until the level has made one
    bool selection_sent;
    // What the level has been told of, as events under their keys.
    json_t *conflicts;
    json_t *locks;
    json_t *people;
    bool conflicts_changed;
    int64_t conflicts_position;
    bool asides_changed;
    uint64_t notices;
};

// worker.c
// Does whatever has become possible, and tells the level.
void scn_worker_step(scn_worker *worker);
void scn_worker_run(void *argument);

// signals_posix.c and signals_windows.c
// Leaves signals to the host's threads, and turns SIGPIPE on this one into an error of the write.
void scn_block_signals_on_this_thread(void);

// handover.c
// Puts what has changed in the view into the mailbox.
bool scn_hand_over(scn_worker *worker, scn_error *error);

// news.c
json_t *scn_news_event(scn_event_kind kind);
// Takes over `event`, which replaces any that the level has not yet seen under the same key.
void scn_news_post(scn_worker *worker, const char *key, json_t *event);
void scn_news_notice(scn_worker *worker, const scn_error *notice);
void scn_news_from_replica(void *context, const scn_replica_event *notice);
void scn_news_from_who(scn_worker *worker, const json_t *reply);
void scn_news_everyone_left(scn_worker *worker);
void scn_news_conflicts(scn_worker *worker);
void scn_news_asides(scn_worker *worker);

// asking.c
void scn_asking_step(scn_worker *worker);
void scn_asking_who(scn_worker *worker);

#endif
