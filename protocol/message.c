#include "protocol/message.h"

scn_message scn_message_new(const char *type) {
    scn_message message = {.header = json_object()};
    scn_set_text(message.header, "type", type);
    return message;
}

scn_message scn_message_ok(int64_t re) {
    scn_message message = scn_message_new("ok");
    scn_set_int(message.header, "re", re);
    return message;
}

scn_message scn_message_error(int64_t re, const scn_error *error) {
    scn_message message = scn_message_new("error");
    if (re != SCN_NO_ID) {
        scn_set_int(message.header, "re", re);
    }
    scn_set_text(message.header, "code", scn_status_name(error->status));
    scn_set_text(message.header, "message", error->message);
    return message;
}

scn_message scn_message_copy(const scn_message *message) {
    scn_message copy = {.header = json_deep_copy(message->header)};
    if (message->body.len > 0) {
        scn_buf_add(&copy.body, scn_buf_str(&message->body));
    }
    return copy;
}

scn_message scn_message_take(scn_message *message) {
    scn_message taken = *message;
    *message = (scn_message){0};
    return taken;
}

void scn_message_free(scn_message *message) {
    json_decref(message->header);
    scn_buf_free(&message->body);
    *message = (scn_message){0};
}

const char *scn_message_type(const scn_message *message) {
    const char *type = scn_get_text(message->header, "type");
    return type ? type : "";
}

bool scn_message_is(const scn_message *message, const char *type) {
    return strcmp(scn_message_type(message), type) == 0;
}

int64_t scn_message_id(const scn_message *message) {
    return scn_get_int(message->header, "id", SCN_NO_ID);
}

int64_t scn_message_re(const scn_message *message) {
    return scn_get_int(message->header, "re", SCN_NO_ID);
}

// Fails with text that a peer chose, which must not be able to drive a terminal.
static bool fail_quoting(scn_error *error, scn_status status, scn_str text) {
    scn_buf shown = {0};
    size_t room = sizeof error->message;
    scn_buf_add_printable(&shown, scn_str_slice(text, 0, text.len < room ? text.len : room));
    scn_fail(error, status, "%.*s", SCN_FMT(shown));
    scn_buf_free(&shown);
    return false;
}

bool scn_message_check(const scn_message *message, scn_error *error) {
    if (!scn_message_is(message, "error")) {
        return true;
    }
    const char *code = scn_get_text(message->header, "code");
    scn_status status = scn_status_named(code ? code : "");
    scn_str text = scn_get_str(message->header, "message");
    return fail_quoting(error, status == SCN_OK ? SCN_BAD_INPUT : status,
                        text.len > 0 ? text : SCN_STR("refused, with no reason given"));
}

void scn_message_write(const scn_message *message, scn_buf *out) {
    scn_buf_add_json(out, message->header);
    if (message->body.len > 0) {
        scn_buf_add_char(out, '\n');
        scn_buf_add(out, scn_buf_str(&message->body));
    }
}

// Parsed, a value takes up to a hundred times the room of its text, and each level of nesting takes
// stack. So both are counted before jansson sees them.
static bool check_header_limits(scn_str header, scn_error *error) {
    size_t values = 1;
    int depth = 0;
    bool quoted = false;
    for (size_t at = 0; at < header.len; at++) {
        char byte = header.ptr[at];
        if (quoted) {
            at += byte == '\\';
            quoted = byte != '"';
            continue;
        }
        bool opens = byte == '[' || byte == '{';
        quoted = byte == '"';
        depth += opens - (byte == ']' || byte == '}');
        values += opens || byte == ',';
        if (depth > SCN_MAX_HEADER_NESTING) {
            return scn_fail(error, SCN_LIMIT, "a message's header is nested more than %d deep",
                            SCN_MAX_HEADER_NESTING);
        }
    }
    // A long list of conflicts has many values, but they are not tiny.
    return values <= SCN_MAX_HEADER_VALUES || values <= header.len / 12 ||
           scn_fail(error, SCN_LIMIT, "a message's header holds more than %zu tiny values",
                    SCN_MAX_HEADER_VALUES);
}

bool scn_message_parse(scn_str bytes, scn_message *message, scn_error *error) {
    *message = (scn_message){0};
    const char *line_end = bytes.len > 0 ? memchr(bytes.ptr, '\n', bytes.len) : NULL;
    scn_str header = scn_str_slice(bytes, 0, line_end ? (size_t)(line_end - bytes.ptr) : bytes.len);
    if (header.len > SCN_MAX_HEADER_NESTING && !check_header_limits(header, error)) {
        return false;
    }
    json_error_t fault;
    message->header = json_loadb(header.ptr ? header.ptr : "", header.len, JSON_ALLOW_NUL, &fault);
    if (!message->header) {
        // jansson's own text would quote the input, where there may be a token.
        return scn_fail(error, SCN_BAD_INPUT,
                        "a message's first line is not valid JSON, at byte %d; write the header on "
                        "one line, in UTF-8, with entity ids as strings",
                        fault.position);
    }
    if (!scn_get_text(message->header, "type")) {
        scn_message_free(message);
        return scn_fail(error, SCN_BAD_INPUT, "a message's header needs \"type\", as a string");
    }
    if (header.len + 1 < bytes.len) {
        scn_buf_add(&message->body, scn_str_slice(bytes, header.len + 1, bytes.len));
    }
    return true;
}
