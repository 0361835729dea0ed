#include "client/cli/output.h"

#include "client/platform/console.h"
#include "protocol/view.h"

#include <errno.h>

static const char *const color_codes[] = {
    [CLI_BOLD] = "\x1b[1m",   [CLI_DIM] = "\x1b[2m",     [CLI_RED] = "\x1b[31m",
    [CLI_GREEN] = "\x1b[32m", [CLI_YELLOW] = "\x1b[33m",
};

static int passing_width; // of the notice that the terminal's last line shows

static void erase_passing_notice(void) {
    if (passing_width > 0) {
        (void)fprintf(stderr, "\r%*s\r", passing_width, "");
    }
    passing_width = 0;
}

void cli_passing_notice(const char *text) {
    erase_passing_notice();
    passing_width = fprintf(stderr, "%s", text);
    (void)fflush(stderr);
}

static void write_line(FILE *stream, cli_color color, scn_str text) {
    erase_passing_notice();
    scn_buf line = {0};
    if (color != CLI_PLAIN) {
        scn_buf_add_text(&line, color_codes[color]);
    }
    scn_buf_add_printable(&line, text);
    scn_buf_add_text(&line, color != CLI_PLAIN ? "\x1b[0m\n" : "\n");
    (void)fwrite(line.ptr, 1, line.len, stream);
    scn_buf_free(&line);
}

SCN_PRINTF(3, 0)
static void format_line(FILE *stream, cli_color color, const char *format, va_list arguments) {
    scn_buf text = {0};
    scn_buf_vformat(&text, format, arguments);
    write_line(stream, color, scn_buf_str(&text));
    scn_buf_free(&text);
}

void cli_print(cli_call *call, const char *format, ...) {
    if (call->json) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    format_line(stdout, CLI_PLAIN, format, arguments);
    va_end(arguments);
}

void cli_print_colored(cli_call *call, cli_color color, const char *format, ...) {
    if (call->json) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    format_line(stdout, call->color ? color : CLI_PLAIN, format, arguments);
    va_end(arguments);
}

void cli_notice(const char *format, ...) {
    (void)fflush(stdout); // keeps the two streams in order where they share a log
    va_list arguments;
    va_start(arguments, format);
    format_line(stderr, CLI_PLAIN, format, arguments);
    va_end(arguments);
    (void)fflush(stderr); // Windows buffers it when it is redirected
}

// Takes the first line off `text`, without its line break.
static scn_str take_line(scn_str *text) {
    const char *end = memchr(text->ptr, '\n', text->len);
    scn_str line = {text->ptr, end ? (size_t)(end - text->ptr) : text->len};
    *text = scn_str_slice(*text, end ? line.len + 1 : line.len, text->len);
    if (scn_str_ends(line, "\r")) {
        line.len--;
    }
    return line;
}

// A line that opens nothing keeps the colour of the one before it.
static cli_color diff_line_color(scn_str line, cli_color previous) {
    if (scn_str_starts(line, "  - ")) {
        return CLI_BOLD;
    }
    if (scn_str_starts(line, "    From:")) {
        return CLI_RED;
    }
    if (scn_str_starts(line, "    To:")) {
        return CLI_GREEN;
    }
    return scn_str_starts(line, "     ") ? previous : CLI_PLAIN;
}

static void print_text(cli_call *call, scn_str text, bool as_colored_diff) {
    if (call->json || text.len == 0) {
        return;
    }
    if (!as_colored_diff && !scn_console_is_terminal(stdout)) {
        (void)fwrite(text.ptr, 1, text.len, stdout);
        return;
    }
    cli_color color = CLI_PLAIN;
    while (text.len > 0) {
        scn_str line = take_line(&text);
        if (as_colored_diff) {
            color = diff_line_color(line, color);
        }
        write_line(stdout, color, line);
    }
}

void cli_print_document(cli_call *call, scn_str text) {
    print_text(call, text, false);
}

void cli_print_diff(cli_call *call, scn_str text) {
    print_text(call, text, call->color);
}

// An invite typed in the wrong place comes back in the message, which may end up in a public log.
static void hide_tokens(char *message) {
    while ((message = strstr(message, "token="))) {
        message += strlen("token=");
        memset(message, '*', strcspn(message, "&` "));
    }
}

void cli_report_error(cli_call *call, const scn_error *error) {
    scn_error shown = *error;
    hide_tokens(shown.message);
    cli_notice("scenesync: %s", shown.message);
    int code = scn_status_exit_code(error->status);
    if (code < call->exit_code) {
        return;
    }
    call->exit_code = code;
    call->reported = shown;
}

void cli_set_result(cli_call *call, json_t *result) {
    json_decref(call->result);
    call->result = result;
}

static void write_json(const json_t *document, size_t flags) {
    erase_passing_notice();
    // With only ASCII in it, the document is also safe for a terminal.
    char *text = json_dumps(document, flags | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    if (text) {
        (void)puts(text);
    }
    free(text);
}

void cli_stream_json(cli_call *call, json_t *event) {
    call->streamed = true;
    write_json(event, JSON_COMPACT);
    (void)fflush(stdout);
    json_decref(event);
}

json_t *cli_json_text(scn_str text) {
    return scn_json_string(text);
}

json_t *cli_json_optional(scn_str text) {
    return text.len > 0 ? cli_json_text(text) : json_null();
}

json_t *cli_json_node(const scn_node *value) {
    scn_buf text = {0};
    scn_view_node(&text, value);
    json_t *json = json_loadb(text.ptr, text.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    scn_buf_free(&text);
    return json;
}

const char *cli_plural(size_t count) {
    return count == 1 ? "" : "s";
}

const char *cli_entities(size_t count) {
    return count == 1 ? "entity" : "entities";
}

static void print_result(cli_call *call) {
    bool failed = call->reported.status != SCN_OK;
    if (!call->result || (failed && !json_is_object(call->result))) {
        cli_set_result(call, json_object());
    }
    if (failed) {
        json_object_set_new(call->result, "error",
                            json_pack("{ss so}", "code", scn_status_name(call->reported.status),
                                      "message",
                                      cli_json_text(scn_str_of(call->reported.message))));
    }
    if (!call->streamed) {
        write_json(call->result, JSON_INDENT(2));
    } else if (failed) {
        write_json(call->result, JSON_COMPACT);
    }
}

int cli_finish_output(cli_call *call) {
    erase_passing_notice();
    if (call->json) {
        print_result(call);
    }
    // A reader that has seen enough, as `head` does, is no failure. A full disk is.
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        scn_fail(&call->error, SCN_IO, "cannot write to standard output: %s", strerror(errno));
        cli_report_error(call, &call->error);
    }
    return call->exit_code;
}
