#include "client/working/note.h"

void scn_notes_add(scn_notes *notes, scn_note_kind kind, const char *format, ...) {
    scn_buf raw = {0};
    scn_buf printable = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&raw, format, arguments);
    va_end(arguments);
    scn_buf_add_printable(&printable, scn_buf_str(&raw));
    scn_buf_free(&raw);
    SCN_PUSH(notes->list, (scn_note){kind, scn_buf_move(&printable, &notes->arena)});
}

void scn_notes_free(scn_notes *notes) {
    free(notes->list.items);
    scn_arena_free(&notes->arena);
    *notes = (scn_notes){0};
}

const char *scn_note_kind_name(scn_note_kind kind) {
    static const char *const names[] = {
        [SCN_NOTE_SENT] = "sent",         [SCN_NOTE_RECEIVED] = "received",
        [SCN_NOTE_REOPEN] = "reopen",     [SCN_NOTE_KEPT] = "kept",
        [SCN_NOTE_CONFLICT] = "conflict", [SCN_NOTE_HELD] = "held",
        [SCN_NOTE_REFUSED] = "refused",   [SCN_NOTE_OTHER] = "note",
    };
    return names[kind];
}
