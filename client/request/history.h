// Reads a scene's log and conflicts across the server's pages, and follows the log.
#ifndef SCN_REQUEST_HISTORY_H
#define SCN_REQUEST_HISTORY_H

#include "client/request/session.h"

// Appends up to `limit` entries to the array `entries`, newest first. `filter` holds the fields of
// a `log` request. `*more` says whether older ones are left.
bool scn_history_read(scn_session *session, json_t *filter, size_t limit, json_t *entries,
                      bool *more, scn_error *error);

// Appends every open conflict to the array `conflicts`, oldest first.
bool scn_history_conflicts(scn_session *session, const char *scene, json_t *conflicts,
                           scn_error *error);

#define SCN_FOLLOW_FROM_NOW (-1)

typedef struct scn_history_listener {
    scn_str scene;
    int64_t after; // the last revision that is not wanted, or SCN_FOLLOW_FROM_NOW
    void *user;
    // Gets each log entry once, oldest first, and returns whether to go on.
    bool (*on_entry)(void *user, json_t *entry);
    // Called whenever it has caught up, and a few times a second while nothing happens.
    bool (*keep_waiting)(void *user, int64_t latest);
} scn_history_listener;

// Returns true once a callback has said to stop. It comes back after a lost connection, missing
// nothing, if the server does so within the session's timeout.
bool scn_history_follow(scn_session *session, const scn_history_listener *listener,
                        scn_error *error);

#endif
