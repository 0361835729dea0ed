// The previews of one opened scene: colleagues' as they come, and our own drag's as they go. None
// is stored, and opening again forgets them all. It borrows the drag.
#ifndef SCN_REPLICA_PREVIEW_STREAM_H
#define SCN_REPLICA_PREVIEW_STREAM_H

#include "client/replica/drag.h"

typedef struct scn_preview_stream scn_preview_stream;

scn_preview_stream *scn_preview_stream_new(scn_drag *drag);
void scn_preview_stream_free(scn_preview_stream *stream);
// `may_send` says that the scene is open, and that the server takes our previews.
void scn_preview_stream_reset(scn_preview_stream *stream, bool may_send);
bool scn_preview_stream_may_send(const scn_preview_stream *stream);

// Takes a `preview` event.
void scn_preview_stream_hear(scn_preview_stream *stream, const json_t *event, scn_str body);
// Adds a layer for each colleague's preview, less the fields that we are dragging ourselves.
void scn_preview_stream_lay(const scn_preview_stream *stream, scn_layers *layers);

// True when a `preview` request is to go as `id`, with the body that it has appended. Only a few
// are ever unanswered, so that a slow network gets the latest step and not a backlog.
bool scn_preview_stream_next(scn_preview_stream *stream, int64_t id, scn_buf *body);
bool scn_preview_stream_awaits(const scn_preview_stream *stream, int64_t id);
void scn_preview_stream_answered(scn_preview_stream *stream, int64_t id);

#endif
