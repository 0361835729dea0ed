// The requests that are not edits. They are not stored, and fail when there is no connection.
#include "client/sdk/worker_state.h"

static scn_channel *link_of(scn_worker *worker) {
    return worker->replica ? scn_driver_channel(worker->driver, worker->replica) : NULL;
}

static void send_request(scn_worker *worker, json_t *header, scn_channel_reply *on_reply,
                         void *user) {
    scn_message request = {header, {0}};
    scn_set_text(header, "scene", scn_replica_get_status(worker->replica).uid);
    scn_channel_request(link_of(worker), &request, on_reply, user);
}

static void post_history(scn_worker *worker, int64_t id, const json_t *log) {
    for (size_t i = 0; i < json_array_size(log); i++) {
        const json_t *entry = json_array_get(log, i);
        scn_str message = scn_get_str(entry, "message");
        json_t *event = scn_news_event(SCN_EVENT_HISTORY);
        scn_set_int(event, "id", id);
        scn_set_int(event, "revision", scn_get_int(entry, "revision", 0));
        scn_set_int(event, "time", scn_get_int(entry, "time", 0));
        scn_set_str(event, "user", scn_get_str(entry, "author"));
        scn_set_str(event, "text", message.len ? message : scn_get_str(entry, "summary"));
        char key[64];
        snprintf(key, sizeof key, "history/%lld/%zu", (long long)id, i);
        scn_news_post(worker, key, event);
    }
}

static void answer(scn_job *job, const scn_message *reply, const scn_error *error) {
    json_t *event = scn_news_event(SCN_EVENT_REPLY);
    scn_set_int(event, "id", job->id);
    if (error) {
        scn_set_text(event, "code", scn_status_name(error->status));
        scn_set_text(event, "text", error->message);
    } else {
        post_history(job->worker, job->id, json_object_get(reply->header, "log"));
        scn_buf text = {0};
        scn_buf_add_json(&text, reply->header);
        scn_set_str(event, "text", scn_buf_str(&text));
        scn_buf_free(&text);
        // Unchecked, since a scene need not be UTF-8.
        json_object_set_new(
            event, "body",
            json_stringn_nocheck(reply->body.ptr ? reply->body.ptr : "", reply->body.len));
    }
    char key[32];
    snprintf(key, sizeof key, "reply/%lld", (long long)job->id);
    scn_news_post(job->worker, key, event);
    scn_job_free(job);
}

static void on_reply(void *user, scn_message *reply, const scn_error *error) {
    scn_job *job = user;
    scn_worker *worker = job->worker;
    scn_driver_flush(worker->driver);
    for (size_t i = 0; i < worker->asked.count; i++) {
        if (worker->asked.items[i] == job) {
            worker->asked.items[i] = worker->asked.items[--worker->asked.count];
        }
    }
    answer(job, reply, error);
    scn_worker_step(worker);
}

static void on_who(void *user, scn_message *reply, const scn_error *error) {
    scn_worker *worker = user;
    if (!error) {
        scn_driver_flush(worker->driver);
        scn_news_from_who(worker, reply->header);
        scn_worker_step(worker);
    }
}

static void on_selected(void *user, scn_message *reply, const scn_error *error) {
    if (reply && error) {
        scn_news_notice(user, error);
    }
}

void scn_asking_who(scn_worker *worker) {
    if (link_of(worker)) {
        send_request(worker, json_pack("{ss}", "type", "who"), on_who, worker);
    }
}

static bool is_behind_edits(const scn_worker *worker, const scn_job *job) {
    size_t pending = scn_replica_get_status(worker->replica).pending;
    for (size_t i = 0; i < pending; i++) {
        scn_work work = scn_replica_work(worker->replica, i);
        if (!work.recovered) {
            return work.id <= job->after_work;
        }
    }
    return false;
}

void scn_asking_step(scn_worker *worker) {
    const scn_worker_status *status = &worker->status;
    bool online = status->online && link_of(worker);
    if (online && worker->selection && !worker->selection_sent) {
        worker->selection_sent = true;
        send_request(worker, json_pack("{sssO}", "type", "select", "selection", worker->selection),
                     on_selected, worker);
    }
    for (scn_job *job = worker->unasked.first; job && !worker->unstored.first; job = job->next) {
        job->after_work = job->after_work ? job->after_work : worker->last_work;
    }
    while (worker->unasked.first) {
        if (online && !worker->unstored.first && !is_behind_edits(worker, worker->unasked.first)) {
            scn_job *job = scn_jobs_pop(&worker->unasked);
            SCN_PUSH(worker->asked, job);
            send_request(worker, json_incref(job->request), on_reply, job);
        } else if (status->problem.status != SCN_OK) {
            answer(scn_jobs_pop(&worker->unasked), NULL, &status->problem);
        } else {
            break;
        }
    }
}
