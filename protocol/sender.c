#include "protocol/sender.h"

#include "protocol/websocket.h"

enum {
    KEPT_QUEUE_ITEMS = 256
};

static size_t chunked_size(const scn_packet *packet) {
    return packet->chunks ? scn_chunks_size(packet->chunks) : 0;
}

void scn_sender_add(scn_sender *sender, scn_packet *packet) {
    SCN_PUSH(sender->queue, packet);
    sender->backlog += packet->header.len + packet->body.len;
    sender->chunked += chunked_size(packet);
}

bool scn_sender_is_empty(const scn_sender *sender) {
    return sender->first == sender->queue.count;
}

static void remove_first(scn_sender *sender) {
    scn_packet *packet = sender->queue.items[sender->first++];
    sender->backlog -= packet->header.len + packet->body.len;
    sender->chunked -= chunked_size(packet);
    sender->next_chunk = 0;
    scn_packet_release(packet);
    size_t left = sender->queue.count - sender->first;
    if (left == 0 || (sender->first > KEPT_QUEUE_ITEMS && sender->first > left)) {
        memmove(sender->queue.items, sender->queue.items + sender->first, left * sizeof packet);
        sender->queue.count = left;
        sender->first = 0;
    }
}

static void write_frame(const scn_sender *sender, scn_str header, scn_str body, scn_buf *out) {
    scn_str parts[] = {header, SCN_STR("\n"), body};
    scn_ws_write(SCN_WS_BINARY, parts, body.len > 0 ? SCN_COUNT(parts) : 1, sender->masked, out);
}

// Returns whether that was the packet's last frame.
static bool write_chunked(scn_sender *sender, const scn_packet *packet, scn_buf *out) {
    size_t count = scn_chunks_count(packet->chunks);
    bool fits_inline = count == 1 && !sender->zstd;
    bool last = fits_inline || sender->next_chunk == count;
    scn_buf text = {0};
    if (fits_inline) {
        scn_chunks_write(packet->chunks, 0, false, &text);
        write_frame(sender, packet->header, scn_buf_str(&text), out);
    } else if (last) {
        scn_buf_add(&text, scn_str_slice(packet->header, 0, packet->header.len - strlen("}")));
        scn_buf_format(&text, ",\"chunks\":%zu}", count);
        write_frame(sender, scn_buf_str(&text), (scn_str){0}, out);
    } else {
        scn_chunks_write(packet->chunks, sender->next_chunk++, sender->zstd, &text);
        write_frame(sender,
                    sender->zstd ? SCN_STR("{\"type\":\"chunk\",\"encoding\":\"zstd\"}")
                                 : SCN_STR("{\"type\":\"chunk\"}"),
                    scn_buf_str(&text), out);
    }
    scn_buf_free(&text);
    return last;
}

void scn_sender_write(scn_sender *sender, scn_buf *out) {
    const scn_packet *packet = sender->queue.items[sender->first];
    if (!packet->chunks) {
        write_frame(sender, packet->header, packet->body, out);
    } else if (!write_chunked(sender, packet, out)) {
        return;
    }
    remove_first(sender);
}

void scn_sender_clear(scn_sender *sender) {
    for (size_t i = sender->first; i < sender->queue.count; i++) {
        scn_packet_release(sender->queue.items[i]);
    }
    free(sender->queue.items);
    *sender = (scn_sender){.masked = sender->masked, .zstd = sender->zstd};
}
