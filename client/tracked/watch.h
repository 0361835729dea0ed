// Keeps tracked files and the server in step until told to stop, through saves, lost connections
// and other commands that run beside it.
#ifndef SCN_TRACKED_WATCH_H
#define SCN_TRACKED_WATCH_H

#include "client/tracked/tracked.h"
#include "protocol/invite.h"

typedef struct scn_watch_options {
    // With no files, it watches all that are tracked below the current folder, now or later.
    const char *const *files;
    size_t file_count;
    bool pull_only;
    int timeout_ms; // for a silent server; 0 is the default

    void *user;
    bool (*should_stop)(void *user);                                 // asked several times a second
    void (*on_turn)(void *user, scn_tracked *tracked, bool explain); // as for the exchange
    // `error` is NULL once the server is reached. Each change is told once.
    void (*on_connection)(void *user, const scn_error *error);
} scn_watch_options;

// Fails when there is nothing to watch, or nothing any more, or the server turns us away.
bool scn_watch(const scn_invite *invite, const scn_watch_options *options, scn_error *error);

#endif
