#include "client/request/history.h"

#include "client/platform/system.h"

#define PAGE_ENTRIES 200
#define IDLE_MS 250

bool scn_history_read(scn_session *session, json_t *filter, size_t limit, json_t *entries,
                      bool *more, scn_error *error) {
    int64_t before = 0;
    for (*more = true; *more && limit > 0;) {
        scn_message request = scn_message_new("log");
        json_object_update(request.header, filter);
        scn_set_int(request.header, "limit", limit < PAGE_ENTRIES ? (int64_t)limit : PAGE_ENTRIES);
        if (before > 0) {
            scn_set_int(request.header, "before", before);
        }
        scn_message reply;
        bool ok = scn_session_call(session, &request, &reply, error);
        json_t *page = json_object_get(reply.header, "log");
        size_t count = json_array_size(page);
        json_array_extend(entries, page);
        before = scn_get_int(json_array_get(page, count - 1), "revision", 0);
        *more = before > 0 && scn_get_bool(reply.header, "more", false);
        limit -= count < limit ? count : limit;
        scn_message_free(&reply);
        if (!ok) {
            return false;
        }
    }
    return true;
}

bool scn_history_conflicts(scn_session *session, const char *scene, json_t *conflicts,
                           scn_error *error) {
    int64_t after = 0;
    bool ok;
    do {
        scn_message request = scn_message_new("conflicts");
        scn_set_text(request.header, "scene", scene);
        scn_set_int(request.header, "after", after);
        scn_set_bool(request.header, "present", true);
        scn_message reply;
        ok = scn_session_call(session, &request, &reply, error);
        json_t *page = json_object_get(reply.header, "conflicts");
        json_array_extend(conflicts, page);
        int64_t last = scn_get_int(json_array_get(page, json_array_size(page) - 1), "id", 0);
        after = last > after && scn_get_bool(reply.header, "more", false) ? last : 0;
        scn_message_free(&reply);
    } while (ok && after > 0);
    return ok;
}

typedef struct following {
    const scn_history_listener *listener;
    json_t *filter; // names the scene, by its uid once that is known
    int64_t given;  // the last revision that the listener has
    int64_t latest;
    bool opened;
    bool stopped;
} following;

static bool open_scene(scn_session *session, following *state, scn_error *error) {
    scn_message request = scn_message_new("open");
    scn_set_str(request.header, "scene", scn_get_str(state->filter, "scene"));
    scn_set_bool(request.header, "live", true);
    scn_message reply;
    bool ok = scn_session_call(session, &request, &reply, error);
    if (ok) {
        scn_set_str(state->filter, "scene", scn_get_str(reply.header, "scene"));
        state->latest = scn_get_int(reply.header, "head", 0);
        // A server that was restored from a backup counts again from an earlier revision.
        if (state->given == SCN_FOLLOW_FROM_NOW ||
            (state->opened && state->given > state->latest)) {
            state->given = state->latest;
        }
        state->opened = true;
    }
    scn_message_free(&reply);
    return ok;
}

static bool give_page(scn_session *session, following *state, scn_error *error) {
    int64_t last =
        state->latest - state->given < PAGE_ENTRIES ? state->latest : state->given + PAGE_ENTRIES;
    scn_set_int(state->filter, "before", last + 1);
    json_t *entries = json_array();
    bool more;
    bool ok = scn_history_read(session, state->filter, (size_t)(last - state->given), entries,
                               &more, error);
    for (size_t i = json_array_size(entries); ok && !state->stopped && i-- > 0;) {
        json_t *entry = json_array_get(entries, i);
        if (scn_get_int(entry, "revision", 0) > state->given) {
            state->stopped = !state->listener->on_entry(state->listener->user, entry);
        }
    }
    if (ok) {
        state->given = last;
    }
    json_decref(entries);
    return ok;
}

// Waits a moment for one event, and then takes any others that are already here.
static bool await_revisions(scn_session *session, following *state, scn_error *error) {
    for (int taken = 0; taken < PAGE_ENTRIES; taken++) {
        scn_message event = {0};
        if (!scn_remote_next(session->remote, taken == 0 ? IDLE_MS : 0, &event, error)) {
            return false;
        }
        if (!event.header) {
            break;
        }
        if (scn_message_is(&event, "revision")) {
            state->latest = scn_get_int(event.header, "revision", state->latest);
        }
        scn_message_free(&event);
    }
    return true;
}

static bool follow_connection(scn_session *session, following *state, scn_error *error) {
    bool ok = open_scene(session, state, error);
    while (ok && !state->stopped) {
        if (state->given < state->latest) {
            ok = give_page(session, state, error);
        } else if (state->listener->keep_waiting(state->listener->user, state->latest)) {
            ok = await_revisions(session, state, error);
        } else {
            state->stopped = true;
        }
    }
    return ok;
}

bool scn_history_follow(scn_session *session, const scn_history_listener *listener,
                        scn_error *error) {
    following state = {.listener = listener, .filter = json_object(), .given = listener->after};
    scn_set_str(state.filter, "scene", listener->scene);
    bool ok;
    do {
        ok = follow_connection(session, &state, error);
    } while (!ok && state.opened &&
             scn_session_reconnect(session, scn_steady_ms() + session->timeout_ms, error));
    json_decref(state.filter);
    return ok;
}
