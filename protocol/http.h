// HTTP/1.1, parsed by llhttp: the requests that a server gets, and the one response that a client
// does.
#ifndef SCN_PROTOCOL_HTTP_H
#define SCN_PROTOCOL_HTTP_H

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct scn_http_field {
    scn_str name;
    scn_str value;
} scn_http_field;

// A request or a response, without its body. Every string is terminated.
typedef struct scn_http_head {
    const char *method; // such as "GET"
    scn_str path;       // as it was sent, without the query
    scn_str query;
    const scn_http_field *fields;
    size_t field_count;
    int status;     // of a response
    bool websocket; // it asks for, or grants, the upgrade to WebSocket
    bool keep_alive;
} scn_http_head;

// The first field of that name, whatever its case, or {NULL, 0}.
scn_str scn_http_get(const scn_http_head *head, const char *name);

typedef struct scn_http_response {
    int status;
    const char *content_type; // or NULL
    const char *fields;       // more lines, each ending in "\r\n", or NULL
    scn_str body;             // left out when the request was HEAD
    bool close;               // end the connection, even if the request would keep it
} scn_http_response;

void scn_http_write(const scn_http_response *response, bool head_only, scn_buf *out);

typedef struct scn_http_parser scn_http_parser;

scn_http_parser *scn_http_parser_new(bool responses);
void scn_http_parser_free(scn_http_parser *parser);
// Takes bytes off the front of `input`, up to the end of one request or the head of one response.
// `*head` is NULL until that has come, and then lasts until the next call.
bool scn_http_parse(scn_http_parser *parser, scn_str *input, const scn_http_head **head,
                    scn_error *error);

#endif
