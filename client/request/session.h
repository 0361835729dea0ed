// Blocking requests that outlast a dropped connection, for programs that keep no replica. A request
// that makes a revision is sent again under the same batch, so it takes effect exactly once.
#ifndef SCN_REQUEST_SESSION_H
#define SCN_REQUEST_SESSION_H

#include "client/net/remote.h"

// Fill in the first two fields and zero the rest. It connects when it is first used.
typedef struct scn_session {
    scn_invite invite;
    int timeout_ms; // for signing in, for silence, and for coming back after a loss
    scn_remote *remote;
} scn_session;

bool scn_session_connect(scn_session *session, scn_error *error);
// After a loss: keeps trying until `deadline`, a time of scn_steady_ms.
bool scn_session_reconnect(scn_session *session, int64_t deadline, scn_error *error);
void scn_session_close(scn_session *session);

// Both consume the request. Free `reply` whatever the result: it holds a refusal too.
bool scn_session_call(scn_session *session, scn_message *request, scn_message *reply,
                      scn_error *error);
bool scn_session_commit(scn_session *session, scn_message *request, scn_message *reply,
                        scn_error *error);

#endif
