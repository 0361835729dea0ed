#include "client/sdk/task.h"

void scn_tasks_push(scn_tasks *tasks, scn_task *task) {
    task->next = NULL;
    *(tasks->first ? &tasks->last->next : &tasks->first) = task;
    tasks->last = task;
}

scn_task *scn_tasks_pop(scn_tasks *tasks) {
    scn_task *task = tasks->first;
    tasks->first = task ? task->next : NULL;
    return task;
}

void scn_task_free(scn_task *task) {
    scn_diff_free(&task->diff);
    free(task->message);
    free(task->gesture);
    json_decref(task->request);
    free(task);
}

void scn_tasks_free(scn_tasks *tasks) {
    while (tasks->first) {
        scn_task_free(scn_tasks_pop(tasks));
    }
}
