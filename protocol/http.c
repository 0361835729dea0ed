#include "protocol/http.h"

#include "protocol/limits.h"

#include <llhttp.h>

struct scn_http_parser {
    llhttp_t llhttp;
    llhttp_settings_t settings;
    scn_buf piece; // the target, name or value that is arriving
    scn_str name;  // the name that awaits its value
    scn_arena arena;
    SCN_VECTOR(scn_http_field) fields;
    scn_http_head head;
    size_t consumed;
    bool complete;
};

static char lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? (char)(byte - 'A' + 'a') : byte;
}

static bool is_in_any_case(scn_str text, const char *word) {
    size_t at = 0;
    while (at < text.len && word[at] && lower(text.ptr[at]) == lower(word[at])) {
        at++;
    }
    return at == text.len && !word[at];
}

scn_str scn_http_get(const scn_http_head *head, const char *name) {
    for (size_t i = 0; i < head->field_count; i++) {
        if (is_in_any_case(head->fields[i].name, name)) {
            return head->fields[i].value;
        }
    }
    return (scn_str){0};
}

static const char *reason_phrase(int status) {
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {204, "No Content"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < SCN_COUNT(phrases); i++) {
        if (phrases[i].status == status) {
            return phrases[i].phrase;
        }
    }
    return "";
}

void scn_http_write(const scn_http_response *response, bool head_only, scn_buf *out) {
    scn_buf_format(out, "HTTP/1.1 %d %s\r\n", response->status, reason_phrase(response->status));
    if (response->content_type) {
        scn_buf_format(out, "Content-Type: %s\r\n", response->content_type);
    }
    bool has_content = response->status != 204 && response->status != 304;
    if (has_content) {
        scn_buf_format(out, "Content-Length: %zu\r\n", response->body.len);
    }
    scn_buf_format(out, "%s%s\r\n", response->fields ? response->fields : "",
                   response->close ? "Connection: close\r\n" : "");
    if (has_content && !head_only) {
        scn_buf_add(out, response->body);
    }
}

static int on_piece(llhttp_t *llhttp, const char *bytes, size_t count) {
    scn_http_parser *parser = llhttp->data;
    scn_buf_add_bytes(&parser->piece, bytes, count);
    return HPE_OK;
}

static scn_str take_piece(scn_http_parser *parser) {
    scn_str piece = scn_buf_str(&parser->piece);
    while (scn_str_ends(piece, " ") || scn_str_ends(piece, "\t")) {
        piece.len--;
    }
    parser->piece.len = 0;
    return scn_str_copy(&parser->arena, piece);
}

static int on_target(llhttp_t *llhttp) {
    scn_http_parser *parser = llhttp->data;
    scn_str target = take_piece(parser);
    size_t end = strcspn(target.ptr, "?");
    parser->head.path = scn_str_copy(&parser->arena, scn_str_slice(target, 0, end));
    parser->head.query = scn_str_slice(target, end + (end < target.len), target.len);
    return HPE_OK;
}

static int on_name(llhttp_t *llhttp) {
    scn_http_parser *parser = llhttp->data;
    parser->name = take_piece(parser);
    return HPE_OK;
}

static int on_value(llhttp_t *llhttp) {
    scn_http_parser *parser = llhttp->data;
    scn_http_field field = {parser->name, take_piece(parser)};
    // Fields after a body are trailers, which must not pass for headers.
    if (!parser->head.method) {
        SCN_PUSH(parser->fields, field);
    }
    return HPE_OK;
}

static int on_head(llhttp_t *llhttp) {
    scn_http_parser *parser = llhttp->data;
    scn_http_head *head = &parser->head;
    head->method = llhttp_method_name((llhttp_method_t)llhttp->method);
    head->status = llhttp->status_code;
    head->fields = parser->fields.items;
    head->field_count = parser->fields.count;
    head->websocket = llhttp->upgrade && is_in_any_case(scn_http_get(head, "Upgrade"), "websocket");
    // After any other upgrade, what follows on the connection may not be HTTP.
    head->keep_alive =
        !llhttp->upgrade && llhttp->http_minor > 0 && llhttp_should_keep_alive(llhttp);
    enum {
        SKIP_BODY = 1
    };
    return llhttp->type == HTTP_RESPONSE ? SKIP_BODY : HPE_OK;
}

static int on_end(llhttp_t *llhttp) {
    scn_http_parser *parser = llhttp->data;
    parser->complete = true;
    return HPE_PAUSED;
}

scn_http_parser *scn_http_parser_new(bool responses) {
    scn_http_parser *parser = scn_alloc(sizeof *parser);
    parser->settings = (llhttp_settings_t){
        .on_url = on_piece,
        .on_url_complete = on_target,
        .on_header_field = on_piece,
        .on_header_field_complete = on_name,
        .on_header_value = on_piece,
        .on_header_value_complete = on_value,
        .on_headers_complete = on_head,
        .on_message_complete = on_end,
    };
    llhttp_init(&parser->llhttp, responses ? HTTP_RESPONSE : HTTP_REQUEST, &parser->settings);
    parser->llhttp.data = parser;
    return parser;
}

void scn_http_parser_free(scn_http_parser *parser) {
    if (parser) {
        scn_buf_free(&parser->piece);
        scn_arena_free(&parser->arena);
        free(parser->fields.items);
        free(parser);
    }
}

static void start_next(scn_http_parser *parser) {
    llhttp_reset(&parser->llhttp);
    scn_arena_reset(&parser->arena);
    parser->head = (scn_http_head){0};
    parser->fields.count = 0;
    parser->consumed = 0;
    parser->complete = false;
}

bool scn_http_parse(scn_http_parser *parser, scn_str *input, const scn_http_head **head,
                    scn_error *error) {
    *head = NULL;
    if (parser->complete) {
        start_next(parser);
    }
    if (input->len == 0) {
        return true;
    }
    size_t room = SCN_MAX_GREETING_BYTES - parser->consumed;
    size_t count = input->len < room ? input->len : room;
    llhttp_errno_t result = llhttp_execute(&parser->llhttp, input->ptr, count);
    if (parser->complete) {
        count = (size_t)(llhttp_get_error_pos(&parser->llhttp) - input->ptr);
        *head = &parser->head;
    } else if (result != HPE_OK) {
        return scn_fail(error, SCN_BAD_INPUT, "this is not HTTP/1.1: %s",
                        llhttp_get_error_reason(&parser->llhttp));
    }
    *input = scn_str_slice(*input, count, input->len);
    parser->consumed += count;
    return parser->complete || parser->consumed < SCN_MAX_GREETING_BYTES ||
           scn_fail(error, SCN_LIMIT, "an HTTP message is larger than the limit of %zu KiB",
                    SCN_MAX_GREETING_BYTES >> 10);
}
