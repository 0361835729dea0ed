#include "tests/unit/protocol/pair.h"

#include <sodium.h>
#include <stdio.h>
#include <time.h>

scn_tls_identity *new_identity(void) {
    scn_buf certificate = {0};
    scn_buf key = {0};
    assert_true(scn_tls_self_sign("example.test", time(NULL) * 1000, &certificate, &key, NULL));
    scn_tls_identity *identity =
        scn_tls_identity_new(scn_buf_str(&certificate), scn_buf_str(&key), NULL);
    assert_non_null(identity);
    scn_buf_free(&certificate);
    scn_buf_free(&key);
    return identity;
}

pair open_pair(const scn_tls_identity *identity, const char *fingerprint) {
    scn_invite invite = {.host = "localhost", .port = 1, .plain = !identity};
    snprintf(invite.fingerprint, sizeof invite.fingerprint, "%s", fingerprint ? fingerprint : "");
    return (pair){.client.connection = scn_connection_client(&invite),
                  .server.connection = scn_connection_server(identity)};
}

void deliver(pair_end *end, scn_str bytes) {
    end->bytes_received += bytes.len;
    scn_connection_receive(end->connection, bytes);
    scn_connection_event event;
    while (scn_connection_next(end->connection, &event)) {
        assert_false(end->closed);
        if (event.kind == SCN_CONNECTION_HTTP) {
            scn_connection_upgrade(end->connection);
        } else if (event.kind == SCN_CONNECTION_MESSAGE) {
            SCN_PUSH(end->messages, event.message);
        } else if (event.kind == SCN_CONNECTION_CLOSED) {
            end->closed = true;
            end->error = event.error ? *event.error : (scn_error){0};
        }
    }
}

static bool carry(const pair_end *from, pair_end *to, size_t piece) {
    bool promised = scn_connection_has_output(from->connection);
    scn_buf bytes = {0};
    scn_connection_output(from->connection, &bytes, 4096);
    assert_true(promised || bytes.len == 0);
    size_t step = piece ? piece : bytes.len;
    for (size_t at = 0; at < bytes.len; at += step) {
        size_t end = bytes.len - at < step ? bytes.len : at + step;
        deliver(to, scn_str_slice(scn_buf_str(&bytes), at, end));
    }
    scn_buf_free(&bytes);
    return promised;
}

void pump(pair *ends) {
    for (int turn = 0; turn < 100000; turn++) {
        bool sent = carry(&ends->client, &ends->server, ends->piece);
        if (!carry(&ends->server, &ends->client, ends->piece) && !sent) {
            return;
        }
    }
    fail_msg("the two ends never fall silent");
}

static void close_end(pair_end *end) {
    for (size_t i = 0; i < end->messages.count; i++) {
        scn_message_free(&end->messages.items[i]);
    }
    free(end->messages.items);
    scn_connection_free(end->connection);
}

void close_pair(pair *ends) {
    close_end(&ends->client);
    close_end(&ends->server);
}

scn_buf noise(size_t size) {
    static const unsigned char seed[randombytes_SEEDBYTES] = {1};
    scn_buf bytes = {0};
    randombytes_buf_deterministic(scn_buf_reserve(&bytes, size), size, seed);
    scn_buf_set_len(&bytes, size);
    return bytes;
}
