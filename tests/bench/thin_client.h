// A client that speaks TLS and WebSocket and reads no JSON, so that a benchmark on few cores
// measures the server and not its own clients. Any failure ends the program.
#ifndef SCN_BENCH_THIN_CLIENT_H
#define SCN_BENCH_THIN_CLIENT_H

#include "protocol/invite.h"
#include "protocol/tls.h"

typedef struct thin_client {
    int socket;
    scn_tls *tls;
    scn_buf received;
    size_t consumed;
    scn_buf unsent;
} thin_client;

_Noreturn void give_up(const char *what, scn_str detail);

// Returns once it has signed in.
void thin_connect(thin_client *client, const scn_invite *invite);
void thin_queue(thin_client *client, scn_str message);
void thin_flush(thin_client *client);
// One read, which waits if nothing has arrived.
void thin_read(thin_client *client);
// The next whole message, valid until the next read.
bool thin_next(thin_client *client, scn_str *message);
// Sends a request, and waits for its `ok`.
void thin_call(thin_client *client, scn_str request);
void thin_close(thin_client *client);

#endif
