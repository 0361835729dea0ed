// Batches on their way. Several travel at once, each naming the one before it in `after`, so that
// the server takes none out of order when it has refused one.
#include "client/replica/state.h"

#define MAX_FLIGHTS 128

static void forget(scn_replica_session *session, size_t index) {
    json_decref(session->flights.items[index].reply);
    session->flights.count--;
    memmove(&session->flights.items[index], &session->flights.items[index + 1],
            (session->flights.count - index) * sizeof(scn_flight));
}

void scn_flights_clear(scn_replica *replica) {
    scn_replica_session *session = &replica->session;
    for (size_t i = 0; i < session->flights.count; i++) {
        json_decref(session->flights.items[i].reply);
    }
    free(session->flights.items);
    memset(&session->flights, 0, sizeof session->flights);
}

scn_flight *scn_flights_find(scn_replica *replica, int64_t request) {
    for (size_t i = 0; i < replica->session.flights.count; i++) {
        scn_flight *flight = &replica->session.flights.items[i];
        if (flight->request == request && !flight->reply) {
            return flight;
        }
    }
    return NULL;
}

static const scn_flight *flight_of(const scn_replica_session *session, int64_t work) {
    for (size_t i = 0; i < session->flights.count; i++) {
        if (session->flights.items[i].work == work) {
            return &session->flights.items[i];
        }
    }
    return NULL;
}

static bool has_room(const scn_replica_session *session) {
    for (size_t i = 0; i < session->flights.count; i++) {
        if (session->flights.items[i].follows_gap) {
            return false;
        }
    }
    return session->flights.count < MAX_FLIGHTS;
}

// Freezes all that is about to be sent, so that one write to the disk serves for them all.
static void freeze_from(scn_replica *replica, size_t first) {
    size_t end = first + MAX_FLIGHTS - replica->session.flights.count;
    for (size_t i = first; i < end && i < replica->outbox.count; i++) {
        scn_outbox_item *item = replica->outbox.items[i];
        if (!item->frozen) {
            item->frozen = true;
            scn_local_run(replica->store, "UPDATE outbox SET frozen = 1 WHERE id = ?", "i",
                          item->id);
        }
    }
}

void scn_replica_hold_outbox(scn_replica *replica, bool held) {
    replica->outbox_held = held;
}

json_t *scn_flights_next(scn_replica *replica, int64_t id, scn_str *body) {
    scn_replica_session *session = &replica->session;
    if (replica->options.pull_only || replica->outbox_held || !has_room(session)) {
        return NULL;
    }
    const char *after = NULL;
    for (size_t i = 0; i < replica->outbox.count; i++) {
        const scn_outbox_item *item = replica->outbox.items[i];
        const scn_flight *flight = flight_of(session, item->id);
        if (flight) {
            after = flight->reply ? after : item->batch;
            continue;
        }
        freeze_from(replica, i);
        SCN_PUSH(session->flights, (scn_flight){.request = id, .work = item->id});
        json_t *request = json_deep_copy(item->request);
        scn_set_text(request, "scene", replica->row.uid);
        scn_set_text(request, "batch", item->batch);
        scn_set_text(request, "after", after);
        *body = scn_buf_str(&item->body);
        return request;
    }
    return NULL;
}

// These say nothing against the work itself.
static bool may_pass_later(scn_status status) {
    return status == SCN_STORAGE || status == SCN_UNREACHABLE || status == SCN_IO ||
           status == SCN_DENIED || status == SCN_VERSION;
}

void scn_flights_reply(scn_replica *replica, scn_flight *flight, const json_t *reply, int64_t now) {
    scn_replica_session *session = &replica->session;
    scn_error refusal;
    if (!scn_session_refused(reply, &refusal)) {
        flight->reply = json_deep_copy(reply);
        flight->follows_gap = false;
        if (!session->retry_at) {
            scn_session_resume(replica);
        }
        scn_flights_land(replica, now);
        return;
    }
    size_t at = (size_t)(flight - session->flights.items);
    size_t index = scn_outbox_index(replica, flight->work);
    bool judged = !flight->follows_gap && index != SIZE_MAX;
    forget(session, at);
    for (size_t i = at; i < session->flights.count; i++) {
        session->flights.items[i].follows_gap = !session->flights.items[i].reply;
    }
    if (judged && may_pass_later(refusal.status)) {
        scn_session_pause(replica, &refusal, now);
    } else if (judged) {
        scn_outbox_refuse(replica, index, &refusal, now);
    }
}

// No event came for this batch, so the request is all there is to offer after a fork.
static void keep_request(scn_replica *replica, const scn_outbox_item *item, const json_t *reply,
                         int64_t now) {
    scn_history_entry entry = {SCN_ENTRY_REQUEST, .batch = item->batch, .header = item->request,
                               .body = scn_buf_str(&item->body)};
    bool made_revision = scn_get_int(reply, "changes", 0) > 0 ||
                         json_array_size(json_object_get(reply, "conflicts")) > 0;
    if (made_revision && scn_cursor_get(reply, &entry.cursor, NULL)) {
        replica->row.position++;
        scn_history_add(replica, &entry, now);
        replica->scene_changed = true;
    }
}

void scn_flights_land(scn_replica *replica, int64_t now) {
    scn_replica_session *session = &replica->session;
    bool in_step = scn_cursor_equal(&session->seen, &replica->row.cursor);
    for (size_t i = 0; i < session->flights.count;) {
        const scn_flight *flight = &session->flights.items[i];
        size_t index = flight->reply ? scn_outbox_index(replica, flight->work) : SIZE_MAX;
        if (index != SIZE_MAX && in_step &&
            scn_get_int(flight->reply, "revision", 0) <= session->seen.revision) {
            keep_request(replica, replica->outbox.items[index], flight->reply, now);
            scn_outbox_accept(replica, index, flight->reply);
        } else if (!flight->reply || index != SIZE_MAX) {
            i++;
            continue;
        }
        forget(session, i);
    }
}
