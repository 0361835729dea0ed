// Where a splice cuts, and what it writes there.
#include "common/yaml/emit.h"
#include "common/yaml/lines.h"
#include "common/yaml/route.h"

#include <assert.h>

static bool search(const scn_node *node, const scn_node *wanted, scn_route *route) {
    if (node->start > wanted->start || node->end < wanted->end) {
        return false;
    }
    if (node->start == wanted->start && node->end == wanted->end && node->kind == wanted->kind &&
        node->ordinal == wanted->ordinal) {
        return true;
    }
    for (uint32_t i = 0; i < node->count; i++) {
        route->steps[route->count++] = i;
        if (search(&node->items[i], wanted, route)) {
            return true;
        }
        route->count--;
    }
    return false;
}

scn_route scn_route_to(const scn_node *root, const scn_node *node) {
    scn_route route = {.count = 0};
    bool found = search(root, node, &route);
    assert(found);
    (void)found;
    return route;
}

const scn_node *scn_route_follow(const scn_node *root, const scn_route *route) {
    for (size_t i = 0; i < route->count; i++) {
        root = &root->items[route->steps[i]];
    }
    return root;
}

// The output so far is the source up to `kept`, with whatever was written in between.
typedef struct cutter {
    scn_buf *out;
    scn_str source;
    const scn_node *foreign;
    const scn_style *style;
    size_t kept;
} cutter;

// Drops the bytes from `start` to `end`. What is written next takes their place.
static void cut(cutter *c, size_t start, size_t end) {
    if (start > c->kept) {
        scn_buf_add(c->out, scn_str_slice(c->source, c->kept, start));
    }
    c->kept = end;
}

static size_t column_of(const cutter *c, const scn_node *item) {
    return scn_column_at(c->source, item->entry);
}

static bool starts_below_entry(const cutter *c, const scn_node *item) {
    return scn_line_start(c->source, item->start) > item->entry;
}

// The line after a block item and after the comments that are indented under it.
static size_t line_after_item(const cutter *c, const scn_node *item) {
    size_t column = column_of(c, item);
    size_t end = scn_line_after(c->source, item->end);
    for (size_t line = end; line < c->source.len;) {
        size_t at = scn_skip_spaces(c->source, line);
        bool blank = scn_line_ends_at(c->source, at);
        if (!blank && (c->source.ptr[at] != '#' || at - line <= column)) {
            break;
        }
        line = scn_line_after(c->source, at);
        if (!blank) {
            end = line;
        }
    }
    return end;
}

// What follows a block item's dash, or its key's colon.
static size_t indicator_end(scn_str source, const scn_node *container, const scn_node *item) {
    size_t at = item->entry + 1;
    if (container->kind == SCN_LIST) {
        return at;
    }
    char quote = source.ptr[item->entry];
    if (quote == '"' || quote == '\'') {
        for (; at < item->start; at++) {
            if (quote == '"' ? source.ptr[at] == '\\'
                             : source.ptr[at] == quote && source.ptr[at + 1] == quote) {
                at++;
            } else if (source.ptr[at] == quote) {
                break;
            }
        }
    }
    for (; at + 1 < item->start; at++) {
        if (source.ptr[at] == ':' && (source.ptr[at + 1] == ' ' || source.ptr[at + 1] == '\t' ||
                                      scn_line_ends_at(source, at + 1))) {
            return at + 1;
        }
    }
    return item->start;
}

static void replace_in_flow(cutter *c, const scn_node *container, const scn_node *old,
                            const scn_node *value) {
    if (old->start == old->end && container->kind == SCN_MAP) {
        cut(c, old->entry, old->end);
        scn_emit_flow_entry(c->out, old->key, value);
    } else {
        cut(c, old->start, old->end);
        scn_write_inline(c->out, value);
    }
}

// A collection that takes the place of another keeps that one's brackets, or its lack of them.
static bool has_same_form(const scn_node *old, const scn_node *value) {
    return old->kind == value->kind && old->count && value->count;
}

// Writes the value anew from its indicator on, keeping a comment that stands beside the key.
static void rewrite_value(cutter *c, const scn_node *container, const scn_node *old,
                          const scn_node *value) {
    scn_buf text = {0};
    scn_emit_value(&text, value, has_same_form(old, value), container->kind, column_of(c, old),
                   c->style);
    scn_str written = scn_buf_str(&text);
    size_t start = indicator_end(c->source, container, old);
    if (starts_below_entry(c, old) && written.len && scn_line_ends_at(written, 0)) {
        start = scn_line_start(c->source, old->start);
        written = scn_str_slice(written, scn_line_after(written, 0), written.len);
    }
    cut(c, start, old->end);
    scn_buf_add(c->out, written);
    scn_buf_free(&text);
}

static bool fits_in_place(const scn_node *old, const scn_node *value) {
    if (old->kind != value->kind) {
        return false;
    }
    if (old->kind == SCN_SCALAR) {
        return old->start < old->end && !(value->plain && value->text.len == 0);
    }
    return old->flow && (old->count || !value->count);
}

static void replace(cutter *c, const scn_node *container, size_t index, const scn_node *value) {
    const scn_node *old = &container->items[index];
    if (container->flow) {
        replace_in_flow(c, container, old, value);
    } else if (fits_in_place(old, value)) {
        cut(c, old->start, old->end);
        scn_emit_in_line(c->out, value);
    } else {
        rewrite_value(c, container, old, value);
    }
}

// A collection that gains its first item or loses its last changes its form, and for that we need
// to know what holds it.
static void replace_container(cutter *c, const scn_node *container, scn_node value) {
    scn_arena arena = {0};
    const scn_node *root =
        scn_parse(&arena, c->source, &(scn_parse_options){.foreign = c->foreign}, NULL);
    scn_route route = scn_route_to(root, container);
    value.spelling = container->spelling;
    if (route.count == 0) {
        cut(c, container->start, container->end);
        scn_write_inline(c->out, &value);
    } else {
        size_t index = route.steps[--route.count];
        const scn_node *parent = scn_route_follow(root, &route);
        // yaml-cpp writes `[]` beside its key only for a list that it writes in brackets.
        value.flow = value.count && value.kind == SCN_LIST && value.items->kind == SCN_SCALAR &&
                     !c->style->flush_lists && !starts_below_entry(c, &parent->items[index]);
        replace(c, parent, index, &value);
    }
    scn_arena_free(&arena);
}

static void append(cutter *c, const scn_node *container, scn_str key, const scn_node *value) {
    scn_node item = *value;
    item.key = key;
    scn_node alone = scn_node_collection(container->kind, &item, 1);
    if (container->count == 0) {
        replace_container(c, container, alone);
        return;
    }
    const scn_node *last = &container->items[container->count - 1];
    if (container->flow) {
        cut(c, last->end, last->end);
        scn_buf_add_text(c->out, last->start == last->end ? " , " : ", ");
        if (container->kind == SCN_MAP) {
            scn_emit_flow_entry(c->out, key, value);
        } else {
            scn_write_inline(c->out, value);
        }
        return;
    }
    size_t at = line_after_item(c, last);
    scn_str line_break = scn_line_break(c->style->crlf);
    bool unterminated = c->source.ptr[at - 1] != '\n';
    cut(c, at, at);
    if (unterminated) {
        scn_buf_add(c->out, line_break);
    }
    scn_emit_items(c->out, &alone, column_of(c, last), c->style);
    if (unterminated) {
        scn_buf_set_len(c->out, c->out->len - line_break.len);
    }
}

static size_t skip_blank_lines(scn_str text, size_t line) {
    while (line < text.len && scn_line_ends_at(text, scn_skip_spaces(text, line))) {
        line = scn_line_after(text, line);
    }
    return line;
}

static void remove_item(cutter *c, const scn_node *container, size_t index) {
    const scn_node *item = &container->items[index];
    if (container->count == 1) {
        replace_container(c, container, scn_node_collection(container->kind, NULL, 0));
        return;
    }
    bool is_last = index + 1 == container->count;
    if (container->flow) {
        cut(c, is_last ? item[-1].end : item->entry, is_last ? item->end : item[1].entry);
        return;
    }
    size_t line = scn_line_start(c->source, item->entry);
    size_t end = line_after_item(c, item);
    if (is_last || scn_skip_spaces(c->source, line) == item->entry) {
        cut(c, line, end);
    } else { // it shares its line with a dash, and what follows moves up beside that
        cut(c, item->entry, scn_skip_spaces(c->source, skip_blank_lines(c->source, end)));
    }
}

static bool is_kept(const scn_node *list, uint32_t origin) {
    return origin < list->count;
}

// A list of the same length keeps each gap in its place, and so a tilemap keeps its rows.
static void reuse_flow_items(cutter *c, const scn_node *old, const scn_splice *splice) {
    const scn_node *value = splice->value;
    cut(c, old->items[0].start, old->items[old->count - 1].end);
    for (size_t i = 0; i < value->count; i++) {
        uint32_t origin = splice->origins[i];
        size_t gap = value->count == old->count ? i : is_kept(old, origin) ? origin : 0;
        if (i && gap) {
            scn_buf_add(c->out,
                        scn_str_slice(c->source, old->items[gap - 1].end, old->items[gap].start));
        } else if (i) {
            scn_buf_add_text(c->out, ", ");
        }
        if (is_kept(old, origin)) {
            scn_buf_add(c->out,
                        scn_str_slice(c->source, old->items[origin].start, old->items[origin].end));
        } else {
            scn_write_inline(c->out, &value->items[i]);
        }
    }
}

// The comments above an item go with it.
static size_t block_item_start(const cutter *c, const scn_node *list, size_t index) {
    return index ? line_after_item(c, &list->items[index - 1])
                 : scn_line_start(c->source, list->items[0].entry);
}

static void reuse_block_items(cutter *c, const scn_node *old, const scn_splice *splice) {
    cut(c, block_item_start(c, old, 0), block_item_start(c, old, old->count));
    size_t column = column_of(c, old->items);
    for (size_t i = 0; i < splice->value->count; i++) {
        uint32_t origin = splice->origins[i];
        if (is_kept(old, origin)) {
            scn_buf_add(c->out, scn_str_slice(c->source, block_item_start(c, old, origin),
                                              block_item_start(c, old, origin + 1)));
        } else {
            scn_write_item(c->out, &splice->value->items[i], column, c->style);
        }
    }
}

// False unless each old item can be lifted out by itself.
static bool reuse_items(cutter *c, const scn_splice *splice) {
    const scn_node *old = &splice->container->items[splice->index];
    if (!splice->origins || old->kind != SCN_LIST || !has_same_form(old, splice->value)) {
        return false;
    }
    if (old->flow) {
        reuse_flow_items(c, old, splice);
        return true;
    }
    bool whole_lines =
        scn_skip_spaces(c->source, block_item_start(c, old, 0)) == old->items[0].entry &&
        c->source.ptr[block_item_start(c, old, old->count) - 1] == '\n';
    if (whole_lines) {
        reuse_block_items(c, old, splice);
    }
    return whole_lines;
}

void scn_splice_plain(scn_buf *out, scn_str source, const scn_node *foreign,
                      const scn_splice *splice, const scn_style *style) {
    cutter c = {out, source, foreign, style, 0};
    switch (splice->kind) {
    case SCN_SPLICE_REPLACE:
        if (!reuse_items(&c, splice)) {
            replace(&c, splice->container, splice->index, splice->value);
        }
        break;
    case SCN_SPLICE_APPEND:
        append(&c, splice->container, splice->key, splice->value);
        break;
    case SCN_SPLICE_REMOVE:
        remove_item(&c, splice->container, splice->index);
        break;
    }
    cut(&c, source.len, source.len);
}
