// WebSocket frames: the same messages however the bytes are cut, and each written and read back.
#include "protocol/websocket.h"
#include "tests/fuzz/fuzz.h"

enum {
    LIMIT = 2000
};

static void require_rewritable(const scn_ws_message *message, bool masked) {
    scn_buf frame = {0};
    scn_ws_write(message->opcode, &message->payload, 1, masked, &frame);
    scn_ws_reader reader = {.masked = masked, .limit = LIMIT};
    scn_ws_message again;
    REQUIRE(scn_ws_read(&reader, frame.ptr, frame.len, &again, NULL));
    REQUIRE(again.opcode == message->opcode && again.consumed == frame.len);
    REQUIRE_SAME(again.payload, message->payload);
    scn_ws_reader_free(&reader);
    scn_buf_free(&frame);
}

// Appends each message, and a mark if the stream is refused.
static void transcribe(scn_str input, size_t step, bool masked, scn_buf *out) {
    scn_ws_reader reader = {.masked = masked, .limit = LIMIT};
    scn_buf pending = {0};
    bool open = true;
    for (size_t at = 0; open && at < input.len; at += step) {
        scn_buf_add(&pending,
                    scn_str_slice(input, at, at + step < input.len ? at + step : input.len));
        scn_ws_message message;
        while ((open = scn_ws_read(&reader, pending.ptr, pending.len, &message, NULL)) &&
               message.consumed) {
            if (message.opcode != SCN_WS_NOTHING) {
                REQUIRE(message.payload.len <= LIMIT);
                scn_buf_format(out, "[%d %zu]", (int)message.opcode, message.payload.len);
                scn_buf_add(out, message.payload);
                require_rewritable(&message, masked);
            }
            scn_buf_consume(&pending, message.consumed);
        }
    }
    scn_buf_add_text(out, open ? "open" : "refused");
    scn_ws_reader_free(&reader);
    scn_buf_free(&pending);
}

void fuzz(scn_str input) {
    dice d = dice_from(input);
    for (int masked = 0; masked < 2; masked++) {
        scn_buf whole = {0};
        scn_buf cut = {0};
        transcribe(input, input.len, masked, &whole);
        transcribe(input, 1 + roll(&d, 16), masked, &cut);
        REQUIRE_SAME(scn_buf_str(&whole), scn_buf_str(&cut));
        scn_buf_free(&whole);
        scn_buf_free(&cut);
    }
}
