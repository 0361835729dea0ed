#include "protocol/packet.h"

// The packet and its text are one block.
static scn_packet *make_packet(scn_str header, scn_str body, scn_chunks *chunks) {
    scn_packet *packet = scn_resize(NULL, 1, sizeof *packet + header.len + body.len);
    char *text = (char *)(packet + 1);
    memcpy(text, header.ptr, header.len);
    if (body.len > 0) {
        memcpy(text + header.len, body.ptr, body.len);
    }
    *packet = (scn_packet){1, {text, header.len}, {text + header.len, body.len}, chunks};
    return packet;
}

static scn_packet *encode(const json_t *header, scn_str body, scn_chunks *chunks) {
    scn_buf line = {0};
    scn_buf_reserve(&line, 255);
    scn_buf_add_json(&line, header);
    scn_packet *packet = make_packet(scn_buf_str(&line), body, chunks);
    scn_buf_free(&line);
    return packet;
}

scn_packet *scn_packet_new(scn_message *message) {
    scn_chunks *chunks =
        message->body.len > SCN_MAX_CHUNK_BYTES ? scn_chunks_adopt(&message->body) : NULL;
    scn_packet *packet = encode(message->header, scn_buf_str(&message->body), chunks);
    scn_message_free(message);
    return packet;
}

scn_packet *scn_packet_raw(scn_str header, scn_str body) {
    if (body.len <= SCN_MAX_CHUNK_BYTES) {
        return make_packet(header, body, NULL);
    }
    scn_buf copy = {0};
    scn_buf_add(&copy, body);
    return make_packet(header, (scn_str){0}, scn_chunks_adopt(&copy));
}

scn_packet *scn_packet_chunked(const json_t *header, scn_chunks *chunks) {
    return encode(header, (scn_str){0},
                  scn_chunks_count(chunks) > 0 ? scn_chunks_retain(chunks) : NULL);
}

scn_packet *scn_packet_retain(scn_packet *packet) {
    scn_refs_add(&packet->refs);
    return packet;
}

void scn_packet_release(scn_packet *packet) {
    if (packet && scn_refs_drop(&packet->refs)) {
        scn_chunks_release(packet->chunks);
        free(packet);
    }
}

bool scn_packet_read(const scn_packet *packet, scn_message *message, scn_error *error) {
    if (!scn_message_parse(packet->header, message, error)) {
        return false;
    }
    if (packet->body.len > 0) {
        scn_buf_add(&message->body, packet->body);
    }
    for (size_t i = 0; packet->chunks && i < scn_chunks_count(packet->chunks); i++) {
        scn_chunks_write(packet->chunks, i, false, &message->body);
    }
    return true;
}
