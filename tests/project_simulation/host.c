// The simulated server.
#include "tests/project_simulation/studio.h"

static const scn_hub_options options = {.store = {.path = "/server/store.db"}};

scn_buf queue_take(message_queue *queue) {
    scn_buf first = queue->items[0];
    memmove(queue->items, queue->items + 1, --queue->count * sizeof first);
    return first;
}

static void empty(message_queue *queue) {
    while (queue->count > 0) {
        scn_buf_free(&queue->items[--queue->count]);
    }
    free(queue->items);
    *queue = (message_queue){0};
}

void line_cut(studio *s, line *way) {
    if (way->peer) {
        scn_hub_disconnect(s->hub, way->peer);
    }
    way->peer = NULL;
    empty(&way->up);
    empty(&way->down);
}

void line_post(line *way, json_t *header, scn_str body) {
    scn_message message = {header, {0}};
    scn_buf bytes = {0};
    scn_buf_add(&message.body, body);
    scn_message_write(&message, &bytes);
    SCN_PUSH(way->up, bytes);
    scn_message_free(&message);
}

static void turn(studio *s) {
    scn_hub_tick(s->hub, s->now);
    for (scn_peer *peer; (peer = scn_hub_next_ready(s->hub));) {
        line *way = scn_peer_context(peer);
        for (scn_str message; scn_peer_next_message(peer, &message);) {
            scn_buf copy = {0};
            scn_buf_add(&copy, message);
            SCN_PUSH(way->down, copy);
        }
    }
    for (scn_job *job; (job = scn_hub_next_job(s->hub));) {
        SCN_PUSH(s->jobs, job);
    }
}

void host_work(studio *s, size_t most) {
    while (s->hub) {
        turn(s);
        if (s->jobs.count == 0 || most-- == 0) {
            return;
        }
        size_t chosen = below(s->jobs.count);
        scn_job *job = s->jobs.items[chosen];
        s->jobs.items[chosen] = s->jobs.items[--s->jobs.count];
        scn_job_run(job);
        if (s->disk.off) {
            host_crash(s);
        } else {
            scn_hub_finish_job(s->hub, job, s->now);
        }
    }
}

void host_start(studio *s) {
    scn_error error;
    if (s->hub) {
        return;
    }
    narrate(s, "the server starts");
    s->disk.fuse = s->disk.faults = 0;
    disk_power_on(&s->disk);
    s->hub = scn_hub_open(&options, &error);
    if (!s->hub) {
        broken("the server does not start: %s", error.message);
    }
}

void host_crash(studio *s) {
    if (!s->hub) {
        return;
    }
    narrate(s, "the server loses power");
    disk_power_off(&s->disk);
    scn_hub_close(s->hub);
    s->hub = NULL;
    s->jobs.count = 0;
    for (size_t i = 0; i < TEAM_SIZE; i++) {
        s->desks[i].line.peer = NULL;
    }
}

void host_found(studio *s) {
    scn_error error;
    for (desk *d = s->desks; d < s->desks + TEAM_SIZE; d++) {
        if (!scn_store_add_admin(&options.store, d->disk.name, s->now, d->token, &error)) {
            broken("no account: %s", error.message);
        }
    }
    host_start(s);
    scn_message reply =
        host_ask(s, json_pack("{ss ss}", "type", "project_create", "project", "game"));
    scn_message_free(&reply);
}

void host_back_up(studio *s) {
    s->disk.fuse = s->disk.faults = 0;
    host_work(s, SIZE_MAX);
    if (s->hub) {
        narrate(s, "the server is backed up");
        disk_copy(&s->backup, &s->disk);
        s->backed_up = true;
    }
}

void host_restore(studio *s) {
    if (s->backed_up) {
        host_crash(s);
        narrate(s, "the server is restored");
        disk_power_on(&s->disk);
        disk_copy(&s->disk, &s->backup);
    }
}

scn_message host_ask(studio *s, json_t *request) {
    line way = {0};
    way.peer = scn_hub_connect(s->hub, &way, s->now);
    scn_set_int(request, "id", 2);
    line_post(&way,
              json_pack("{ss si si ss}", "type", "hello", "id", 1, "protocol", 1, "token",
                        s->desks[0].token),
              (scn_str){0});
    line_post(&way, request, (scn_str){0});
    for (size_t i = 0; i < way.up.count; i++) {
        scn_hub_receive(s->hub, way.peer, scn_buf_str(&way.up.items[i]), s->now);
        host_work(s, SIZE_MAX);
    }
    scn_message reply;
    scn_error error = {.message = "no answer"};
    if (way.down.count != 2 ||
        !scn_message_parse(scn_buf_str(&way.down.items[1]), &reply, &error) ||
        !scn_message_check(&reply, &error)) {
        broken("the server refuses an outsider: %s", error.message);
    }
    line_cut(s, &way);
    return reply;
}
