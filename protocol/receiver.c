#include "protocol/receiver.h"

#include "protocol/chunks.h"

#include <inttypes.h>

static bool add_chunk(scn_receiver *receiver, const scn_message *chunk, scn_error *error) {
    bool encoded = scn_has(chunk->header, "encoding");
    if (encoded && !scn_str_is(scn_get_str(chunk->header, "encoding"), "zstd")) {
        return scn_fail(error, SCN_BAD_INPUT, "a chunk's \"encoding\" must be \"zstd\", or absent");
    }
    receiver->chunks++;
    return scn_chunk_read(scn_buf_str(&chunk->body), encoded, receiver->body_limit, &receiver->body,
                          error);
}

static bool attach_body(scn_receiver *receiver, scn_message *message, scn_error *error) {
    if (scn_get_int(message->header, "chunks", -1) != receiver->chunks || message->body.len > 0) {
        return scn_fail(error, SCN_BAD_INPUT,
                        "the message that follows %" PRId64 " chunks must give that number as "
                        "\"chunks\", and have no body",
                        receiver->chunks);
    }
    json_object_del(message->header, "chunks");
    message->body = receiver->body;
    *receiver = (scn_receiver){.body_limit = receiver->body_limit};
    return true;
}

bool scn_receiver_read(scn_receiver *receiver, scn_str bytes, scn_message *message,
                       scn_error *error) {
    if (!scn_message_parse(bytes, message, error)) {
        return false;
    }
    bool chunk = scn_message_is(message, "chunk");
    bool sound = chunk
                     ? add_chunk(receiver, message, error)
                     : !scn_has(message->header, "chunks") || attach_body(receiver, message, error);
    if (chunk || !sound) {
        scn_message_free(message);
    }
    return sound;
}

void scn_receiver_free(scn_receiver *receiver) {
    scn_buf_free(&receiver->body);
}
