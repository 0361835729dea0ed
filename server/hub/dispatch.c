#include "server/hub/dispatch.h"

#include "common/base/nearest.h"
#include "server/hub/requests/handlers.h"
#include "server/hub/shortcut.h"

static scn_room *to_lobby(scn_request *request) {
    return request->hub->lobby;
}

// protocol/requests.h gives the role that each needs, and whether it names a scene.
static const scn_handler handlers[SCN_REQUEST_COUNT] = {
    [SCN_REQUEST_HELLO] = {scn_handle_hello, .route = to_lobby},
    [SCN_REQUEST_SCENES] = {scn_handle_scenes, .route = to_lobby, .instant = true},
    [SCN_REQUEST_OPEN] = {scn_handle_open, .bulky = true},
    [SCN_REQUEST_CLOSE] = {scn_handle_close, .instant = true},
    [SCN_REQUEST_EXPORT] = {scn_handle_export, .bulky = true},
    [SCN_REQUEST_DIGESTS] = {scn_handle_digests, .bulky = true},
    [SCN_REQUEST_SCHEMA_GET] = {scn_handle_schema_get, .bulky = true},
    [SCN_REQUEST_LOG] = {scn_handle_log, .bulky = true},
    [SCN_REQUEST_SHOW] = {scn_handle_show, .bulky = true},
    [SCN_REQUEST_BLAME] = {scn_handle_blame, .loads = true, .bulky = true},
    [SCN_REQUEST_CHECKPOINTS] = {scn_handle_checkpoints, .bulky = true},
    [SCN_REQUEST_CONFLICTS] = {scn_handle_conflicts, .bulky = true},
    [SCN_REQUEST_MISSING] = {scn_handle_missing, .bulky = true},
    [SCN_REQUEST_WHO] = {scn_handle_who, .bulky = true},
    [SCN_REQUEST_SELECT] = {scn_handle_select, .instant = true},
    [SCN_REQUEST_PUBLISH] = {scn_handle_publish, .route = scn_route_publish},
    [SCN_REQUEST_SUBMIT] = {scn_handle_submit, .shortcut = scn_shortcut_request, .loads = true,
                            .changes = true},
    [SCN_REQUEST_CREATE] = {scn_handle_create, .loads = true, .changes = true},
    [SCN_REQUEST_RESOLVE] = {scn_handle_resolve, .loads = true, .changes = true},
    [SCN_REQUEST_UNDO] = {scn_handle_undo, .loads = true, .changes = true},
    [SCN_REQUEST_RESTORE] = {scn_handle_restore, .loads = true, .changes = true},
    [SCN_REQUEST_CHECKPOINT] = {scn_handle_checkpoint, .changes = true},
    [SCN_REQUEST_LOCK] = {scn_handle_lock, .loads = true, .changes = true},
    [SCN_REQUEST_UNLOCK] = {scn_handle_unlock, .loads = true},
    [SCN_REQUEST_SCHEMA_SET] = {scn_handle_schema_set, .loads = true, .changes = true},
    [SCN_REQUEST_RENAME] = {scn_handle_rename},
    [SCN_REQUEST_ARCHIVE] = {scn_handle_archive},
    [SCN_REQUEST_INVITE] = {scn_handle_invite, .route = to_lobby},
    [SCN_REQUEST_REVOKE] = {scn_handle_revoke, .route = to_lobby},
    [SCN_REQUEST_USERS] = {scn_handle_users, .route = to_lobby, .bulky = true},
    [SCN_REQUEST_BACKUP] = {scn_handle_backup, .route = to_lobby, .bulky = true},
};

static bool no_such_scene(scn_request *request) {
    scn_nearest nearest = {.typed = scn_get_str(request->header, "scene")};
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
    return !request->hub->draining ||
           scn_fail(request->error, SCN_UNREACHABLE, "the server is stopping; try again shortly");
}

static void enqueue(scn_room *room, scn_request *request) {
    scn_queue_push(&room->queue, request);
    scn_room_stir(room);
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
        request->handler = &handlers[kind->type];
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

static bool may_start(scn_request *request) {
    const scn_room *room = request->room;
    const scn_peer *peer = request->peer;
    if (peer && (peer->revoked || (request->handler->bulky && !scn_peer_listens(peer)))) {
        return scn_fail(request->error, SCN_DENIED, "the connection has been closed");
    }
    if (!room->published && !request->handler->route) {
        return no_such_scene(request);
    }
    return !(room->archived && request->handler->changes) ||
           scn_fail(request->error, SCN_BAD_INPUT,
                    "the scene %s is archived, and takes no changes until an admin brings it back",
                    room->name);
}

void scn_dispatch_room(scn_room *room) {
    while (room->queue.first && !room->holder) {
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
        } else if (handler->shortcut && !request->tried && handler->shortcut(request)) {
            continue;
        } else if (room->unstored > 0) {
            request->tried = true;
            room->queue.first = request;
            return;
        } else {
            room->holder = request;
            if (handler->loads) {
                scn_request_load(request, handler->start);
            } else {
                handler->start(request);
            }
        }
    }
}
