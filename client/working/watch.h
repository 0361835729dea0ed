// Keeps tracked files and the server in step until told to stop, through saves, lost connections
// and other commands that run beside it.
#ifndef SCN_WORKING_WATCH_H
#define SCN_WORKING_WATCH_H

#include "client/working/working.h"
#include "protocol/invite.h"

typedef struct scn_watch_options {
    // With no files, it watches all that are tracked below the current folder, now or later.
    const char *const *files;
    size_t file_count;
    bool pull_only;
    int timeout_ms; // for a silent server; 0 is the default

    void *user;
    bool (*should_stop)(void *user); // asked several times a second
    // The copy is now watched, or has notes or conflicts to take. With `trouble_is_new`, its status
    // has a held save or some trouble that has not been told yet.
    void (*on_news)(void *user, scn_working *working, bool trouble_is_new);
    // `error` is NULL once the server is reached. Each change is told once.
    void (*on_connection)(void *user, const scn_error *error);
} scn_watch_options;

// Fails when there is nothing to watch, or the server turns us away.
bool scn_watch(const scn_invite *invite, const scn_watch_options *options, scn_error *error);

#endif
