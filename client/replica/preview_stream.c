#include "client/replica/preview_stream.h"

#include "protocol/json.h"
#include "protocol/limits.h"

#define MOST_UNANSWERED 8
#define MOST_AUTHORS 1024
// The server spells a preview its own way, which may take more room than its author's did.
#define MOST_HEARD_BYTES (16 * SCN_MAX_PREVIEW_BYTES)

typedef struct heard_preview {
    int64_t connection;
    scn_diff diff;
} heard_preview;

struct scn_preview_stream {
    scn_drag *drag;
    SCN_VECTOR(heard_preview) heard;
    bool may_send;
    bool behind;  // the server may not have the drag's latest preview
    bool showing; // it has one that is not withdrawn
    int64_t unanswered[MOST_UNANSWERED];
    size_t unanswered_count;
};

scn_preview_stream *scn_preview_stream_new(scn_drag *drag) {
    scn_preview_stream *stream = scn_alloc(sizeof *stream);
    stream->drag = drag;
    return stream;
}

void scn_preview_stream_reset(scn_preview_stream *stream, bool may_send) {
    for (size_t i = 0; i < stream->heard.count; i++) {
        scn_diff_free(&stream->heard.items[i].diff);
    }
    free(stream->heard.items);
    *stream = (scn_preview_stream){stream->drag, .may_send = may_send, .behind = true};
}

void scn_preview_stream_free(scn_preview_stream *stream) {
    scn_preview_stream_reset(stream, false);
    free(stream);
}

bool scn_preview_stream_may_send(const scn_preview_stream *stream) {
    return stream->may_send;
}

void scn_preview_stream_hear(scn_preview_stream *stream, const json_t *event, scn_str body) {
    heard_preview latest = {.connection = scn_get_int(event, "connection", 0)};
    for (size_t i = 0; i < stream->heard.count; i++) {
        heard_preview *earlier = &stream->heard.items[i];
        if (earlier->connection == latest.connection) {
            scn_diff_free(&earlier->diff);
            memmove(earlier, earlier + 1, (--stream->heard.count - i) * sizeof *earlier);
            break;
        }
    }
    if (body.len > 0 && body.len <= MOST_HEARD_BYTES && stream->heard.count < MOST_AUTHORS &&
        scn_diff_read(&latest.diff, body, "a preview", NULL)) {
        SCN_PUSH(stream->heard, latest);
    }
}

void scn_preview_stream_lay(const scn_preview_stream *stream, scn_layers *layers) {
    for (size_t i = 0; i < stream->heard.count; i++) {
        const scn_diff *heard = &stream->heard.items[i].diff;
        scn_diff shown = {0};
        for (size_t c = 0; c < heard->changes.count; c++) {
            const scn_change *change = &heard->changes.items[c];
            if (change->kind == SCN_SET && !scn_drag_covers(stream->drag, change)) {
                scn_diff_add(&shown, change);
            }
        }
        scn_error ignored; // one that would break the schema is not shown
        scn_layers_push(layers, &shown, &ignored);
        scn_diff_free(&shown);
    }
}

bool scn_preview_stream_next(scn_preview_stream *stream, int64_t id, scn_buf *body) {
    stream->behind |= scn_drag_take_change(stream->drag);
    if (!stream->may_send || !stream->behind || stream->unanswered_count == MOST_UNANSWERED) {
        return false;
    }
    stream->behind = false;
    scn_drag_write_preview(stream->drag, body);
    if (body->len == 0 && !stream->showing) {
        return false;
    }
    stream->showing = body->len > 0;
    stream->unanswered[stream->unanswered_count++] = id;
    return true;
}

bool scn_preview_stream_awaits(const scn_preview_stream *stream, int64_t id) {
    for (size_t i = 0; i < stream->unanswered_count; i++) {
        if (stream->unanswered[i] == id) {
            return true;
        }
    }
    return false;
}

void scn_preview_stream_answered(scn_preview_stream *stream, int64_t id) {
    for (size_t i = 0; i < stream->unanswered_count; i++) {
        if (stream->unanswered[i] == id) {
            stream->unanswered[i] = stream->unanswered[--stream->unanswered_count];
        }
    }
}
