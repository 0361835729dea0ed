#include "server/hub/previews.h"

#include "protocol/view.h"
#include "server/hub/follower.h"

#include <assert.h>

// A drag is committed about every second, so a preview this old is of an editor that has hung.
#define LIFETIME_MS 5000

typedef struct waiting {
    const scn_follower *author;
    scn_outgoing *event;
} waiting;

struct scn_previews {
    scn_diff shown; // empty when there is none
    int64_t shown_at;
    SCN_VECTOR(waiting) unsent;
};

scn_previews *scn_previews_new(void) {
    return scn_alloc(sizeof(scn_previews));
}

static scn_outgoing *make_event(const scn_follower *author, scn_outgoing_kind kind, scn_str body) {
    scn_buf header = {0};
    scn_buf_format(&header, "{\"type\":\"preview\",\"scene\":\"%s\",\"connection\":%lld,\"user\":",
                   author->room->uid, (long long)author->peer->connection);
    scn_buf_add_json_string(&header, scn_str_of(author->peer->user));
    scn_buf_add_char(&header, '}');
    scn_outgoing *event = scn_outgoing_new(kind, scn_buf_str(&header), body);
    scn_buf_free(&header);
    return event;
}

static void write_view(const scn_diff *diff, scn_buf *out) {
    scn_buf_add_text(out, "{\"changes\":[");
    for (size_t i = 0; i < diff->changes.count; i++) {
        const scn_change *change = &diff->changes.items[i];
        scn_buf_add_text(out, i ? ",{\"entity\":" : "{\"entity\":");
        scn_view_string(out, change->entity);
        scn_buf_add_text(out, ",\"path\":[");
        for (size_t k = 0; k < change->path.count; k++) {
            scn_buf_add_text(out, k ? "," : "");
            scn_view_string(out, change->path.keys[k]);
        }
        scn_buf_add_text(out, "],\"to\":");
        scn_view_node(out, change->to);
        scn_buf_add_char(out, '}');
    }
    scn_buf_add_text(out, "]}");
}

static scn_outgoing *event_showing(const scn_follower *author, bool view) {
    scn_buf body = {0};
    (view ? write_view : scn_diff_write)(&author->previews->shown, &body);
    scn_outgoing *event = make_event(author, SCN_OUTGOING_BACKLOG, scn_buf_str(&body));
    scn_buf_free(&body);
    return event;
}

static void drop_waiting(scn_previews *previews, const scn_follower *author) {
    for (size_t i = 0; i < previews->unsent.count; i++) {
        if (previews->unsent.items[i].author == author) {
            scn_outgoing_release(previews->unsent.items[i].event);
            previews->unsent.items[i] = previews->unsent.items[--previews->unsent.count];
            return;
        }
    }
}

static bool reads(const scn_follower *reader, const scn_follower *author) {
    return reader != author && reader->previews && reader->started;
}

static void relay(const scn_follower *author) {
    const scn_room *room = author->room;
    scn_outgoing *events[2] = {0}; // as YAML, and as JSON
    for (size_t i = 0; i < room->followers.count; i++) {
        scn_follower *reader = room->followers.items[i];
        if (reads(reader, author)) {
            scn_outgoing **event = &events[reader->view];
            *event = *event ? *event : event_showing(author, reader->view);
            (*event)->refs++;
            drop_waiting(reader->previews, author);
            SCN_PUSH(reader->previews->unsent, (waiting){author, *event});
            scn_peer_wake(reader->peer);
        }
    }
    scn_outgoing_release(events[0]);
    scn_outgoing_release(events[1]);
}

// A withdrawal is queued like any event, so that what waits is only ever of followers who are here.
static void withdraw(const scn_follower *author) {
    scn_previews *own = author->previews;
    if (!own || own->shown.changes.count == 0) {
        return;
    }
    scn_diff_free(&own->shown);
    own->shown = (scn_diff){0};
    scn_outgoing *event = make_event(author, SCN_OUTGOING_EVENT, (scn_str){0});
    for (size_t i = 0; i < author->room->followers.count; i++) {
        scn_follower *reader = author->room->followers.items[i];
        if (reads(reader, author)) {
            drop_waiting(reader->previews, author);
            scn_peer_send(reader->peer, event);
        }
    }
    scn_outgoing_release(event);
}

void scn_previews_leave(scn_follower *follower) {
    scn_previews *own = follower->previews;
    if (own) {
        withdraw(follower);
        for (size_t i = 0; i < own->unsent.count; i++) {
            scn_outgoing_release(own->unsent.items[i].event);
        }
        free(own->unsent.items);
        free(own);
    }
    follower->previews = NULL;
}

static bool is_locked(const scn_follower *author, const scn_change *change) {
    const scn_room *room = author->room;
    return scn_room_lock_against(room, change->entity, scn_str_of(author->peer->user),
                                 room->hub->now) != NULL;
}

// Appends no more than each change's entity, path and value.
static bool read_preview(const scn_follower *author, scn_str body, scn_diff *shown,
                         scn_error *error) {
    if (body.len > SCN_MAX_PREVIEW_BYTES) {
        return scn_fail(error, SCN_LIMIT, "a preview is at most %zu KiB; submit this step instead",
                        SCN_MAX_PREVIEW_BYTES >> 10);
    }
    scn_diff sent = {0};
    if (!scn_diff_read(&sent, body, "the preview", error)) {
        return false;
    }
    bool only_sets = true;
    for (size_t i = 0; only_sets && i < sent.changes.count; i++) {
        const scn_change *change = &sent.changes.items[i];
        only_sets = change->kind == SCN_SET;
        if (only_sets && !is_locked(author, change)) {
            scn_diff_add(shown,
                         &(scn_change){SCN_SET, change->entity, change->path, .to = change->to});
        }
    }
    scn_diff_free(&sent);
    return only_sets ||
           scn_fail(error, SCN_BAD_INPUT, "a preview can only Set fields; submit other changes");
}

bool scn_previews_show(scn_follower *author, scn_str body, scn_error *error) {
    scn_previews *own = author->previews;
    assert(own && author->started);
    scn_diff shown = {0};
    bool sound = body.len == 0 || read_preview(author, body, &shown, error);
    if (!sound || shown.changes.count == 0) {
        scn_diff_free(&shown);
        withdraw(author);
        return sound;
    }
    scn_diff_free(&own->shown);
    own->shown = shown;
    own->shown_at = author->room->hub->now;
    relay(author);
    return true;
}

void scn_previews_flush(scn_follower *reader) {
    scn_previews *previews = reader->previews;
    // One that is still catching up would see them over a scene that is out of date.
    if (!previews || reader->next <= reader->room->head.revision) {
        return;
    }
    for (size_t i = 0; i < previews->unsent.count; i++) {
        scn_peer_give(reader->peer, previews->unsent.items[i].event);
    }
    previews->unsent.count = 0;
}

static bool has_lapsed(const scn_follower *author) {
    const scn_previews *own = author->previews;
    bool lapsed = llabs(author->room->hub->now - own->shown_at) > LIFETIME_MS;
    for (size_t i = 0; !lapsed && i < own->shown.changes.count; i++) {
        lapsed = is_locked(author, &own->shown.changes.items[i]);
    }
    return lapsed;
}

void scn_previews_sweep(scn_room *room) {
    for (size_t i = 0; i < room->followers.count; i++) {
        const scn_follower *author = room->followers.items[i];
        if (author->previews && has_lapsed(author)) {
            withdraw(author);
        }
    }
}
