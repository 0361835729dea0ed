// A client and a server joined in memory, and what the protocol's tests share.
#ifndef SCN_TESTS_PROTOCOL_PAIR_H
#define SCN_TESTS_PROTOCOL_PAIR_H

#include "protocol/connection.h"

#include <setjmp.h>

#include <cmocka.h>

#define assert_text(actual, expected) assert_true(scn_str_is(actual, expected))
#define assert_mentions(text, part) assert_non_null(strstr(text, part))

typedef struct pair_end {
    scn_connection *connection;
    SCN_VECTOR(scn_message) messages;
    size_t bytes_received;
    bool closed;
    scn_error error;
} pair_end;

typedef struct pair {
    pair_end client;
    pair_end server;
    size_t piece; // bytes arrive this many at a time; 0 is all at once
} pair;

scn_tls_identity *new_identity(void);
// Plain when `identity` is NULL. The server has not yet admitted the client.
pair open_pair(const scn_tls_identity *identity, const char *fingerprint);
// Moves bytes until neither end has any.
void pump(pair *ends);
// Gives the bytes to one end, and takes its events. A server upgrades every request.
void deliver(pair_end *end, scn_str bytes);
void close_pair(pair *ends);
// Bytes that hardly repeat, the same for the same size.
scn_buf noise(size_t size);

#endif
