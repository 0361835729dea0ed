// Learns a text's habits from its lines, without parsing it. A line inside a string may mislead,
// which can only make new text look different.
#include "common/yaml/lines.h"
#include "common/yaml/write.h"

enum {
    WIDEST_INDENT = 8
};

static bool is_empty_collection(scn_str text) {
    return scn_str_ends(text, "[]") || scn_str_ends(text, "{}");
}

// `content` is the first line below a key, and stands `step` columns to the right of it.
static void learn_nesting(scn_style *style, scn_str content, size_t step) {
    if (scn_dash_at(content, 0)) {
        style->flush_lists = step == 0;
        // The writers that do not indent lists keep `[]` beside its key.
        style->empty_in_line = style->empty_in_line || step == 0;
    } else if (step && step <= WIDEST_INDENT) {
        style->indent = (uint8_t)step;
    }
}

void scn_style_learn(scn_style *style, scn_str text) {
    size_t key_column = SIZE_MAX;
    for (size_t line = 0, next; line < text.len; line = next) {
        next = scn_line_after(text, line);
        if (line == 0 && text.ptr[next - 1] == '\n') {
            style->crlf = scn_uses_crlf(text);
        }
        size_t start = scn_skip_spaces(text, line);
        size_t end = next;
        while (end > start && scn_is_blank(text.ptr[end - 1])) {
            end--;
        }
        if (start == end || text.ptr[start] == '#') {
            continue;
        }
        scn_str content = scn_str_slice(text, start, end);
        if (start - line >= key_column) {
            learn_nesting(style, content, start - line - key_column);
        }
        if (is_empty_collection(content) && !scn_dash_at(content, 0)) {
            style->empty_in_line = content.len > 2;
        }
        const char *brace = memchr(content.ptr, '{', content.len - 1);
        if (brace && brace[1] != '}' &&
            (brace == content.ptr || brace[-1] == ' ' || brace[-1] == '[')) {
            style->block_maps = false;
        }
        while (scn_dash_at(text, start)) {
            start = scn_skip_spaces(text, start + 1);
        }
        key_column = text.ptr[end - 1] == ':' ? start - line : SIZE_MAX;
    }
}
