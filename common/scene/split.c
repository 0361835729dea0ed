#include "common/scene/split.h"

#include "common/dialect/shape.h"
#include "common/yaml/lines.h"

size_t scn_entity_end(scn_str text, size_t line, size_t column) {
    while (line < text.len) {
        size_t at = scn_skip_spaces(text, line);
        if (!scn_line_ends_at(text, at) && (text.ptr[at] != '#' || at - line <= column)) {
            break;
        }
        line = scn_line_after(text, at);
    }
    return line;
}

size_t scn_first_entity_start(scn_str text, size_t dash, size_t column) {
    size_t line = scn_line_start(text, dash);
    while (line) {
        size_t above = scn_line_start(text, line - 1);
        size_t at = scn_skip_spaces(text, above);
        if (!scn_line_ends_at(text, at) && text.ptr[at] != '#') {
            break;
        }
        line = above;
    }
    return scn_entity_end(text, line, column);
}

// The first dash of the list, and the column of its key.
static size_t find_list(scn_str text, scn_str key, size_t *key_column) {
    for (size_t line = 0, next; line < text.len; line = next) {
        next = scn_line_after(text, line);
        size_t start = scn_skip_spaces(text, line);
        const char *colon = memchr(text.ptr + start, ':', next - start);
        if (!colon) {
            continue;
        }
        scn_str found = {text.ptr + start, (size_t)(colon - text.ptr) - start};
        if (key.len ? !scn_str_equal(found, key) : !scn_is_list_key(found)) {
            continue;
        }
        size_t dash = scn_skip_trivia(text, start + found.len + 1);
        *key_column = start - line;
        if (dash >= next && scn_dash_at(text, dash)) {
            return dash;
        }
        if (dash > next) {
            next = scn_line_start(text, dash);
        }
    }
    return SIZE_MAX;
}

// From the line after a dash to the next line whose content is not indented under it. `*end` is
// where the entity ends.
static size_t next_shallow_line(scn_str text, size_t line, size_t column, size_t *end) {
    *end = SIZE_MAX;
    for (; line < text.len; line = scn_line_after(text, line)) {
        // This is the reader's inner loop, and most lines lie deep inside an entity.
        size_t at = scn_skip_spaces(text, line);
        bool deep = at - line > column;
        if (deep && *end == SIZE_MAX) {
            continue;
        }
        if (scn_line_ends_at(text, at)) {
            continue;
        }
        if (text.ptr[at] != '#' && !deep) {
            break;
        }
        if (text.ptr[at] != '#') {
            *end = SIZE_MAX;
        } else if (*end == SIZE_MAX) {
            *end = line;
        }
    }
    if (*end == SIZE_MAX) {
        *end = line;
    }
    return line;
}

bool scn_split_begin(scn_str text, scn_str key, scn_split *split) {
    split->dash = find_list(text, key, &split->key_column);
    if (split->dash == SIZE_MAX) {
        return false;
    }
    split->column = scn_column_at(text, split->dash);
    split->list.start = split->list.end = scn_first_entity_start(text, split->dash, split->column);
    return split->column >= split->key_column;
}

// The dash with which this line begins an entity, or SIZE_MAX.
static size_t dash_of(scn_str text, size_t line, size_t column) {
    size_t dash = scn_skip_spaces(text, line);
    return dash - line == column && scn_dash_at(text, dash) ? dash : SIZE_MAX;
}

scn_str scn_split_next(scn_str text, scn_split *split) {
    size_t start = split->list.end;
    size_t line =
        next_shallow_line(text, scn_line_after(text, split->dash), split->column, &split->list.end);
    SCN_PUSH(split->entities, (scn_span){start, split->list.end});
    split->dash = dash_of(text, line, split->column);
    return scn_str_slice(text, start, split->list.end);
}

bool scn_split_skip(scn_str text, scn_split *split, scn_str known) {
    scn_span span = {split->list.end, split->list.end + known.len};
    if (span.end >= text.len || text.ptr[span.end - 1] != '\n' ||
        memcmp(text.ptr + span.start, known.ptr, known.len) != 0) {
        return false;
    }
    // A comment at its end might go with the next entity here.
    size_t dash = dash_of(text, span.end, split->column);
    if (dash == SIZE_MAX || memchr(known.ptr, '#', known.len)) {
        return false;
    }
    SCN_PUSH(split->entities, span);
    split->list.end = span.end;
    split->dash = dash;
    return true;
}

static void split_brackets(scn_str text, const scn_node *list, scn_split *split) {
    const char *bracket = memchr(text.ptr + list->start, '[', list->end - list->start);
    size_t start = split->list.start = (size_t)(bracket - text.ptr) + 1;
    for (size_t i = 0; i < list->count; i++) {
        size_t comma = scn_skip_trivia(text, list->items[i].end);
        split->trailing_comma = text.ptr[comma] == ',';
        size_t end = split->trailing_comma ? comma : list->items[i].end;
        SCN_PUSH(split->entities, (scn_span){start, end});
        start = split->list.end = end + split->trailing_comma;
    }
}

void scn_split_nodes(scn_str text, const scn_node *list, scn_split *split) {
    split->flow = list->flow;
    if (list->flow) {
        split_brackets(text, list, split);
        return;
    }
    split->key_column = scn_column_at(text, list->entry);
    split->column = scn_column_at(text, list->items->entry);
    size_t start = split->list.start =
        scn_first_entity_start(text, list->items->entry, split->column);
    for (size_t i = 0; i < list->count; i++) {
        size_t end = scn_entity_end(text, scn_line_after(text, list->items[i].end), split->column);
        SCN_PUSH(split->entities, (scn_span){start, end});
        start = split->list.end = end;
    }
}

void scn_split_settings(scn_buf *out, scn_str text, const scn_split *split,
                        scn_envelope *envelope) {
    scn_str head = scn_str_slice(text, 0, split->list.start);
    scn_buf_add(out, head);
    envelope->cut_start = out->len;
    if (!split->flow) {
        scn_buf_add_repeated(out, ' ', split->column + (split->column > split->key_column ? 0 : 2));
        scn_buf_add_text(out, "[]");
        scn_buf_add(out, scn_line_break(scn_str_ends(head, "\r\n")));
    }
    envelope->cut_end = out->len;
    scn_buf_add(out, scn_str_slice(text, split->list.end, text.len));
    envelope->column = split->column;
    envelope->flow = split->flow;
    envelope->trailing_comma = split->trailing_comma;
}

bool scn_list_is_empty(const scn_node *list) {
    return !list || scn_node_is_null(list) || (list->kind != SCN_SCALAR && list->count == 0);
}

bool scn_split_locate(scn_envelope *envelope, scn_str text, const scn_node *root,
                      scn_path list_path) {
    const scn_node *list = scn_path_follow(root, list_path);
    if (!list || list->kind != SCN_LIST || list->count || list->aliased) {
        return false;
    }
    if (envelope->flow) {
        const char *bracket = memchr(text.ptr + list->start, '[', list->end - list->start);
        envelope->cut_start = envelope->cut_end = (size_t)(bracket - text.ptr) + 1;
        return true;
    }
    envelope->cut_start = scn_line_start(text, list->end);
    envelope->cut_end = scn_line_after(text, list->end);
    const scn_node *holder = scn_path_follow(root, (scn_path){list_path.keys, list_path.count - 1});
    return !holder->flow && scn_skip_spaces(text, envelope->cut_start) == list->end - 2 &&
           text.ptr[list->end - 2] == '[' && scn_line_ends_at(text, list->end) &&
           scn_column_at(text, list->entry) <= envelope->column;
}
