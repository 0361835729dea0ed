#include "server/hub/peer.h"

#include "protocol/branch_names.h"
#include "server/hub/dispatch.h"
#include "server/hub/fast_path.h"
#include "server/hub/follower.h"
#include "server/hub/previews.h"
#include "server/hub/project.h"

// Past any of these a peer's further messages wait, and its socket is not read.
#define MAX_REQUESTS 1024
#define MAX_BULKY_REQUESTS 4
#define MAX_REQUEST_BYTES ((size_t)32 << 20)

scn_peer *scn_hub_connect(scn_hub *hub, void *peer_context, int64_t now) {
    scn_peer *peer = scn_alloc(sizeof *peer);
    *peer = (scn_peer){.hub = hub, .context = peer_context, .connected = true};
    peer->connection = ++hub->last_connection;
    hub->now = now;
    SCN_PUSH(hub->peers, peer);
    return peer;
}

// One very large event must not cost every follower its connection.
static size_t weight(const scn_hub *hub, const scn_outgoing *outgoing) {
    size_t bytes = outgoing->length + (outgoing->blob ? outgoing->blob->memory : 0);
    size_t most = hub->options.reader_bytes / 4;
    return bytes < most ? bytes : most;
}

static scn_outgoing *pop(scn_peer *peer) {
    scn_outgoing *outgoing = peer->outbox.items[peer->outbox_first++];
    size_t bytes = weight(peer->hub, outgoing);
    peer->queued_bytes -= bytes;
    peer->event_bytes -= outgoing->kind == SCN_OUTGOING_EVENT ? bytes : 0;
    peer->replies -= outgoing->kind == SCN_OUTGOING_REPLY;
    peer->sent_of_first = 0;
    size_t left = peer->outbox.count - peer->outbox_first;
    if (left < peer->outbox_first / 8 || left == 0) {
        memmove(peer->outbox.items, peer->outbox.items + peer->outbox_first,
                left * sizeof *peer->outbox.items);
        peer->outbox.count = left;
        peer->outbox_first = 0;
    }
    return outgoing;
}

static void forget_messages(scn_peer *peer) {
    while (peer->outbox.count > 0) {
        scn_outgoing_release(pop(peer));
    }
    for (size_t i = peer->inbox_first; i < peer->inbox.count; i++) {
        scn_buf_free(&peer->inbox.items[i]);
    }
    peer->inbox.count = peer->inbox_first = 0;
    scn_receiver_free(&peer->receiver);
}

void scn_peer_free(scn_peer *peer) {
    forget_messages(peer);
    scn_projects_forget_peer(peer);
    SCN_DROP(peer->hub->peers, peer)
    SCN_DROP(peer->hub->resumed, peer)
    json_decref(peer->scenes);
    free(peer->user);
    free(peer->inbox.items);
    free(peer->outbox.items);
    free(peer->followers.items);
    free(peer);
}

void scn_hub_disconnect(scn_hub *hub, scn_peer *peer) {
    peer->connected = false;
    peer->context = NULL;
    SCN_DROP(hub->ready, peer)
    forget_messages(peer);
    scn_follower_remove_all(peer);
    if (peer->requests == 0) {
        scn_peer_free(peer);
    }
    scn_hub_advance(hub);
}

bool scn_peer_listens(const scn_peer *peer) {
    return peer->connected && peer->state <= SCN_PEER_SIGNED_IN;
}

void scn_peer_wake(scn_peer *peer) {
    if (!peer->ready && peer->connected) {
        peer->ready = true;
        SCN_PUSH(peer->hub->ready, peer);
    }
}

scn_peer *scn_hub_next_ready(scn_hub *hub) {
    if (hub->ready.count == 0) {
        return NULL;
    }
    scn_peer *peer = hub->ready.items[--hub->ready.count];
    peer->ready = false;
    return peer;
}

static void push(scn_peer *peer, scn_outgoing *outgoing) {
    size_t bytes = weight(peer->hub, outgoing);
    outgoing->refs++;
    SCN_PUSH(peer->outbox, outgoing);
    peer->queued_bytes += bytes;
    peer->event_bytes += outgoing->kind == SCN_OUTGOING_EVENT ? bytes : 0;
    peer->replies += outgoing->kind == SCN_OUTGOING_REPLY;
    scn_peer_wake(peer);
}

void scn_peer_cut(scn_peer *peer, scn_status status, const char *reason) {
    if (!scn_peer_listens(peer)) {
        return;
    }
    scn_error error;
    scn_fail(&error, status, "%s", reason);
    forget_messages(peer);
    scn_outgoing *outgoing =
        scn_outgoing_of_json(SCN_OUTGOING_REPLY, scn_message_error(SCN_NO_ID, &error).header);
    push(peer, outgoing);
    scn_outgoing_release(outgoing);
    peer->state = SCN_PEER_CLOSING;
}

void scn_peer_send(scn_peer *peer, scn_outgoing *outgoing) {
    if (!scn_peer_listens(peer)) {
        return;
    }
    if (peer->event_bytes <= peer->hub->options.reader_bytes) {
        push(peer, outgoing);
        return;
    }
    peer->hub->counters.dropped_readers++;
    scn_hub_emit(peer->hub, (scn_hub_event){true, "reader_dropped", .user = peer->user});
    scn_peer_cut(peer, SCN_UNREACHABLE,
                 "this connection fell too far behind in reading; connect again, and resume by "
                 "your cursor");
}

void scn_peer_give(scn_peer *peer, scn_outgoing *outgoing) {
    scn_peer_send(peer, outgoing);
    scn_outgoing_release(outgoing);
}

static bool has_room_for_requests(const scn_peer *peer) {
    return !peer->signing_in && peer->requests < MAX_REQUESTS &&
           peer->bulky_requests < MAX_BULKY_REQUESTS && peer->request_bytes < MAX_REQUEST_BYTES &&
           peer->queued_bytes - peer->event_bytes < peer->hub->options.reader_bytes / 2;
}

bool scn_peer_wants_input(const scn_peer *peer) {
    return !peer->paused;
}

static void ask_to_resume(scn_peer *peer) {
    if (peer->paused && !peer->resumed && has_room_for_requests(peer)) {
        peer->resumed = true;
        SCN_PUSH(peer->hub->resumed, peer);
    }
}

void scn_peer_release(scn_peer *peer) {
    if (--peer->requests == 0 && !peer->connected) {
        scn_peer_free(peer);
    } else {
        ask_to_resume(peer);
    }
}

bool scn_peer_next_message(scn_peer *peer, scn_str *message) {
    scn_hub *hub = peer->hub;
    scn_outgoing_release(hub->lent);
    hub->lent = NULL;
    if (peer->outbox.count == 0) {
        for (size_t i = 0; i < peer->followers.count; i++) {
            scn_follower_catch_up(peer->followers.items[i]);
            scn_previews_flush(peer->followers.items[i]);
        }
        ask_to_resume(peer);
        scn_hub_advance(hub);
    }
    if (peer->outbox.count == 0) {
        return false;
    }
    scn_outgoing *outgoing = peer->outbox.items[peer->outbox_first];
    if (scn_outgoing_next(outgoing, &peer->sent_of_first, peer->zstd, &hub->scratch, message)) {
        hub->lent = pop(peer);
    }
    return true;
}

static void handle(scn_peer *peer, scn_str bytes) {
    // No request of a viewer has a body, so little is kept for one that sends chunks.
    bool edits = peer->role >= SCN_ROLE_EDITOR;
    bool uploading = peer->receiver.chunks > 0;
    scn_message message;
    scn_error error;
    if (edits && scn_fast_path_message(peer, bytes)) {
        return;
    }
    peer->receiver.body_limit = edits ? SCN_MAX_BODY_BYTES : SCN_MAX_CHUNK_BYTES;
    if (scn_receiver_read(&peer->receiver, bytes, &message, &error)) {
        if (message.header) {
            scn_dispatch(peer, &message);
        } else if (peer->state == SCN_PEER_NEW) {
            // A few bytes of zstd would hold a whole chunk's memory for as long as it may stay.
            scn_peer_cut(peer, SCN_DENIED, "a chunk came before signing in; send hello first");
        }
    } else if (!edits && uploading && error.status == SCN_LIMIT) {
        scn_peer_cut(peer, SCN_DENIED,
                     "sending a scene or a diff needs the role editor; ask an admin for an invite");
    } else {
        scn_peer_cut(peer, error.status, error.message);
    }
}

void scn_hub_receive(scn_hub *hub, scn_peer *peer, scn_str message, int64_t now) {
    hub->now = now;
    if (!scn_peer_listens(peer)) {
        return;
    }
    if (peer->paused) {
        scn_buf copy = {0};
        scn_buf_add(&copy, message);
        SCN_PUSH(peer->inbox, copy);
        return;
    }
    handle(peer, message);
    scn_hub_advance(hub);
    if (!has_room_for_requests(peer)) {
        peer->paused = true;
        scn_peer_wake(peer);
    }
}

void scn_peer_resume(scn_peer *peer) {
    peer->resumed = false;
    while (scn_peer_listens(peer) && has_room_for_requests(peer) &&
           peer->inbox_first < peer->inbox.count) {
        scn_buf message = peer->inbox.items[peer->inbox_first++];
        handle(peer, scn_buf_str(&message));
        scn_buf_free(&message);
    }
    if (has_room_for_requests(peer) && peer->inbox_first == peer->inbox.count) {
        peer->inbox.count = peer->inbox_first = 0;
        peer->paused = false;
        scn_peer_wake(peer);
    }
}

bool scn_peer_may_use_project(const scn_peer *peer, scn_str project) {
    project = peer->scenes ? scn_split_branch_name(project).project : project;
    for (size_t i = 0; i < json_array_size(peer->scenes); i++) {
        scn_str allowed = scn_get_str(json_array_get(peer->scenes, i), "project");
        if (allowed.ptr && scn_str_equal(allowed, project)) {
            return true;
        }
    }
    return !peer->scenes;
}

bool scn_peer_may_use(const scn_peer *peer, const scn_room *room, scn_str name, scn_error *error) {
    scn_str project;
    scn_str path;
    if (peer->scenes &&
        scn_split_scene_name(room ? scn_str_of(room->name) : name, &project, &path) &&
        scn_peer_may_use_project(peer, project) &&
        (!room || room->project || !room->published || !scn_str_contains(project, SCN_STR(":")))) {
        return true;
    }
    for (size_t i = 0; i < json_array_size(peer->scenes); i++) {
        scn_str allowed = scn_json_str(json_array_get(peer->scenes, i));
        if (room ? scn_str_is(allowed, room->uid) || scn_str_is(allowed, room->name) ||
                       scn_str_is(allowed, room->first_name)
                 : allowed.ptr && scn_str_equal(allowed, name)) {
            return true;
        }
    }
    return !peer->scenes ||
           scn_fail(
               error, SCN_DENIED,
               "the invite of %s does not cover the scene %.*s; ask an admin for one that does",
               peer->user, SCN_FMT(name));
}

void *scn_peer_context(const scn_peer *peer) {
    return peer->context;
}

scn_peer_state scn_peer_state_of(const scn_peer *peer) {
    return peer->state;
}

const char *scn_peer_user(const scn_peer *peer) {
    return peer->user;
}

bool scn_peer_has_reply(const scn_peer *peer) {
    return peer->replies > 0;
}
