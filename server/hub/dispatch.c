#include "server/hub/dispatch.h"

#include "common/base/nearest.h"
#include "server/hub/branch.h"
#include "server/hub/quota.h"

#include <assert.h>

static bool no_such_scene(scn_request *request) {
    scn_nearest nearest = {.typed = scn_get_str(request->header, "scene")};
    if (!scn_branch_of_name_is_live(request->hub, nearest.typed, request->error)) {
        return false;
    }
    const scn_table *addresses = &request->hub->addresses;
    for (size_t i = 0; !scn_str_starts(nearest.typed, "#") && i < addresses->count; i++) {
        const scn_room *room = addresses->items[i].value;
        scn_str name = scn_str_of(room->name);
        if (!room->archived && scn_peer_may_use(request->peer, room, name, NULL)) {
            scn_nearest_consider(&nearest, name);
        }
    }
    scn_arena arena = {0};
    scn_fail(request->error, SCN_NOT_FOUND,
             "no scene is called %.*s%s; `scenesync scenes` lists those there are",
             SCN_FMT(nearest.typed), scn_nearest_hint(&nearest, &arena));
    scn_arena_free(&arena);
    return false;
}

static scn_room *named_room(scn_request *request) {
    scn_str address;
    if (!scn_need_str(request->header, "scene", &address, request->error)) {
        return NULL;
    }
    scn_room *room = scn_room_find(request->hub, address);
    // A uid that a restore has lost must read as lost, so that its scene can be published again.
    if ((room || !scn_str_starts(address, "#")) &&
        !scn_peer_may_use(request->peer, room, address, request->error)) {
        return NULL;
    }
    if (!room) {
        no_such_scene(request);
    }
    return room;
}

static bool is_serving(scn_request *request) {
    return !request->hub->draining ||
           scn_fail(request->error, SCN_UNREACHABLE, "the server is stopping; try again shortly");
}

static bool admit(scn_request *request, const scn_request_kind *kind, const char *type) {
    const scn_peer *peer = request->peer;
    bool greeting = kind && kind->type == SCN_REQUEST_HELLO;
    if (peer->state == SCN_PEER_NEW && !greeting) {
        return scn_fail(request->error, SCN_DENIED, "sign in first: send `hello` with a token");
    }
    if (!kind) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "this server (" SCN_VERSION_TEXT ") knows no request called `%.80s`", type);
    }
    if (request->id == SCN_NO_ID) {
        return scn_fail(request->error, SCN_BAD_INPUT, "a request needs an integer `id`");
    }
    if (peer->state == SCN_PEER_SIGNED_IN && greeting) {
        return scn_fail(request->error, SCN_BAD_INPUT, "this connection has signed in already");
    }
    if (peer->role < kind->role) {
        return scn_fail(request->error, SCN_DENIED,
                        "`%s` needs the role %s, and %s has the role %s; ask an admin for another "
                        "invite",
                        kind->name, scn_role_name(kind->role), peer->user,
                        scn_role_name(peer->role));
    }
    return (!peer->allowance || scn_quota_spend(peer, request->error)) && is_serving(request);
}

static bool may_start(scn_request *request) {
    const scn_room *room = request->room;
    const scn_peer *peer = request->peer;
    if (peer && (peer->revoked || (request->handler->bulky && !scn_peer_listens(peer)))) {
        return scn_fail(request->error, SCN_DENIED, "the connection has been closed");
    }
    if (peer && !is_serving(request)) {
        return false;
    }
    if (!room->published && !request->handler->route) {
        return no_such_scene(request);
    }
    if (request->handler->changes && !scn_branch_may_change(room->project, peer, request->error)) {
        return false;
    }
    return !(room->archived && request->handler->changes) ||
           scn_fail(request->error, SCN_BAD_INPUT,
                    "the scene %s is archived, and takes no changes until an admin brings it back",
                    room->name);
}

static void enqueue(scn_room *room, scn_request *request) {
    if (!request->handler->unqueued) {
        scn_queue_push(&room->queue, request);
        scn_room_schedule(room);
    } else if (may_start(request)) {
        request->handler->start(request);
    } else {
        scn_request_end(request);
    }
}

void scn_dispatch(scn_peer *peer, scn_message *message) {
    const char *type = scn_message_type(message);
    const scn_request_kind *kind = scn_request_kind_named(type);
    scn_request *request = scn_request_of(peer, NULL, scn_message_id(message));
    request->header = message->header;
    request->body = message->body;
    *message = (scn_message){0};
    request->body_bytes = request->body.len;
    peer->request_bytes += request->body_bytes;
    peer->hub->counters.requests++;

    if (admit(request, kind, type)) {
        request->handler = scn_handler_for(kind->type);
        peer->bulky_requests += request->handler->bulky;
        request->room = kind->names_scene ? named_room(request) : request->handler->route(request);
    }
    if (request->room) {
        peer->signing_in = peer->state == SCN_PEER_NEW;
        request->room->requests++;
        enqueue(request->room, request);
        return;
    }
    // An error that answers no request is the last thing that a connection hears.
    if (request->id == SCN_NO_ID) {
        scn_peer_cut(peer, request->error->status, request->error->message);
    }
    scn_request_end(request);
}

scn_request *scn_dispatch_task(scn_room *room, const scn_handler *handler) {
    scn_request *request = scn_request_new(room->hub, room);
    request->handler = handler;
    enqueue(room, request);
    return request;
}

static bool scans(const scn_request *request) {
    return request->handler->scans && request->handler->scans(request);
}

// While one request scans the scene, the next that would must wait, and so must the later requests
// of its peer. The first of anyone else's goes ahead of them. So however many read, an edit waits
// for one copy of the scene at most. False when nothing can start.
static bool bring_next_forward(scn_room *room) {
    uint64_t pass = ++room->hub->dispatch_pass;
    scn_request *before = NULL;
    scn_request *request = room->queue.first;
    for (; request && room->scanner; before = request, request = request->next) {
        if (!scans(request) && !(request->peer && request->peer->waiting_in_pass == pass)) {
            break;
        }
        if (request->peer) {
            request->peer->waiting_in_pass = pass;
        }
    }
    if (request && before) {
        before->next = request->next;
        room->queue.last = request->next ? room->queue.last : before;
        request->next = room->queue.first;
        room->queue.first = request;
    }
    return request != NULL;
}

void scn_dispatch_room(scn_room *room) {
    if (!room->owner && room->turn_of) {
        scn_queue_end_turn(&room->queue, room->turn_of);
        room->turn_of = 0;
    }
    while (!room->owner && bring_next_forward(room)) {
        scn_request *request = room->queue.first;
        const scn_handler *handler = request->handler;
        scn_request *behind = request->next;
        request->now = room->hub->now;
        request->head = room->head;
        if (request->peer) {
            room->last_used = request->now;
        }
        // It leaves the queue first, since starting it may put it into another.
        room->queue.first = behind;
        if (!may_start(request)) {
            scn_request_end(request);
        } else if (handler->instant) {
            handler->start(request);
        } else if (handler->fast_path && !request->tried && handler->fast_path(request)) {
            continue;
        } else if (room->unstored > 0) {
            request->tried = true;
            room->queue.first = request;
            return;
        } else {
            // So an owner judges only against what is on disk.
            assert(room->tip.revision == room->head.revision);
            room->owner = request;
            room->turn_of = request->peer ? request->peer->connection : 0;
            room->scanner = scans(request) ? request : room->scanner;
            if (handler->loads) {
                scn_request_load(request, handler->start);
            } else {
                handler->start(request);
            }
        }
    }
}
