#include "client/sdk/requester.h"

// A request on its way.
typedef struct sent_request {
    scn_requester *requester;
    int64_t id;
} sent_request;

struct scn_requester {
    scn_announcer *announcer;
    void (*on_reply)(void *user);
    void *user;
    scn_driver *driver;
    scn_replica *replica; // NULL until it is attached

    scn_tasks waiting;
    SCN_VECTOR(sent_request *) sent;
    int64_t latest;
    int64_t answered;
    json_t *selection; // NULL until the level has made one
    bool selection_sent;
};

scn_requester *scn_requester_new(scn_announcer *announcer, void (*on_reply)(void *user),
                                 void *user) {
    scn_requester *requester = scn_alloc(sizeof *requester);
    *requester = (scn_requester){announcer, on_reply, .user = user};
    return requester;
}

void scn_requester_free(scn_requester *requester) {
    scn_tasks_free(&requester->waiting);
    for (size_t i = 0; i < requester->sent.count; i++) {
        free(requester->sent.items[i]);
    }
    free(requester->sent.items);
    json_decref(requester->selection);
    free(requester);
}

void scn_requester_attach(scn_requester *requester, scn_driver *driver, scn_replica *replica) {
    requester->driver = driver;
    requester->replica = replica;
}

void scn_requester_add(scn_requester *requester, scn_task *task) {
    requester->latest = task->id;
    scn_tasks_push(&requester->waiting, task);
}

void scn_requester_select(scn_requester *requester, json_t *ids) {
    requester->selection_sent &= json_equal(ids, requester->selection) != 0;
    json_decref(requester->selection);
    requester->selection = ids;
}

static scn_channel *channel_of(const scn_requester *requester) {
    return requester->replica ? scn_driver_channel(requester->driver, requester->replica) : NULL;
}

static void send_request(const scn_requester *requester, json_t *header,
                         scn_channel_reply *on_reply, void *user) {
    scn_message request = {header, {0}};
    scn_set_text(header, "scene", scn_replica_get_status(requester->replica).uid);
    scn_channel_request(channel_of(requester), &request, on_reply, user);
}

static void on_reply(void *user, scn_message *reply, const scn_error *error) {
    sent_request *request = user;
    scn_requester *requester = request->requester;
    scn_driver_flush(requester->driver);
    for (size_t i = 0; i < requester->sent.count; i++) {
        if (requester->sent.items[i] == request) {
            requester->sent.items[i] = requester->sent.items[--requester->sent.count];
        }
    }
    scn_announce_reply(requester->announcer, request->id, reply, error);
    free(request);
    requester->on_reply(requester->user);
}

static void on_who(void *user, scn_message *reply, const scn_error *error) {
    scn_requester *requester = user;
    if (!error) {
        scn_driver_flush(requester->driver);
        scn_announce_who(requester->announcer, reply->header);
        requester->on_reply(requester->user);
    }
}

static void on_selected(void *user, scn_message *reply, const scn_error *error) {
    if (reply && error) {
        scn_announce_notice(user, error);
    }
}

void scn_requester_greet(scn_requester *requester) {
    requester->selection_sent = false;
    if (channel_of(requester)) {
        send_request(requester, json_pack("{ss}", "type", "who"), on_who, requester);
    }
}

static bool is_behind_edits(const scn_requester *requester, const scn_task *task) {
    size_t pending = scn_replica_get_status(requester->replica).pending;
    for (size_t i = 0; i < pending; i++) {
        scn_work work = scn_replica_work(requester->replica, i);
        if (!work.recovered) {
            return work.id <= task->after_work;
        }
    }
    return false;
}

void scn_requester_step(scn_requester *requester, bool online, int64_t last_work,
                        const scn_error *problem) {
    online = online && channel_of(requester);
    if (online && requester->selection && !requester->selection_sent) {
        requester->selection_sent = true;
        send_request(requester,
                     json_pack("{sssO}", "type", "select", "selection", requester->selection),
                     on_selected, requester->announcer);
    }
    for (scn_task *task = requester->waiting.first; task && last_work >= 0; task = task->next) {
        task->after_work = task->after_work ? task->after_work : last_work;
    }
    while (requester->waiting.first) {
        const scn_task *task = requester->waiting.first;
        if (online && last_work >= 0 && !is_behind_edits(requester, task)) {
            sent_request *request = scn_alloc(sizeof *request);
            *request = (sent_request){requester, task->id};
            SCN_PUSH(requester->sent, request);
            send_request(requester, json_incref(task->request), on_reply, request);
        } else if (problem->status != SCN_OK) {
            scn_announce_reply(requester->announcer, task->id, NULL, problem);
        } else {
            break;
        }
        scn_task_free(scn_tasks_pop(&requester->waiting));
    }
    if (!requester->waiting.first && requester->sent.count == 0) {
        requester->answered = requester->latest;
    }
}

int64_t scn_requester_answered(const scn_requester *requester) {
    return requester->answered;
}
