#include "tests/bench/thin_client.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BINARY = 2,
    CLOSE = 8,
    PING = 9,
    PONG = 10,
    FINAL = 0x80,
    MASKED = 0x80
};

void give_up(const char *what, scn_str detail) {
    (void)fprintf(stderr, "%s: %.*s\n", what, SCN_FMT(detail));
    _exit(1);
}

static void send_all(const thin_client *client, scn_buf *bytes) {
    for (size_t sent = 0; sent < bytes->len;) {
        ssize_t count = send(client->socket, bytes->ptr + sent, bytes->len - sent, MSG_NOSIGNAL);
        if (count <= 0) {
            give_up("dropped", SCN_STR("while sending"));
        }
        sent += (size_t)count;
    }
    scn_buf_free(bytes);
}

static void take_bytes(thin_client *client, scn_str bytes) {
    scn_buf answer = {0};
    scn_error error;
    if (!scn_tls_receive(client->tls, bytes, &client->received, &answer, &error)) {
        give_up("TLS", scn_str_of(error.message));
    }
    send_all(client, &answer);
}

void thin_read(thin_client *client) {
    static char bytes[256 << 10];
    scn_buf_consume(&client->received, client->consumed);
    client->consumed = 0;
    ssize_t count = recv(client->socket, bytes, sizeof bytes, 0);
    if (count <= 0) {
        give_up("dropped", SCN_STR("while reading"));
    }
    take_bytes(client, (scn_str){bytes, (size_t)count});
}

void thin_flush(thin_client *client) {
    if (!client->unsent.len) {
        return;
    }
    scn_buf sealed = {0};
    scn_tls_send(client->tls, scn_buf_str(&client->unsent), &sealed);
    scn_buf_set_len(&client->unsent, 0);
    send_all(client, &sealed);
}

// A mask of zeros leaves the bytes as they are, and costs the server the same as any other.
static void queue_frame(thin_client *client, int opcode, scn_str payload) {
    bool small = payload.len < 126;
    unsigned char head[8] = {(unsigned char)(FINAL | opcode),
                             (unsigned char)(MASKED | (small ? payload.len : 126))};
    if (!small) {
        head[2] = (unsigned char)(payload.len >> 8);
        head[3] = (unsigned char)payload.len;
    }
    scn_buf_add_bytes(&client->unsent, head, small ? 6 : 8);
    scn_buf_add(&client->unsent, payload);
}

void thin_queue(thin_client *client, scn_str message) {
    queue_frame(client, BINARY, message);
}

bool thin_next(thin_client *client, scn_str *message) {
    for (;;) {
        const unsigned char *head = (const unsigned char *)client->received.ptr + client->consumed;
        size_t left = client->received.len - client->consumed;
        if (left < 2) {
            return false;
        }
        size_t head_size = head[1] < 126 ? 2 : head[1] == 126 ? 4 : 10;
        size_t len = head[1] < 126 ? head[1] : 0;
        for (size_t i = 2; i < head_size && i < left; i++) {
            len = len << 8 | head[i];
        }
        if (left < head_size || left - head_size < len) {
            return false;
        }
        client->consumed += head_size + len;
        *message = (scn_str){(const char *)head + head_size, len};
        int opcode = head[0] & 0x0F;
        if (opcode == CLOSE || scn_str_starts(*message, "{\"type\":\"error\"")) {
            give_up("refused", *message);
        }
        if (opcode == PING) {
            queue_frame(client, PONG, *message);
        } else if (opcode != PONG) {
            return true;
        }
    }
}

void thin_call(thin_client *client, scn_str request) {
    thin_queue(client, request);
    thin_flush(client);
    for (scn_str reply = {0}; !scn_str_starts(reply, "{\"type\":\"ok\"");) {
        if (!thin_next(client, &reply)) {
            thin_read(client);
        }
    }
}

static void upgrade(thin_client *client, const scn_invite *invite) {
    scn_buf_format(&client->unsent,
                   "GET /sync HTTP/1.1\r\nHost: %s:%d\r\nUpgrade: websocket\r\n"
                   "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
                   invite->host, invite->port);
    thin_flush(client);
    while (!scn_str_ends(scn_buf_str(&client->received), "\r\n\r\n")) {
        thin_read(client);
    }
    client->consumed = client->received.len;
}

void thin_connect(thin_client *client, const scn_invite *invite) {
    *client = (thin_client){.socket = socket(AF_INET, SOCK_STREAM, 0),
                            .tls = scn_tls_client(invite->host, invite->fingerprint)};
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)invite->port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (client->socket < 0 ||
        connect(client->socket, (struct sockaddr *)&address, sizeof address)) {
        give_up("cannot connect", SCN_STR("on loopback"));
    }
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    take_bytes(client, (scn_str){0});
    while (!scn_tls_ready(client->tls)) {
        thin_read(client);
    }
    upgrade(client, invite);
    scn_buf hello = {0};
    scn_buf_format(&hello, "{\"type\":\"hello\",\"id\":0,\"protocol\":1,\"token\":\"%s\"}",
                   invite->token);
    thin_call(client, scn_buf_str(&hello));
    scn_buf_free(&hello);
}

void thin_close(thin_client *client) {
    close(client->socket);
    scn_tls_free(client->tls);
    scn_buf_free(&client->received);
    scn_buf_free(&client->unsent);
}
