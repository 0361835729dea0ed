#include "common/scene/omissions.h"

#include "common/scene/split.h"
#include "common/yaml/lines.h"

// The dash takes two columns, and a list that had no key is indented under the one that it gets.
static size_t added_columns(scn_omissions omitted) {
    return omitted.key ? 4 : 2;
}

void scn_add_omitted(scn_buf *out, scn_str text, const scn_node *value, scn_omissions omitted) {
    size_t first = value->flow ? value->start : value->items->entry;
    size_t line = omitted.dash ? scn_line_start(text, first)
                               : scn_first_entity_start(text, first, scn_column_at(text, first));
    scn_buf_add(out, scn_str_slice(text, 0, line));
    if (omitted.key) {
        scn_buf_add_text(out, "Entities:");
        scn_buf_add(out, scn_line_break(scn_uses_crlf(text)));
    }
    if (omitted.dash) {
        size_t added = added_columns(omitted);
        size_t column = first - line + added - 2;
        size_t end = scn_line_after(text, value->end);
        // Comments in line with the entity's keys are its own.
        end = omitted.key ? scn_line_start(text, scn_skip_trivia(text, end))
                          : scn_entity_end(text, end, first - line - 1);
        scn_buf_add_repeated(out, ' ', column);
        scn_buf_add_text(out, "- ");
        for (size_t at = first; at < end; at = line) {
            line = scn_line_after(text, at);
            scn_buf_add_repeated(out, ' ', at == first || scn_line_ends_at(text, at) ? 0 : added);
            scn_buf_add(out, scn_str_slice(text, at, line));
        }
    }
    scn_buf_add(out, scn_str_slice(text, line, text.len));
}

void scn_remove_dash(scn_buf *out, scn_str text, scn_omissions omitted) {
    size_t added = added_columns(omitted);
    size_t dash = scn_skip_trivia(text, 0);
    size_t line = scn_line_start(text, dash);
    scn_buf_add(out, scn_str_slice(text, 0, line));
    scn_buf_add_repeated(out, ' ', dash - line + 2 - added);
    for (size_t at = dash + (text.ptr[dash + 1] == ' ' ? 2 : 1); at < text.len;) {
        line = scn_line_after(text, at);
        scn_buf_add(out, scn_str_slice(text, at, line));
        at = scn_skip_spaces(text, line);
        if (at > line + added) {
            at = line + added;
        }
    }
}

scn_str scn_empty_blank_lines(scn_str text, scn_omissions omitted, scn_arena *arena) {
    scn_buf kept = {0};
    for (size_t at = 0, next; at < text.len; at = next) {
        size_t content = scn_skip_spaces(text, at);
        bool blank = scn_line_ends_at(text, content) && content - at <= added_columns(omitted);
        next = scn_line_after(text, at);
        scn_buf_add(&kept, scn_str_slice(text, blank ? content : at, next));
    }
    return scn_buf_move(&kept, arena);
}
