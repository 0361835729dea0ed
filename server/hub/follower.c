#include "server/hub/follower.h"

#include "server/hub/events.h"
#include "server/hub/previews.h"

#define FETCH_BYTES ((size_t)512 << 10)

scn_follower *scn_follower_find(const scn_peer *peer, const scn_room *room) {
    for (size_t i = 0; i < peer->followers.count; i++) {
        if (peer->followers.items[i]->room == room) {
            return peer->followers.items[i];
        }
    }
    return NULL;
}

scn_follower *scn_follower_add(scn_peer *peer, scn_room *room, bool view, bool presence) {
    scn_follower *follower = scn_follower_find(peer, room);
    if (follower) {
        scn_follower_remove(follower);
    }
    follower = scn_alloc(sizeof *follower);
    *follower = (scn_follower){peer, room, view, presence, .since = room->hub->now};
    room->viewers += view;
    room->watchers += presence;
    SCN_PUSH(room->followers, follower);
    SCN_PUSH(peer->followers, follower);
    return follower;
}

static void drop_held(scn_follower *follower) {
    for (size_t i = 0; i < follower->held.count; i++) {
        scn_outgoing_release(follower->held.items[i]);
    }
    follower->held.count = 0;
}

void scn_follower_start(scn_follower *follower, int64_t revision) {
    follower->started = true;
    follower->next = revision + 1 + (int64_t)follower->held.count;
    for (size_t i = 0; i < follower->held.count; i++) {
        scn_peer_send(follower->peer, follower->held.items[i]);
    }
    drop_held(follower);
    scn_presence_greet(follower);
    scn_follower_catch_up(follower);
}

void scn_follower_remove(scn_follower *follower) {
    scn_room *room = follower->room;
    SCN_DROP(room->followers, follower)
    SCN_DROP(follower->peer->followers, follower)
    room->viewers -= follower->view;
    room->watchers -= follower->presence;
    scn_previews_leave(follower);
    if (follower->started) {
        scn_presence_leave(follower);
    }
    if (follower->watcher) {
        *follower->watcher = NULL;
    }
    drop_held(follower);
    free(follower->held.items);
    json_decref(follower->selection);
    scn_buf_free(&follower->touched);
    free(follower);
}

void scn_follower_remove_all(scn_peer *peer) {
    while (peer->followers.count > 0) {
        scn_follower_remove(peer->followers.items[peer->followers.count - 1]);
    }
}

void scn_broadcast_revision(scn_room *room, scn_outgoing *event, scn_outgoing *view_event) {
    for (size_t i = 0; i < room->followers.count; i++) {
        scn_follower *follower = room->followers.items[i];
        if (follower->started && follower->next == room->head.revision && !follower->watcher) {
            follower->next++;
            scn_peer_send(follower->peer, follower->view ? view_event : event);
        } else if (follower->view) {
            view_event->refs++;
            SCN_PUSH(follower->held, view_event);
        }
    }
}

void scn_broadcast(scn_room *room, json_t *header, bool presence_only) {
    scn_set_text(header, "scene", room->uid);
    scn_outgoing *outgoing = scn_outgoing_of_json(SCN_OUTGOING_EVENT, header);
    for (size_t i = 0; i < room->followers.count; i++) {
        const scn_follower *follower = room->followers.items[i];
        if (follower->started && (follower->presence || !presence_only)) {
            scn_peer_send(follower->peer, outgoing);
        }
    }
    scn_outgoing_release(outgoing);
}

typedef struct fetch {
    scn_follower *follower; // NULL once it has gone
    int64_t first;
    SCN_VECTOR(scn_outgoing *) events;
} fetch;

static void release_fetch(scn_request *request) {
    fetch *state = request->state;
    for (size_t i = 0; i < state->events.count; i++) {
        scn_outgoing_release(state->events.items[i]);
    }
    free(state->events.items);
    if (state->follower) {
        state->follower->watcher = NULL;
        scn_peer_cut(state->follower->peer, SCN_UNREACHABLE,
                     "the revisions that you still need cannot be read from the log; connect "
                     "again, and resume by your cursor");
    }
}

static bool read_events(scn_request *request, scn_db *db) {
    fetch *state = request->state;
    const scn_room *room = request->room;
    scn_rows *rows = scn_revisions_forward(db, room->id, state->first, request->head.revision);
    scn_buf header = {0};
    size_t bytes = 0;
    for (scn_revision revision; bytes < FETCH_BYTES && scn_revisions_next(db, rows, &revision);) {
        if (revision.number != state->first + (int64_t)state->events.count) {
            break;
        }
        scn_buf_consume(&header, header.len);
        scn_write_revision_event(&header, room->uid, &revision);
        scn_blob *blob = revision.blob ? scn_blob_load(db, revision.blob) : NULL;
        scn_outgoing *event =
            blob ? scn_outgoing_with_blob(SCN_OUTGOING_BACKLOG, scn_buf_str(&header), blob)
                 : scn_outgoing_new(SCN_OUTGOING_BACKLOG, scn_buf_str(&header), revision.diff);
        bytes += event->length + (blob ? blob->memory : 0);
        SCN_PUSH(state->events, event);
        scn_blob_release(blob);
    }
    scn_buf_free(&header);
    return true;
}

static void send_events(scn_request *request) {
    fetch *state = request->state;
    scn_follower *follower = state->follower;
    if (follower && state->events.count > 0) {
        for (size_t i = 0; i < state->events.count; i++) {
            scn_peer_send(follower->peer, state->events.items[i]);
        }
        follower->next += (int64_t)state->events.count;
        follower->watcher = NULL;
        state->follower = NULL;
    }
    scn_request_end(request);
}

void scn_follower_catch_up(scn_follower *follower) {
    scn_room *room = follower->room;
    if (!follower->started || follower->watcher || follower->next > room->head.revision ||
        !scn_peer_listens(follower->peer) || room->hub->draining) {
        return;
    }
    scn_request *request = scn_request_new(room->hub, room);
    fetch *state = scn_request_state(request, sizeof *state, release_fetch);
    state->follower = follower;
    state->first = follower->next;
    follower->watcher = &state->follower;
    scn_request_work(request, SCN_JOB_QUICK, read_events, send_events);
}
