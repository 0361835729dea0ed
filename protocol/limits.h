// The protocol's version, and how much a peer may send.
#ifndef SCN_PROTOCOL_LIMITS_H
#define SCN_PROTOCOL_LIMITS_H

#include "common/base/limits.h"

#define SCN_PROTOCOL_VERSION 1
#define SCN_DEFAULT_PORT 7420

#define SCN_MAX_MESSAGE_BYTES ((size_t)20 << 20) // one WebSocket message from a client
// A header cannot be cut into chunks, and one revision may open a great many conflicts.
#define SCN_MAX_SERVER_MESSAGE_BYTES ((size_t)256 << 20)
#define SCN_MAX_CHUNK_BYTES ((size_t)1 << 20)  // the content of one chunk
#define SCN_MAX_BODY_BYTES SCN_MAX_SCENE_BYTES // all the chunks of one body
#define SCN_MAX_PREVIEW_BYTES ((size_t)64 << 10)
#define SCN_MAX_HEADER_VALUES ((size_t)1 << 20)
#define SCN_MAX_HEADER_NESTING (SCN_MAX_NESTING + 16) // a header may hold a scene's value as JSON
// One HTTP request; and again, all the frames that come before signing in.
#define SCN_MAX_GREETING_BYTES ((size_t)16 << 10)
#define SCN_MAX_BACKLOG_BYTES ((size_t)16 << 20) // queued for one reader

#endif
