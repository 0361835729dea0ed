#include "client/sdk/mailbox.h"

#include <assert.h>

struct scn_mailbox {
    uv_async_t *wake;
    uv_mutex_t lock; // guards the rest
    uv_cond_t changed;
    uv_thread_t worker;
    bool attended;

    scn_orders orders;
    uint64_t edits;
    int64_t requests;

    scn_arrivals arrivals;
    json_t *events;
    scn_worker_status status;
};

scn_mailbox *scn_mailbox_new(uv_async_t *wake) {
    scn_mailbox *mailbox = scn_alloc(sizeof *mailbox);
    mailbox->wake = wake;
    if (uv_mutex_init(&mailbox->lock) != 0 || uv_cond_init(&mailbox->changed) != 0) {
        abort(); // only for want of memory
    }
    return mailbox;
}

void scn_orders_free(scn_orders *orders) {
    scn_tasks_free(&orders->tasks);
    json_decref(orders->selection);
    for (size_t i = 0; i < orders->discarded.count; i++) {
        scn_scene_free(orders->discarded.items[i]);
    }
    free(orders->discarded.items);
}

void scn_mailbox_free(scn_mailbox *mailbox) {
    scn_orders_free(&mailbox->orders);
    scn_arrivals_free(&mailbox->arrivals);
    json_decref(mailbox->events);
    uv_cond_destroy(&mailbox->changed);
    uv_mutex_destroy(&mailbox->lock);
    free(mailbox);
}

typedef enum side {
    LEVEL,
    WORKER,
} side;

static void lock(scn_mailbox *mailbox, side caller) {
    uv_mutex_lock(&mailbox->lock);
    uv_thread_t self = uv_thread_self();
    assert((mailbox->attended && uv_thread_equal(&self, &mailbox->worker)) == (caller == WORKER));
    (void)self;
    (void)caller;
}

static void unlock(scn_mailbox *mailbox) {
    uv_mutex_unlock(&mailbox->lock);
}

static int64_t post(scn_mailbox *mailbox, scn_task *task) {
    lock(mailbox, LEVEL);
    assert(!mailbox->orders.stop);
    int64_t id = task->request ? ++mailbox->requests : (int64_t)++mailbox->edits;
    task->id = id;
    scn_tasks_push(&mailbox->orders.tasks, task);
    unlock(mailbox);
    uv_async_send(mailbox->wake);
    return id;
}

void scn_mailbox_edit(scn_mailbox *mailbox, const scn_diff *diff, const char *message,
                      const char *gesture) {
    scn_task *task = scn_alloc(sizeof *task);
    scn_diff_append(&task->diff, diff);
    task->message = scn_strdup(message);
    task->gesture = scn_strdup(gesture);
    post(mailbox, task);
}

int64_t scn_mailbox_request(scn_mailbox *mailbox, json_t *request) {
    scn_task *task = scn_alloc(sizeof *task);
    task->request = request;
    return post(mailbox, task);
}

void scn_mailbox_select(scn_mailbox *mailbox, json_t *ids) {
    lock(mailbox, LEVEL);
    json_t *unseen = mailbox->orders.selection;
    mailbox->orders.selection = ids;
    unlock(mailbox);
    json_decref(unseen);
    uv_async_send(mailbox->wake);
}

void scn_mailbox_flush(scn_mailbox *mailbox) {
    lock(mailbox, LEVEL);
    mailbox->orders.flush = true;
    unlock(mailbox);
    uv_async_send(mailbox->wake);
}

void scn_mailbox_discard(scn_mailbox *mailbox, scn_scene *scene) {
    lock(mailbox, LEVEL);
    SCN_PUSH(mailbox->orders.discarded, scene);
    unlock(mailbox);
    uv_async_send(mailbox->wake);
}

uint64_t scn_mailbox_stop(scn_mailbox *mailbox) {
    // The lock keeps the worker from closing the handle while it is being signalled.
    lock(mailbox, LEVEL);
    mailbox->orders.stop = true;
    uint64_t edits = mailbox->edits;
    uv_async_send(mailbox->wake);
    unlock(mailbox);
    return edits;
}

static scn_worker_status current_status(const scn_mailbox *mailbox) {
    scn_worker_status status = mailbox->status;
    status.settled &= status.stored == mailbox->edits && status.answered == mailbox->requests;
    return status;
}

scn_worker_status scn_mailbox_status(scn_mailbox *mailbox) {
    lock(mailbox, LEVEL);
    scn_worker_status status = current_status(mailbox);
    unlock(mailbox);
    return status;
}

void scn_mailbox_take_arrivals(scn_mailbox *mailbox, scn_arrivals *arrivals) {
    lock(mailbox, LEVEL);
    *arrivals = mailbox->arrivals;
    mailbox->arrivals = (scn_arrivals){.included = arrivals->included};
    unlock(mailbox);
}

json_t *scn_mailbox_take_events(scn_mailbox *mailbox) {
    lock(mailbox, LEVEL);
    json_t *events = mailbox->events;
    mailbox->events = NULL;
    unlock(mailbox);
    return events;
}

static bool may_pass(scn_status problem) {
    return problem == SCN_OK || problem == SCN_UNREACHABLE || problem == SCN_STORAGE;
}

bool scn_mailbox_wait(scn_mailbox *mailbox, int milliseconds, scn_error *error) {
    uint64_t deadline = uv_hrtime() + (uint64_t)(milliseconds > 0 ? milliseconds : 0) * 1000000;
    lock(mailbox, LEVEL);
    scn_worker_status status = current_status(mailbox);
    for (uint64_t now = uv_hrtime();
         !status.settled && may_pass(status.problem.status) && now < deadline; now = uv_hrtime()) {
        uv_cond_timedwait(&mailbox->changed, &mailbox->lock, deadline - now);
        status = current_status(mailbox);
    }
    unlock(mailbox);
    if (status.settled) {
        return true;
    }
    if (status.problem.status != SCN_OK) {
        return scn_fail(error, status.problem.status, "%s", status.problem.message);
    }
    return scn_fail(error, SCN_UNREACHABLE, "the server has not finished after %d ms; wait longer",
                    milliseconds);
}

void scn_mailbox_attend(scn_mailbox *mailbox) {
    uv_mutex_lock(&mailbox->lock);
    mailbox->worker = uv_thread_self();
    mailbox->attended = true;
    unlock(mailbox);
}

scn_orders scn_mailbox_take_orders(scn_mailbox *mailbox) {
    lock(mailbox, WORKER);
    scn_orders orders = mailbox->orders;
    mailbox->orders = (scn_orders){.stop = orders.stop};
    unlock(mailbox);
    return orders;
}

void scn_mailbox_deliver(scn_mailbox *mailbox, scn_arrivals *arrivals) {
    lock(mailbox, WORKER);
    scn_arrivals_merge(&mailbox->arrivals, arrivals);
    unlock(mailbox);
    scn_arrivals_free(arrivals);
}

void scn_mailbox_report(scn_mailbox *mailbox, const scn_worker_status *status, json_t *events) {
    lock(mailbox, WORKER);
    mailbox->status = *status;
    if (!mailbox->events) {
        mailbox->events = events;
    } else if (events) {
        json_object_update(mailbox->events, events);
        json_decref(events);
    }
    uv_cond_broadcast(&mailbox->changed);
    unlock(mailbox);
}
