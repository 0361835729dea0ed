#include "server/hub/request.h"

#include "server/hub/dispatch.h"

#include <assert.h>
#include <stddef.h>

void scn_queue_push(scn_queue *queue, scn_request *request) {
    assert(scn_on_loop());
    request->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = request;
    queue->last = request;
}

scn_request *scn_queue_pop(scn_queue *queue) {
    scn_request *request = queue->first;
    if (request) {
        queue->first = request->next;
    }
    return request;
}

void scn_queue_end_turn(scn_queue *queue, int64_t connection) {
    scn_queue own = {0};
    scn_request **link = &queue->first;
    while (*link && (*link)->peer) {
        scn_request *request = *link;
        if (request->peer->connection == connection) {
            *link = request->next;
            scn_queue_push(&own, request);
        } else {
            link = &request->next;
        }
    }
    if (own.first) {
        own.last->next = *link;
        queue->last = *link ? queue->last : own.last;
        *link = own.first;
    }
}

scn_request *scn_request_new(scn_hub *hub, scn_room *room) {
    assert(scn_on_loop());
    scn_request *request = scn_resize(NULL, 1, sizeof *request);
    memset(request, 0, offsetof(scn_request, error_room.message) + 1);
    request->hub = hub;
    request->room = room;
    request->now = hub->now;
    request->error = &request->error_room;
    request->older = hub->requests;
    if (hub->requests) {
        hub->requests->newer = request;
    }
    hub->requests = request;
    hub->counters.waiting_requests++;
    if (room) {
        room->requests++;
        request->head = room->head;
    }
    return request;
}

scn_request *scn_request_of(scn_peer *peer, scn_room *room, int64_t id) {
    scn_request *request = scn_request_new(peer->hub, room);
    request->peer = peer;
    request->id = id;
    peer->requests++;
    return request;
}

void *scn_request_state(scn_request *request, size_t size, scn_step_fn *release) {
    request->state = scn_alloc(size);
    request->release = release;
    return request->state;
}

void scn_request_drop_state(scn_request *request) {
    if (request->release) {
        request->release(request);
    }
    free(request->state);
    request->state = NULL;
    request->release = NULL;
}

json_t *scn_request_reply(scn_request *request) {
    if (!request->reply) {
        request->reply = scn_message_ok(request->id).header;
    }
    return request->reply;
}

scn_str scn_request_user(const scn_request *request) {
    return scn_str_of(request->peer->user);
}

void scn_request_work(scn_request *request, scn_job_kind kind, scn_work_fn *work,
                      scn_step_fn *then) {
    scn_hub *hub = request->hub;
    request->work = work;
    request->then = then;
    scn_queue_push(kind == SCN_JOB_LONG ? &hub->long_work : &hub->quick_work, request);
}

void scn_request_write(scn_request *request, scn_write_fn *write, scn_step_fn *then) {
    request->write = write;
    request->touches_room = request->room && request->room->untouched;
    request->waiting_since = request->hub->now;
    request->then = then;
    scn_queue_push(&request->hub->writes, request);
}

void scn_request_stage(scn_request *request, scn_write_fn *write, scn_step_fn *then) {
    if (!request->staging) {
        request->staging = true;
        request->hub->staging++;
    }
    scn_request_write(request, write, then);
}

scn_job_kind scn_request_scale(const scn_request *request) {
    return scn_room_is_large(request->room) ? SCN_JOB_LONG : SCN_JOB_QUICK;
}

static bool load_scene(scn_request *request, scn_db *db) {
    scn_room *room = request->room;
    request->scene = scn_scenes_rebuild(db, room->id, request->head.revision, NULL);
    scn_snapshot snapshot = scn_snapshots_near(db, room->id, request->head.revision);
    request->tail_bytes = scn_revisions_bytes(db, room->id, snapshot.revision, SIZE_MAX);
    return true;
}

static void adopt_scene(scn_request *request) {
    scn_room *room = request->room;
    assert(room->owner == request && !room->scene);
    room->scene = request->scene;
    room->linked = false;
    room->scene_bytes = scn_scene_bytes(room->scene);
    room->log_bytes = request->tail_bytes;
    request->scene = NULL;
    request->loaded(request);
}

void scn_request_load(scn_request *request, scn_step_fn *then) {
    assert(request->room->owner == request);
    if (request->room->scene) {
        then(request);
        return;
    }
    request->loaded = then;
    scn_request_work(request, scn_request_scale(request), load_scene, adopt_scene);
}

static bool copy_scene(scn_request *request, scn_db *db) {
    (void)db;
    request->scene = request->room->scene ? scn_scene_copy(request->room->scene) : NULL;
    return true;
}

void scn_request_copy_scene(scn_request *request, scn_step_fn *then) {
    assert(request->room->owner == request);
    scn_request_work(request, SCN_JOB_QUICK, copy_scene, then);
}

void scn_request_unlock_room(scn_request *request) {
    scn_room *room = request->room;
    assert(scn_on_loop());
    if (room && room->owner == request) {
        room->owner = NULL;
        scn_room_schedule(room);
    }
}

static void encode_error(scn_request *request) {
    json_t *header = scn_message_error(request->id, request->error).header;
    json_t *conflicts = json_object_get(request->reply, "conflicts");
    if (conflicts && request->error->status == SCN_CONFLICT) {
        json_object_set(header, "conflicts", conflicts);
    }
    scn_outgoing_release(request->outgoing);
    request->outgoing = scn_outgoing_of_json(SCN_OUTGOING_REPLY, header);
}

void scn_request_encode(scn_request *request) {
    if (request->outgoing || request->error->status != SCN_OK) {
        return;
    }
    scn_buf header = {0};
    scn_buf_add_json(&header, scn_request_reply(request));
    if (header.len > SCN_MAX_MESSAGE_BYTES - SCN_MAX_CHUNK_BYTES) {
        scn_fail(request->error, SCN_LIMIT,
                 "the answer would pass the limit of 20 MiB for a message; ask for less at a time");
    } else if (request->reply_blob) {
        request->outgoing =
            scn_outgoing_with_blob(SCN_OUTGOING_REPLY, scn_buf_str(&header), request->reply_blob);
    } else {
        request->outgoing = scn_outgoing_new(SCN_OUTGOING_REPLY, scn_buf_str(&header),
                                             scn_buf_str(&request->reply_body));
    }
    scn_buf_free(&header);
    scn_buf_free(&request->reply_body);
    json_decref(request->reply);
    request->reply = NULL;
}

static void leave_peer(scn_request *request) {
    scn_peer *peer = request->peer;
    request->peer = NULL;
    if (peer) {
        peer->bulky_requests -= request->handler && request->handler->bulky;
        peer->request_bytes -= request->body_bytes;
        scn_peer_release(peer);
    }
}

void scn_request_answer(scn_request *request) {
    assert(scn_on_loop());
    if (request->peer && scn_peer_listens(request->peer)) {
        scn_request_encode(request);
        if (request->error->status != SCN_OK) {
            encode_error(request);
        }
        scn_peer_send(request->peer, request->outgoing);
    }
    // Nothing else is open to a peer whose first request has failed.
    if (request->peer && request->peer->state == SCN_PEER_NEW) {
        bool denied = request->error->status == SCN_DENIED;
        request->peer->state = denied ? SCN_PEER_REFUSED : SCN_PEER_CLOSING;
        request->hub->counters.failed_sign_ins += denied;
    }
    leave_peer(request);
}

void scn_request_end(scn_request *request) {
    if (!request->peer && request->error->status != SCN_OK &&
        request->error->status != SCN_STORAGE) {
        scn_hub_emit(request->hub,
                     (scn_hub_event){true, "task_failed", .detail = request->error->message});
    }
    scn_request_answer(request);
    scn_request_free(request);
}

void scn_request_free(scn_request *request) {
    scn_hub *hub = request->hub;
    if (request->watcher) {
        *request->watcher = NULL;
    }
    scn_request_drop_state(request);
    leave_peer(request);
    scn_request_unlock_room(request);
    if (request->room && request->room->scanner == request) {
        request->room->scanner = NULL;
        scn_room_schedule(request->room);
    }
    if (request->room && --request->room->requests == 0 && !request->room->published) {
        scn_room_schedule(request->room);
    }
    *(request->newer ? &request->newer->older : &hub->requests) = request->older;
    if (request->older) {
        request->older->newer = request->newer;
    }
    hub->counters.waiting_requests--;
    hub->staging -= request->staging;
    scn_scene_free(request->scene);
    json_decref(request->header);
    json_decref(request->reply);
    scn_buf_free(&request->body);
    scn_buf_free(&request->reply_body);
    scn_blob_release(request->reply_blob);
    scn_outgoing_release(request->outgoing);
    free(request);
}
