// The replica's side of the protocol: publish if need be, open, follow. Whenever it is in doubt it
// opens again from its stored cursor and sends the outbox again, both of which are always safe.
#include "client/replica/state.h"
#include "protocol/message.h"

#include <assert.h>

#define FIRST_PAUSE 250
#define LONGEST_PAUSE 10000

void scn_replica_connected(scn_replica *replica, bool may_edit) {
    scn_replica_disconnected(replica);
    replica->session.phase = SCN_PHASE_CLOSED;
    replica->session.may_edit = may_edit;
}

void scn_replica_name_server(scn_replica *replica, const scn_invite *invite) {
    scn_replica_session *session = &replica->session;
    memcpy(session->fingerprint, invite->fingerprint, sizeof session->fingerprint);
    scn_invite_write_address(invite, &session->address);
    scn_buf_add_text(&session->address, invite->prefix);
}

static bool is_same_server(const scn_replica *replica) {
    const scn_replica_session *session = &replica->session;
    return scn_str_is(scn_buf_str(&session->address), replica->row.address) ||
           (session->fingerprint[0] && strcmp(session->fingerprint, replica->row.fingerprint) == 0);
}

static void remember_server(scn_replica *replica) {
    const scn_replica_session *session = &replica->session;
    scn_replica_set_text(replica, &replica->row.address, scn_buf_str(&session->address));
    scn_replica_set_text(replica, &replica->row.fingerprint, scn_str_of(session->fingerprint));
}

void scn_replica_disconnected(scn_replica *replica) {
    scn_buf_free(&replica->session.address);
    scn_mirror_drop_listing(replica);
    scn_flights_clear(replica);
    replica->session = (scn_replica_session){0};
}

void scn_session_reopen(scn_replica *replica) {
    if (replica->session.phase != SCN_PHASE_OFFLINE) {
        scn_flights_clear(replica);
        replica->session.phase = SCN_PHASE_CLOSED;
        replica->session.awaited = 0;
        replica->session.asked_through = 0;
    }
}

void scn_session_pause(scn_replica *replica, const scn_error *reason, int64_t now) {
    scn_replica_session *session = &replica->session;
    session->stuck = *reason;
    session->pause = session->pause ? 2 * session->pause : FIRST_PAUSE;
    session->pause = session->pause < LONGEST_PAUSE ? session->pause : LONGEST_PAUSE;
    session->retry_at = now + session->pause;
}

void scn_session_resume(scn_replica *replica) {
    replica->session.stuck.status = SCN_OK;
    replica->session.pause = 0;
    replica->session.retry_at = 0;
}

int64_t scn_replica_deadline(const scn_replica *replica) {
    return replica->session.retry_at;
}

static void start_over(scn_replica *replica, const scn_error *reason, int64_t now) {
    scn_session_reopen(replica);
    scn_session_pause(replica, reason, now);
}

bool scn_session_refused(const json_t *reply, scn_error *error) {
    const scn_message message = {.header = (json_t *)reply};
    return !scn_message_check(&message, error);
}

json_t *scn_session_request(const scn_replica *replica, const char *type) {
    json_t *request = json_object();
    scn_set_text(request, "type", type);
    scn_set_text(request, "scene", replica->row.uid[0] ? replica->row.uid : replica->row.name);
    return request;
}

static void take_name(scn_replica *replica, const json_t *header) {
    scn_replica_row *row = &replica->row;
    if (scn_has(header, "name")) {
        scn_replica_set_text(replica, &row->name, scn_get_str(header, "name"));
    }
    bool archived = scn_get_bool(header, "archived", false);
    replica->row_changed |= row->archived != archived;
    row->archived = archived;
}

static void on_published(scn_replica *replica, const json_t *reply, scn_str body, int64_t now) {
    (void)body;
    scn_replica_row *row = &replica->row;
    scn_error error;
    scn_cursor cursor;
    if (!scn_cursor_get(reply, &cursor, &error)) {
        start_over(replica, &error, now);
        return;
    }
    if (row->cursor.revision == 0) {
        row->cursor = cursor;
        remember_server(replica);
        replica->row_changed = true;
        scn_replica_set_text(replica, &row->uid, scn_get_str(reply, "scene"));
        scn_local_run(replica->store, "UPDATE history SET hash = ?", "t", cursor.hash);
    } else if (!scn_get_bool(reply, "duplicate", false)) {
        scn_replica_notify(replica, (scn_replica_event){SCN_REPLICA_REPUBLISHED, .header = reply});
    }
    scn_session_reopen(replica);
}

static void on_opened(scn_replica *replica, const json_t *reply, scn_str body, int64_t now) {
    scn_replica_session *session = &replica->session;
    bool snapshot = scn_str_is(scn_get_str(reply, "mode"), "snapshot");
    if (snapshot && !scn_cursor_equal(&session->seen, &replica->row.cursor)) {
        scn_session_reopen(replica); // another process has moved on meanwhile
        return;
    }
    scn_error error;
    if (!scn_cursor_get(reply, &session->seen, &error) ||
        (snapshot && !scn_confirmed_take_snapshot(replica, reply, body, now, &error))) {
        start_over(replica, &error, now);
        return;
    }
    scn_replica_set_text(replica, &replica->row.uid, scn_get_str(reply, "scene"));
    take_name(replica, reply);
    remember_server(replica);
    scn_history_trim(replica, now);
    session->phase = SCN_PHASE_FOLLOWING;
    session->head = scn_get_int(reply, "head", session->seen.revision);
    session->needs_snapshot = false;
    session->stuck.status = SCN_OK;
}

static void on_answer(scn_replica *replica, const json_t *reply, scn_str body, int64_t now) {
    scn_replica_session *session = &replica->session;
    session->awaited = 0;
    scn_error refusal;
    if (!scn_session_refused(reply, &refusal)) {
        session->on_reply(replica, reply, body, now);
        return;
    }
    bool attached = replica->row.cursor.revision > 0;
    if (session->phase == SCN_PHASE_OPENING && refusal.status == SCN_NOT_FOUND && attached) {
        if (session->may_edit && is_same_server(replica) && !replica->options.pull_only) {
            session->phase = SCN_PHASE_ABSENT;
            return;
        }
        scn_fail(&refusal, SCN_NOT_FOUND,
                 "this server does not have the scene \"%s\", which came from %s; check the "
                 "invite, or have an editor sync it",
                 replica->row.name, replica->row.address);
    } else if (session->phase == SCN_PHASE_PUBLISHING && attached) {
        scn_error_context(&refusal, "the server has lost \"%s\", and it cannot be published again",
                          replica->row.name);
    }
    start_over(replica, &refusal, now);
}

static void on_revision(scn_replica *replica, const json_t *event, scn_str body, int64_t now) {
    scn_replica_session *session = &replica->session;
    const scn_cursor *stored = &replica->row.cursor;
    scn_cursor next;
    scn_error error;
    if (!scn_cursor_get(event, &next, &error)) {
        start_over(replica, &error, now);
        return;
    }
    bool is_news = next.revision > stored->revision;
    if (next.revision != session->seen.revision + 1 ||
        (is_news && !scn_cursor_equal(&session->seen, stored))) {
        scn_session_reopen(replica);
        return;
    }
    if (is_news && !scn_confirmed_take_revision(replica, event, body, now, &error)) {
        scn_session_reopen(replica);
        session->needs_snapshot = true;
        return;
    }
    if (session->overtaking) {
        json_array_append_new(session->overtaking, json_deep_copy(event));
    }
    session->seen = next;
    scn_flights_land(replica, now);
}

static bool is_for(scn_replica *replica, const json_t *header) {
    const scn_replica_session *session = &replica->session;
    if (scn_has(header, "re")) {
        int64_t re = scn_get_int(header, "re", 0);
        return (re != 0 && re == session->awaited) || scn_flights_find(replica, re);
    }
    return session->phase == SCN_PHASE_FOLLOWING &&
           scn_str_is(scn_get_str(header, "scene"), replica->row.uid);
}

static void dispatch(scn_replica *replica, const json_t *header, scn_str body, int64_t now) {
    scn_str type = scn_get_str(header, "type");
    if (scn_has(header, "re")) {
        scn_flight *flight = scn_flights_find(replica, scn_get_int(header, "re", 0));
        if (flight) {
            scn_flights_reply(replica, flight, header, now);
        } else {
            on_answer(replica, header, body, now);
        }
    } else if (scn_str_is(type, "revision")) {
        on_revision(replica, header, body, now);
    } else {
        if (scn_str_is(type, "scene")) {
            take_name(replica, header);
        }
        scn_replica_notify(replica,
                           (scn_replica_event){SCN_REPLICA_SERVER_EVENT, .header = header});
    }
}

bool scn_replica_receive(scn_replica *replica, const json_t *header, scn_str body, int64_t now,
                         scn_error *error) {
    if (!is_for(replica, header)) {
        return true;
    }
    scn_error failure;
    if (scn_replica_begin(replica, &failure)) {
        dispatch(replica, header, body, now);
        if (scn_replica_commit(replica, &failure)) {
            return true;
        }
    }
    start_over(replica, &failure, now);
    if (error) {
        *error = failure;
    }
    return false;
}

void scn_replica_lost_messages(scn_replica *replica, const scn_error *reason, int64_t now) {
    start_over(replica, reason, now);
}

static json_t *publish_request(scn_replica *replica, scn_str *body) {
    json_t *request = scn_session_request(replica, "publish");
    scn_set_text(request, "name", replica->row.name);
    scn_set_text(request, "schema_text", replica->row.schema_text);
    if (replica->session.phase == SCN_PHASE_ABSENT) {
        scn_recovery_republish(replica, request, &replica->outgoing);
    } else {
        scn_set_text(request, "batch", replica->row.origin);
        scn_local_get_file(replica->store, SCN_CONFIRMED_FILE, &replica->outgoing);
    }
    *body = scn_buf_str(&replica->outgoing);
    replica->session.phase = SCN_PHASE_PUBLISHING;
    replica->session.on_reply = on_published;
    return request;
}

static json_t *open_request(scn_replica *replica) {
    scn_replica_session *session = &replica->session;
    json_t *request = scn_session_request(replica, "open");
    session->seen = replica->row.cursor;
    if (session->seen.revision > 0 && !session->needs_snapshot) {
        json_object_set_new(request, "cursor", scn_cursor_json(&session->seen));
    }
    if (replica->options.presence) {
        scn_set_bool(request, "presence", true);
    }
    scn_mirror_drop_listing(replica);
    session->phase = SCN_PHASE_OPENING;
    session->on_reply = on_opened;
    return request;
}

// The requests that are not batches go one at a time.
static json_t *next_question(scn_replica *replica, int64_t now, scn_str *body) {
    scn_replica_session *session = &replica->session;
    const scn_replica_row *row = &replica->row;
    if (session->phase == SCN_PHASE_ABSENT || (row->cursor.revision == 0 && row->origin[0])) {
        return publish_request(replica, body);
    }
    if (session->phase == SCN_PHASE_CLOSED) {
        return row->name[0] ? open_request(replica) : NULL;
    }
    json_t *request = row->forked_from ? scn_recovery_next(replica, now) : NULL;
    if (request) {
        session->on_reply = scn_recovery_reply;
    } else if (row->conflicts_stale) {
        request = scn_mirror_next(replica);
        session->on_reply = scn_mirror_reply;
    }
    return request;
}

static json_t *next_request(scn_replica *replica, int64_t id, int64_t now, scn_str *body) {
    scn_replica_session *session = &replica->session;
    if (session->phase == SCN_PHASE_FOLLOWING &&
        session->seen.revision >= replica->row.cursor.revision &&
        !scn_cursor_equal(&session->seen, &replica->row.cursor)) {
        scn_session_reopen(replica); // another process has met a fork
    }
    json_t *request = session->awaited ? NULL : next_question(replica, now, body);
    if (request) {
        session->awaited = id;
    } else if (session->phase == SCN_PHASE_FOLLOWING && !replica->row.forked_from) {
        request = scn_flights_next(replica, id, body);
    }
    return request;
}

json_t *scn_replica_next_request(scn_replica *replica, int64_t id, int64_t now, scn_str *body) {
    assert(id != 0 && replica->depth == 0);
    scn_replica_session *session = &replica->session;
    *body = (scn_str){0};
    scn_buf_free(&replica->outgoing);
    replica->outgoing = (scn_buf){0};
    // A deadline further off than the pause means that the clock was set back.
    bool pausing = now < session->retry_at && session->retry_at - now <= session->pause;
    if (session->phase == SCN_PHASE_OFFLINE || pausing) {
        return NULL;
    }
    session->retry_at = 0;
    scn_error failure;
    json_t *request = NULL;
    if (scn_replica_begin(replica, &failure)) {
        request = next_request(replica, id, now, body);
        if (scn_replica_commit(replica, &failure)) {
            if (request) {
                scn_set_int(request, "id", id);
            }
            return request;
        }
    }
    json_decref(request);
    *body = (scn_str){0};
    start_over(replica, &failure, now);
    return NULL;
}
