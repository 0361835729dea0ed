#include "protocol/websocket.h"

#include "protocol/json.h"

#include <openssl/evp.h>
#include <sodium.h>

enum {
    FINAL_BIT = 0x80,
    RESERVED_BITS = 0x70,
    OPCODE_BITS = 0x0f,
    MASKED_BIT = 0x80,
    LENGTH_BITS = 0x7f,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
    MAX_CONTROL_BYTES = 125,
    MASK_BYTES = 4,
    ACCEPT_SIZE = 29,
};

static void compute_accept(const char *key, char accept[ACCEPT_SIZE]) {
    scn_buf text = {0};
    scn_buf_format(&text, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    unsigned char digest[20] = {0};
    EVP_Digest(text.ptr, text.len, digest, NULL, EVP_sha1(), NULL);
    sodium_bin2base64(accept, ACCEPT_SIZE, digest, sizeof digest, sodium_base64_VARIANT_ORIGINAL);
    scn_buf_free(&text);
}

void scn_ws_write_request(const scn_invite *invite, scn_ws_key *key, scn_buf *out) {
    unsigned char nonce[16];
    randombytes_buf(nonce, sizeof nonce);
    sodium_bin2base64(key->text, sizeof key->text, nonce, sizeof nonce,
                      sodium_base64_VARIANT_ORIGINAL);
    scn_buf_format(out, "GET %s/sync HTTP/1.1\r\nHost: ", invite->prefix);
    scn_invite_write_address(invite, out);
    scn_buf_format(out,
                   "\r\nUser-Agent: scenesync/" SCN_VERSION_TEXT
                   "\r\nConnection: Upgrade\r\nUpgrade: websocket"
                   "\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                   key->text);
}

bool scn_ws_write_acceptance(const scn_http_head *request, scn_buf *out) {
    scn_str key = scn_http_get(request, "Sec-WebSocket-Key");
    if (!request->websocket || strcmp(request->method, "GET") != 0 ||
        key.len != sizeof(scn_ws_key) - 1 ||
        !scn_str_is(scn_http_get(request, "Sec-WebSocket-Version"), "13")) {
        return false;
    }
    char accept[ACCEPT_SIZE];
    compute_accept(key.ptr, accept);
    scn_buf_format(out,
                   "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n"
                   "Upgrade: websocket\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                   accept);
    return true;
}

bool scn_ws_is_acceptance(const scn_http_head *response, const scn_ws_key *key) {
    char accept[ACCEPT_SIZE];
    compute_accept(key->text, accept);
    return response->status == 101 && response->websocket &&
           scn_str_is(scn_http_get(response, "Sec-WebSocket-Accept"), accept) &&
           !scn_http_get(response, "Sec-WebSocket-Extensions").ptr;
}

// A word at a time, which compilers widen further.
static void apply_mask(unsigned char *bytes, size_t count, const unsigned char mask[MASK_BYTES]) {
    uint32_t half;
    memcpy(&half, mask, sizeof half);
    uint64_t wide = (uint64_t)half << 32 | half;
    size_t at = 0;
    for (; count - at >= sizeof wide; at += sizeof wide) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        word ^= wide;
        memcpy(bytes + at, &word, sizeof word);
    }
    for (; at < count; at++) {
        bytes[at] ^= mask[at % MASK_BYTES];
    }
}

void scn_ws_write(scn_ws_opcode opcode, const scn_str *parts, size_t count, bool masked,
                  scn_buf *out) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        length += parts[i].len;
    }
    size_t length_bytes = length < LENGTH_IN_2_BYTES ? 0 : length <= UINT16_MAX ? 2 : 8;
    size_t code = length_bytes == 0   ? length
                  : length_bytes == 2 ? LENGTH_IN_2_BYTES
                                      : LENGTH_IN_8_BYTES;
    size_t head_size = 2 + length_bytes + (masked ? MASK_BYTES : 0);
    unsigned char *head = (unsigned char *)scn_buf_reserve(out, head_size + length);
    head[0] = (unsigned char)(FINAL_BIT | opcode);
    head[1] = (unsigned char)(code | (masked ? MASKED_BIT : 0));
    for (size_t i = 0; i < length_bytes; i++) {
        head[2 + i] = (unsigned char)((uint64_t)length >> 8 * (length_bytes - 1 - i));
    }
    unsigned char *next = head + head_size;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].len > 0) {
            memcpy(next, parts[i].ptr, parts[i].len);
            next += parts[i].len;
        }
    }
    if (masked) {
        randombytes_buf(head + head_size - MASK_BYTES, MASK_BYTES);
        apply_mask(head + head_size, length, head + head_size - MASK_BYTES);
    }
    scn_buf_set_len(out, out->len + head_size + length);
}

static int close_code(scn_status status) {
    switch (status) {
    case SCN_OK:
        return 1000; // normal
    case SCN_UNREACHABLE:
    case SCN_STORAGE:
        return 1001; // going away
    case SCN_BAD_INPUT:
        return 1002; // protocol error
    case SCN_LIMIT:
        return 1009; // too big
    default:
        return 1008; // against policy
    }
}

void scn_ws_write_close(scn_status status, bool masked, scn_buf *out) {
    int code = close_code(status);
    char bytes[] = {(char)(code >> 8), (char)code};
    scn_ws_write(SCN_WS_CLOSE, &(scn_str){bytes, sizeof bytes}, 1, masked, out);
}

typedef struct frame_head {
    scn_ws_opcode opcode;
    bool final;
    uint64_t length;
    size_t size;
} frame_head;

// False when more bytes are needed. The mask is counted, but need not have come.
static bool read_head(const unsigned char *bytes, size_t count, frame_head *head) {
    if (count < 2) {
        return false;
    }
    unsigned code = bytes[1] & LENGTH_BITS;
    size_t length_bytes = code == LENGTH_IN_8_BYTES ? 8 : code == LENGTH_IN_2_BYTES ? 2 : 0;
    if (count < 2 + length_bytes) {
        return false;
    }
    head->opcode = (scn_ws_opcode)(bytes[0] & OPCODE_BITS);
    head->final = bytes[0] & FINAL_BIT;
    head->length = length_bytes > 0 ? 0 : code;
    for (size_t i = 0; i < length_bytes; i++) {
        head->length = head->length << 8 | bytes[2 + i];
    }
    head->size = 2 + length_bytes + (bytes[1] & MASKED_BIT ? MASK_BYTES : 0);
    return true;
}

static const char *find_fault(const scn_ws_reader *reader, const unsigned char *bytes,
                              const frame_head *head) {
    bool control = head->opcode >= SCN_WS_CLOSE;
    if (bytes[0] & RESERVED_BITS || head->opcode > (control ? SCN_WS_PONG : SCN_WS_BINARY)) {
        return "uses a reserved bit or opcode";
    }
    if (((bytes[1] & MASKED_BIT) != 0) != reader->masked) {
        return reader->masked ? "from a client is not masked" : "from a server is masked";
    }
    if (control) {
        bool fits = head->final && head->length <= MAX_CONTROL_BYTES &&
                    (head->opcode != SCN_WS_CLOSE || head->length != 1);
        return fits ? NULL : "is a malformed close, ping or pong";
    }
    if (reader->started) {
        return head->opcode == SCN_WS_NOTHING ? NULL : "starts a message inside another";
    }
    return head->opcode == SCN_WS_NOTHING ? "continues no message" : NULL;
}

// Gives a data frame's message when the frame completes one.
static void join_fragment(scn_ws_reader *reader, bool final, scn_ws_message *message) {
    if (final && !reader->started) {
        return;
    }
    scn_buf_add(&reader->fragments, message->payload);
    scn_ws_opcode kind = reader->started ? reader->started : message->opcode;
    reader->started = final ? SCN_WS_NOTHING : kind;
    message->opcode = final ? kind : SCN_WS_NOTHING;
    message->payload = scn_buf_str(&reader->fragments);
}

bool scn_ws_read(scn_ws_reader *reader, char *input, size_t size, scn_ws_message *message,
                 scn_error *error) {
    *message = (scn_ws_message){0};
    if (!reader->started) {
        scn_ws_reader_free(reader);
    }
    unsigned char *bytes = (unsigned char *)input;
    frame_head head;
    if (!read_head(bytes, size, &head)) {
        return true;
    }
    const char *fault = find_fault(reader, bytes, &head);
    if (fault) {
        return scn_fail(error, SCN_BAD_INPUT, "a WebSocket frame %s", fault);
    }
    bool data = head.opcode < SCN_WS_CLOSE;
    if (data &&
        (head.length > reader->limit || head.length + reader->fragments.len > reader->limit)) {
        return scn_fail(error, SCN_LIMIT,
                        "a message is larger than the limit of %zu MiB; send its body in chunks",
                        reader->limit >> 20);
    }
    size_t length = (size_t)head.length;
    if (size < head.size + length) {
        return true;
    }
    if (reader->masked) {
        apply_mask(bytes + head.size, length, bytes + head.size - MASK_BYTES);
    }
    *message = (scn_ws_message){head.opcode, {input + head.size, length}, head.size + length};
    if (data) {
        join_fragment(reader, head.final, message);
    }
    return message->opcode != SCN_WS_TEXT || scn_is_utf8(message->payload) ||
           scn_fail(error, SCN_BAD_INPUT, "a text frame is not UTF-8; send a binary frame");
}

void scn_ws_reader_free(scn_ws_reader *reader) {
    if (reader->fragments.ptr) {
        scn_buf_free(&reader->fragments);
    }
}
