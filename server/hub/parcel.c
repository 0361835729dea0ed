#include "server/hub/parcel.h"

#include "protocol/json.h"
#include "protocol/limits.h"

scn_parcel *scn_parcel_new(scn_parcel_kind kind, scn_str header, scn_str body) {
    bool large = body.len > SCN_MAX_CHUNK_BYTES;
    size_t length = header.len + (body.len > 0 && !large ? 1 + body.len : 0);
    scn_parcel *parcel = scn_resize(NULL, sizeof *parcel + length, 1);
    *parcel = (scn_parcel){1, kind, large ? scn_blob_of_text(body) : NULL, length};
    memcpy(parcel->text, header.ptr, header.len);
    if (length > header.len) {
        parcel->text[header.len] = '\n';
        memcpy(parcel->text + header.len + 1, body.ptr, body.len);
    }
    return parcel;
}

scn_parcel *scn_parcel_with_blob(scn_parcel_kind kind, scn_str header, scn_blob *blob) {
    scn_parcel *parcel = scn_parcel_new(kind, header, (scn_str){0});
    parcel->blob = scn_blob_retain(blob);
    return parcel;
}

scn_parcel *scn_parcel_of_json(scn_parcel_kind kind, json_t *header) {
    scn_buf text = {0};
    scn_buf_add_json(&text, header);
    json_decref(header);
    scn_parcel *parcel = scn_parcel_new(kind, scn_buf_str(&text), (scn_str){0});
    scn_buf_free(&text);
    return parcel;
}

void scn_parcel_release(scn_parcel *parcel) {
    if (parcel && --parcel->refs == 0) {
        scn_blob_release(parcel->blob);
        free(parcel);
    }
}

bool scn_parcel_next(const scn_parcel *parcel, size_t *sent, bool zstd, scn_buf *room,
                     scn_str *message) {
    const scn_blob *blob = parcel->blob;
    scn_str text = {parcel->text, parcel->length};
    if (!blob) {
        *message = text;
        return true;
    }
    bool last = true;
    scn_buf_consume(room, room->len);
    if (!zstd && blob->size <= SCN_MAX_CHUNK_BYTES) {
        scn_buf_add(room, text);
        scn_buf_add_char(room, '\n');
        for (size_t i = 0; i < blob->frames.count; i++) {
            scn_part_expand(blob->frames.items[i], room);
        }
    } else if (*sent == blob->frames.count) {
        scn_buf_format(room, "{\"chunks\":%zu,", *sent);
        scn_buf_add(room, scn_str_slice(text, 1, text.len));
    } else if (zstd) {
        scn_buf_add_text(room, "{\"type\":\"chunk\",\"encoding\":\"zstd\"}\n");
        scn_buf_add(room, blob->frames.items[(*sent)++].bytes);
        last = false;
    } else {
        scn_buf_add_text(room, "{\"type\":\"chunk\"}\n");
        scn_part_expand(blob->frames.items[(*sent)++], room);
        last = false;
    }
    *message = scn_buf_str(room);
    return last;
}
