#include "client/request/session.h"

#include "client/platform/system.h"
#include "common/dialect/id_style.h"

#define RETRY_PAUSE_MS 200

bool scn_session_connect(scn_session *session, scn_error *error) {
    if (!session->remote) {
        session->remote = scn_remote_connect(&session->invite, session->timeout_ms, error);
    }
    return session->remote != NULL;
}

bool scn_session_reconnect(scn_session *session, int64_t deadline, scn_error *error) {
    scn_session_close(session);
    while (error->status == SCN_UNREACHABLE && scn_steady_ms() + RETRY_PAUSE_MS < deadline) {
        scn_sleep_ms(RETRY_PAUSE_MS);
        int64_t left = deadline - scn_steady_ms();
        session->remote = scn_remote_connect(&session->invite, left > 0 ? (int)left : 1, error);
        if (session->remote) {
            return true;
        }
    }
    return false;
}

void scn_session_close(scn_session *session) {
    scn_remote_close(session->remote);
    session->remote = NULL;
}

bool scn_session_call(scn_session *session, scn_message *request, scn_message *reply,
                      scn_error *error) {
    *reply = (scn_message){0};
    if (scn_session_connect(session, error)) {
        return scn_remote_call(session->remote, request, reply, error);
    }
    scn_message_free(request);
    return false;
}

static bool call_until_answered(scn_session *session, const scn_message *request,
                                scn_message *reply, scn_error *error) {
    int64_t deadline = 0;
    do {
        scn_message_free(reply);
        scn_message copy = scn_message_copy(request);
        if (scn_remote_call(session->remote, &copy, reply, error)) {
            return true;
        }
        if (error->status != SCN_UNREACHABLE) {
            return false;
        }
        if (deadline == 0) {
            deadline = scn_steady_ms() + session->timeout_ms;
        }
    } while (scn_session_reconnect(session, deadline, error));
    return scn_error_context(error, "the request was sent but not answered, so look at the "
                                    "scene's log before repeating it");
}

bool scn_session_commit(scn_session *session, scn_message *request, scn_message *reply,
                        scn_error *error) {
    scn_arena arena = {0};
    scn_str run = scn_id_new(&arena, SCN_ID_HEX32);
    scn_set_str(request->header, "batch", scn_str_format(&arena, "%.*s:1", SCN_FMT(run)));
    scn_arena_free(&arena);

    *reply = (scn_message){0};
    bool ok =
        scn_session_connect(session, error) && call_until_answered(session, request, reply, error);
    scn_message_free(request);
    return ok;
}
