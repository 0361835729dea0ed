#include "client/working/notice.h"

void scn_notices_add(scn_notices *notices, scn_notice_kind kind, const char *format, ...) {
    scn_buf raw = {0};
    scn_buf printable = {0};
    va_list arguments;
    va_start(arguments, format);
    scn_buf_vformat(&raw, format, arguments);
    va_end(arguments);
    scn_buf_add_printable(&printable, scn_buf_str(&raw));
    scn_buf_free(&raw);
    SCN_PUSH(notices->list, (scn_notice){kind, scn_buf_move(&printable, &notices->arena)});
}

void scn_notices_free(scn_notices *notices) {
    free(notices->list.items);
    scn_arena_free(&notices->arena);
    *notices = (scn_notices){0};
}

const char *scn_notice_kind_name(scn_notice_kind kind) {
    static const char *const names[] = {
        [SCN_NOTICE_SENT] = "sent",         [SCN_NOTICE_RECEIVED] = "received",
        [SCN_NOTICE_REOPEN] = "reopen",     [SCN_NOTICE_KEPT] = "kept",
        [SCN_NOTICE_CONFLICT] = "conflict", [SCN_NOTICE_HELD] = "held",
        [SCN_NOTICE_REFUSED] = "refused",   [SCN_NOTICE_NOTE] = "note",
    };
    return names[kind];
}
