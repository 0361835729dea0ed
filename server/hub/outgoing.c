#include "server/hub/outgoing.h"

#include "protocol/json.h"
#include "protocol/limits.h"

scn_outgoing *scn_outgoing_new(scn_outgoing_kind kind, scn_str header, scn_str body) {
    bool large = body.len > SCN_MAX_CHUNK_BYTES;
    size_t length = header.len + (body.len > 0 && !large ? 1 + body.len : 0);
    scn_outgoing *outgoing = scn_resize(NULL, sizeof *outgoing + length, 1);
    *outgoing = (scn_outgoing){1, kind, large ? scn_blob_of_text(body) : NULL, length};
    memcpy(outgoing->text, header.ptr, header.len);
    if (length > header.len) {
        outgoing->text[header.len] = '\n';
        memcpy(outgoing->text + header.len + 1, body.ptr, body.len);
    }
    return outgoing;
}

scn_outgoing *scn_outgoing_with_blob(scn_outgoing_kind kind, scn_str header, scn_blob *blob) {
    scn_outgoing *outgoing = scn_outgoing_new(kind, header, (scn_str){0});
    outgoing->blob = scn_blob_retain(blob);
    return outgoing;
}

scn_outgoing *scn_outgoing_of_json(scn_outgoing_kind kind, json_t *header) {
    scn_buf text = {0};
    scn_buf_add_json(&text, header);
    json_decref(header);
    scn_outgoing *outgoing = scn_outgoing_new(kind, scn_buf_str(&text), (scn_str){0});
    scn_buf_free(&text);
    return outgoing;
}

void scn_outgoing_release(scn_outgoing *outgoing) {
    if (outgoing && --outgoing->refs == 0) {
        scn_blob_release(outgoing->blob);
        free(outgoing);
    }
}

bool scn_outgoing_next(const scn_outgoing *outgoing, size_t *sent, bool zstd, scn_buf *room,
                       scn_str *message) {
    const scn_blob *blob = outgoing->blob;
    scn_str text = {outgoing->text, outgoing->length};
    if (!blob) {
        *message = text;
        return true;
    }
    scn_chunked chunked = {
        .header = text, .parts = blob->frames.items, .part_count = blob->frames.count};
    scn_buf_consume(room, room->len);
    bool last = scn_chunks_next(&chunked, zstd, sent, room);
    *message = scn_buf_str(room);
    return last;
}
