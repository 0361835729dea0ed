// What the level gives its worker to do, in order: an edit to store, or a request to send.
#ifndef SCN_SDK_TASK_H
#define SCN_SDK_TASK_H

#include "common/merge/diff.h"

#include <jansson.h>

// It owns all that it points to.
typedef struct scn_task {
    struct scn_task *next;
    int64_t id; // edits and requests are each counted from 1
    scn_diff diff;
    char *message;
    char *gesture;
    json_t *request;    // NULL for an edit
    int64_t after_work; // a request waits until this has left the outbox; 0 until that is known
} scn_task;

// Zero is an empty queue.
typedef struct scn_tasks {
    scn_task *first;
    scn_task *last;
} scn_tasks;

void scn_task_free(scn_task *task);
void scn_tasks_push(scn_tasks *tasks, scn_task *task);
scn_task *scn_tasks_pop(scn_tasks *tasks); // NULL when there is none
void scn_tasks_free(scn_tasks *tasks);

#endif
