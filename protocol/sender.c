#include "protocol/sender.h"

#include "protocol/chunks.h"
#include "protocol/websocket.h"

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

void scn_sender_write(scn_sender *sender, scn_buf *out) {
    const scn_queued *first = &sender->queue.items[sender->first];
    scn_chunked message = {.header = scn_buf_str(&first->header),
                           .text = scn_buf_str(&first->body)};
    scn_buf piece = {0};
    bool last = scn_chunks_next(&message, sender->zstd, &sender->chunks_sent, &piece);
    scn_ws_write(SCN_WS_BINARY, (scn_str[]){scn_buf_str(&piece)}, 1, sender->masked, out);
    scn_buf_free(&piece);
    if (last) {
        remove_first(sender);
    }
}

void scn_sender_clear(scn_sender *sender) {
    for (size_t i = sender->first; i < sender->queue.count; i++) {
        free_queued(&sender->queue.items[i]);
    }
    free(sender->queue.items);
    *sender = (scn_sender){.masked = sender->masked, .zstd = sender->zstd};
}
