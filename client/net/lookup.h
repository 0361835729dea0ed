// Looks up a host's addresses. The system's resolver cannot be interrupted, and may take half a
// minute, so it runs on a thread that nobody ever waits for: not the loop as it closes, and not the
// process as it exits, both of which would wait for a thread of libuv's pool.
#ifndef SCN_NET_LOOKUP_H
#define SCN_NET_LOOKUP_H

#include <uv.h>

typedef struct scn_lookup scn_lookup;

// Comes from the loop, with addresses for uv_freeaddrinfo, or with NULL and one of libuv's errors.
// The lookup is then gone.
typedef void scn_lookup_done(void *user, struct addrinfo *addresses, int status);

// NULL, with one of libuv's errors in `*status`, when it cannot start.
scn_lookup *scn_lookup_start(uv_loop_t *loop, const char *host, int port, scn_lookup_done *done,
                             void *user, int *status);
// For one that has not called `done`, which it then never does.
void scn_lookup_abandon(scn_lookup *lookup);

// lookup_posix.c and lookup_windows.c: lets a thread free itself when it ends.
void scn_thread_detach(uv_thread_t thread);

#endif
