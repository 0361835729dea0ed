// Finds a host and connects to it. When it has several addresses, each gets a short start on the
// next and the first to answer wins, so that a dead IPv6 route costs almost nothing.
#ifndef SCN_NET_DIAL_H
#define SCN_NET_DIAL_H

#include "client/net/socket.h"

typedef struct scn_dial scn_dial;

// A connected socket, and the handle that watches it.
typedef struct scn_line {
    uv_poll_t poll;
    uv_os_sock_t socket;
} scn_line;

// Gets a line, which it then owns, or NULL and one of libuv's errors. The dial is then over.
typedef void scn_dial_done(void *user, scn_line *line, int status);

scn_dial *scn_dial_start(uv_loop_t *loop, const char *host, int port, scn_dial_done *done,
                         void *user);
// For a dial that is not over. `done` is never called.
void scn_dial_cancel(scn_dial *dial);
void scn_line_close(scn_line *line);

#endif
