#include "protocol/sender.h"

#include "protocol/chunks.h"
#include "protocol/websocket.h"

// Below this, a body gains too little from zstd to be worth a chunk of its own.
#define LEAST_COMPRESSED_BYTES ((size_t)16 << 10)

void scn_sender_add(scn_sender *sender, scn_message *message) {
    scn_queued queued = {.body = message->body};
    scn_buf_add_json(&queued.header, message->header);
    SCN_PUSH(sender->queue, queued);
    message->body = (scn_buf){0};
    scn_message_free(message);
}

static void free_queued(scn_queued *queued) {
    scn_buf_free(&queued->header);
    scn_buf_free(&queued->body);
}

bool scn_sender_is_empty(const scn_sender *sender) {
    return sender->first == sender->queue.count;
}

static void remove_first(scn_sender *sender) {
    scn_queued *items = sender->queue.items;
    free_queued(&items[sender->first++]);
    sender->chunks_sent = 0;
    size_t left = sender->queue.count - sender->first;
    if (sender->first > left) {
        memmove(items, items + sender->first, left * sizeof *items);
        sender->queue.count = left;
        sender->first = 0;
    }
}

static void write_frame(const scn_sender *sender, scn_str header, scn_str body, scn_buf *out) {
    scn_str parts[] = {header, SCN_STR("\n"), body};
    scn_ws_write(SCN_WS_BINARY, parts, body.len > 0 ? SCN_COUNT(parts) : 1, sender->masked, out);
}

static void write_chunk(scn_sender *sender, scn_str body, scn_buf *out) {
    size_t start = sender->chunks_sent++ * SCN_MAX_CHUNK_BYTES;
    size_t end = body.len - start < SCN_MAX_CHUNK_BYTES ? body.len : start + SCN_MAX_CHUNK_BYTES;
    scn_str content = scn_str_slice(body, start, end);
    if (!sender->zstd) {
        write_frame(sender, SCN_STR("{\"type\":\"chunk\"}"), content, out);
        return;
    }
    scn_buf packed = {0};
    scn_chunk_compress(content, &packed);
    write_frame(sender, SCN_STR("{\"type\":\"chunk\",\"encoding\":\"zstd\"}"), scn_buf_str(&packed),
                out);
    scn_buf_free(&packed);
}

void scn_sender_write(scn_sender *sender, scn_buf *out) {
    scn_queued *message = &sender->queue.items[sender->first];
    scn_str body = scn_buf_str(&message->body);
    if (body.len > (sender->zstd ? LEAST_COMPRESSED_BYTES : SCN_MAX_CHUNK_BYTES)) {
        if (sender->chunks_sent * SCN_MAX_CHUNK_BYTES < body.len) {
            write_chunk(sender, body, out);
            return;
        }
        body = (scn_str){0};
        message->header.len -= strlen("}");
        scn_buf_format(&message->header, ",\"chunks\":%zu}", sender->chunks_sent);
    }
    write_frame(sender, scn_buf_str(&message->header), body, out);
    remove_first(sender);
}

void scn_sender_clear(scn_sender *sender) {
    for (size_t i = sender->first; i < sender->queue.count; i++) {
        free_queued(&sender->queue.items[i]);
    }
    free(sender->queue.items);
    *sender = (scn_sender){.masked = sender->masked, .zstd = sender->zstd};
}
