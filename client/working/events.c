#include "client/working/events.h"

void scn_file_events_add(scn_file_events *events, scn_file_event_kind kind, const char *format,
                         ...) {
    scn_buf raw = {0};
    scn_buf printable = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&raw, format, arguments);
    va_end(arguments);
    scn_buf_add_printable(&printable, scn_buf_str(&raw));
    scn_buf_free(&raw);
    SCN_PUSH(events->list, (scn_file_event){kind, scn_buf_move(&printable, &events->arena)});
}

void scn_file_events_clear(scn_file_events *events) {
    free(events->list.items);
    json_decref(events->conflicts);
    scn_arena_free(&events->arena);
    *events = (scn_file_events){0};
}

const char *scn_file_event_name(scn_file_event_kind kind) {
    static const char *const names[] = {
        [SCN_FILE_SENT] = "sent",       [SCN_FILE_RECEIVED] = "received",
        [SCN_FILE_REOPEN] = "reopen",   [SCN_FILE_KEPT] = "kept",
        [SCN_FILE_HELD] = "held",       [SCN_FILE_REFUSED] = "refused",
        [SCN_FILE_MISSING] = "missing", [SCN_FILE_OTHER] = "note",
    };
    return names[kind];
}

// Double quotes where they do, since Windows' command prompt knows no others.
char *scn_command_word(const char *text) {
    scn_buf word = {0};
    if (strpbrk(text, "\"$`!") || strstr(text, "\\\\") || scn_str_ends(scn_str_of(text), "\\")) {
        scn_buf_add_char(&word, '\'');
        for (; *text; text++) {
            if (*text == '\'') {
                scn_buf_add_text(&word, "'\\'");
            }
            scn_buf_add_char(&word, *text);
        }
        scn_buf_add_char(&word, '\'');
    } else {
        bool is_plain = text[0] && !strpbrk(text, " \t\n'\\#&()*;<>?[]{|}~");
        scn_buf_format(&word, is_plain ? "%s" : "\"%s\"", text);
    }
    return word.ptr;
}
