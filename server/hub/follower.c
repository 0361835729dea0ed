#include "server/hub/follower.h"

#include "server/hub/events.h"
#include "server/hub/previews.h"
#include "server/hub/released.h"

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
    follower->released = !view && scn_peer_is_released(peer);
    room->released += follower->released;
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
    room->released -= follower->released;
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
    scn_outgoing_release(follower->greeting);
    scn_buf_free(&follower->touched);
    free(follower);
}

void scn_follower_remove_all(scn_peer *peer) {
    while (peer->followers.count > 0) {
        scn_follower_remove(peer->followers.items[peer->followers.count - 1]);
    }
}

void scn_broadcast_revision(scn_room *room, const scn_revision_events *events) {
    scn_outgoing *released = events->released ? events->released : events->current;
    for (size_t i = 0; i < room->followers.count; i++) {
        scn_follower *follower = room->followers.items[i];
        if (follower->started && follower->next == room->head.revision && !follower->watcher) {
            follower->next++;
            scn_peer_send(follower->peer, follower->view       ? events->view
                                          : follower->released ? released
                                                               : events->current);
        } else if (follower->view) {
            events->view->refs++;
            SCN_PUSH(follower->held, events->view);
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

void scn_broadcast_listing(scn_room *room) {
    json_t *event = scn_message_new("scene").header;
    scn_set_text(event, "name", room->name);
    scn_set_bool(event, "archived", room->archived);
    scn_broadcast(room, event, false);
}

typedef struct fetch {
    scn_follower *follower; // NULL once it has gone
    int64_t first;
    bool released;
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

// `translator` is NULL unless the follower takes the first release's forms.
static scn_outgoing *stored_event(scn_db *db, const scn_room *room, const scn_revision *revision,
                                  scn_translator *translator) {
    scn_buf header = {0};
    scn_buf translated = {0};
    scn_str body = revision->diff;
    scn_blob *blob = NULL;
    (translator ? scn_released_event : scn_write_revision_event)(&header, room->uid, revision);
    if (translator && revision->released_bytes > 0) {
        scn_translate_revision(translator, db, revision->number, &translated);
        body = scn_buf_str(&translated);
    } else if (revision->blob) {
        blob = scn_blob_load(db, revision->blob);
    }
    scn_outgoing *event =
        blob ? scn_outgoing_with_blob(SCN_OUTGOING_BACKLOG, scn_buf_str(&header), blob)
             : scn_outgoing_new(SCN_OUTGOING_BACKLOG, scn_buf_str(&header), body);
    scn_blob_release(blob);
    scn_buf_free(&header);
    scn_buf_free(&translated);
    return event;
}

static bool read_events(scn_request *request, scn_db *db) {
    fetch *state = request->state;
    const scn_room *room = request->room;
    scn_translator translator = {.scene = room->id};
    scn_revision revision;
    size_t bytes = 0;
    for (int64_t number = state->first; bytes < FETCH_BYTES && number <= request->head.revision &&
                                        scn_revisions_find(db, room->id, number, &revision);
         number++) {
        scn_outgoing *event =
            stored_event(db, room, &revision, state->released ? &translator : NULL);
        bytes += event->length + (event->blob ? event->blob->memory : 0);
        SCN_PUSH(state->events, event);
    }
    scn_scene_free(translator.state);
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
    state->released = follower->released;
    follower->watcher = &state->follower;
    scn_request_work(request, follower->released ? scn_request_scale(request) : SCN_JOB_QUICK,
                     read_events, send_events);
}
