// The web page's files (server/web/page), compiled into the server, and the headers to send with
// them. Everything here is static and may be used from any thread.
#ifndef SCN_WEB_ASSETS_H
#define SCN_WEB_ASSETS_H

#include "common/base/text.h"

// For every reply that holds one of these files; each line ends with CRLF. The page loads nothing
// from another host, runs no inline script or style, and may not turn a string into markup.
#define SCN_WEB_HEADERS                                                                            \
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "           \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "                    \
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"                               \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Referrer-Policy: no-referrer\r\n"                                                             \
    "Cross-Origin-Opener-Policy: same-origin\r\n"                                                  \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "Cache-Control: no-cache\r\n"

typedef struct scn_web_asset {
    const char *content_type;
    scn_str body;
} scn_web_asset;

// `path` is a request's, without its query: "/" or "/app/main.js". False when there is no such
// file.
bool scn_web_asset_find(scn_str path, scn_web_asset *asset);

// The table that assets.cmake generates, which ends with a NULL path.
typedef struct scn_web_file {
    const char *path;
    const unsigned char *bytes;
    const size_t *size;
} scn_web_file;

extern const scn_web_file scn_web_files[];

#endif
