#include "common/yaml/emit.h"
#include "common/yaml/lines.h"

enum {
    LONGEST_SIMPLE_KEY = 1000
};

static bool is_among(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

// Whether libyaml and yaml-cpp both read `text` back when it has no quotes.
static bool can_be_plain(scn_str text, bool in_flow) {
    if (text.len == 0 || is_among(text.ptr[0], " ?:,[]{}#&*!|>'\"%@`") ||
        is_among(text.ptr[text.len - 1], " :"))
        return false;
    if (text.ptr[0] == '-' && (text.len == 1 || text.ptr[1] == ' ' || scn_str_starts(text, "---")))
        return false;
    if (scn_str_starts(text, "...") || scn_str_starts(text, "\xEF\xBB\xBF"))
        return false;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        if (byte < ' ' || byte == 0x7F || (byte == ':' && text.ptr[i + 1] == ' ') ||
            (byte == '#' && text.ptr[i - 1] == ' '))
            return false;
        if (in_flow && (byte == ',' || byte > '9') && is_among((char)byte, ",:?[]{}"))
            return false;
    }
    return true;
}

// Bytes above 127 are written as they are, since an escape would turn them into UTF-8.
static void write_quoted(scn_buf *out, scn_str text) {
    static const char escaped[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    scn_buf_add_char(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        if (is_among((char)byte, escaped))
            scn_buf_format(out, "\\%c", letters[strchr(escaped, byte) - escaped]);
        else if (byte < ' ' || byte == 0x7F)
            scn_buf_format(out, "\\x%02x", byte);
        else
            scn_buf_add_char(out, (char)byte);
    }
    scn_buf_add_char(out, '"');
}

static void write_string(scn_buf *out, scn_str text, bool in_flow) {
    scn_node unquoted = scn_node_plain(text);
    if (can_be_plain(text, in_flow) && !scn_node_is_null(&unquoted))
        scn_buf_add(out, text);
    else
        write_quoted(out, text);
}

static void write_scalar(scn_buf *out, const scn_node *node, bool in_flow) {
    scn_str spelling = node->spelling;
    if (node->plain) {
        if (can_be_plain(node->text, in_flow))
            scn_buf_add(out, node->text);
        else if (node->text.len)
            write_quoted(out, node->text);
        else
            scn_buf_add_char(out, '~');
        return;
    }
    if (spelling.len == 0) {
        write_string(out, node->text, in_flow);
        return;
    }
    const char *space = spelling.ptr[0] == '!' ? memchr(spelling.ptr, ' ', spelling.len) : NULL;
    if (space) {
        size_t body = (size_t)(space - spelling.ptr) + 1;
        scn_buf_add(out, scn_str_slice(spelling, 0, body));
        spelling = scn_str_slice(spelling, body, spelling.len);
    }
    bool quoted = is_among(spelling.ptr[0], "\"'") && !memchr(spelling.ptr, '\n', spelling.len);
    if (quoted || (scn_str_equal(spelling, node->text) && can_be_plain(spelling, in_flow)))
        scn_buf_add(out, spelling);
    else
        write_quoted(out, node->text);
}

// Writes a key, and returns whether it was so long that it needed a `?` in front.
static bool write_key(scn_buf *out, scn_str key, bool in_flow) {
    size_t start = out->len;
    write_string(out, key, in_flow);
    if (out->len - start < LONGEST_SIMPLE_KEY)
        return false;
    scn_buf_set_len(out, start);
    scn_buf_add_text(out, "? ");
    write_quoted(out, key);
    return true;
}

void scn_emit_flow_entry(scn_buf *out, scn_str key, const scn_node *value) {
    write_key(out, key, true);
    scn_buf_add_text(out, ": ");
    scn_write_inline(out, value);
}

void scn_write_inline(scn_buf *out, const scn_node *value) {
    if (value->kind == SCN_SCALAR) {
        write_scalar(out, value, true);
        return;
    }
    if (value->spelling.len) {
        scn_buf_add(out, value->spelling);
        scn_buf_add_char(out, ' ');
    }
    scn_buf_add_char(out, value->kind == SCN_MAP ? '{' : '[');
    for (size_t i = 0; i < value->count; i++) {
        if (i)
            scn_buf_add(out, SCN_STR(", "));
        if (value->kind == SCN_MAP)
            scn_emit_flow_entry(out, value->items[i].key, &value->items[i]);
        else
            scn_write_inline(out, &value->items[i]);
    }
    scn_buf_add_char(out, value->kind == SCN_MAP ? '}' : ']');
}

void scn_emit_in_line(scn_buf *out, const scn_node *value) {
    if (value->kind == SCN_SCALAR)
        write_scalar(out, value, false);
    else
        scn_write_inline(out, value);
}

static bool holds_map(const scn_node *node) {
    for (size_t i = 0; i < node->count; i++)
        if (node->kind == SCN_MAP || holds_map(&node->items[i]))
            return true;
    return false;
}

bool scn_emits_block(const scn_node *value, const scn_style *style) {
    return value->count && (!value->flow || (style->block_maps && holds_map(value)));
}

static void new_line(scn_buf *out, size_t column, const scn_style *style) {
    scn_buf_add(out, scn_line_break(style->crlf));
    scn_buf_add_repeated(out, ' ', column);
}

static void write_pair(scn_buf *out, scn_str key, const scn_node *value, size_t column,
                       const scn_style *style) {
    if (write_key(out, key, false))
        new_line(out, column, style);
    scn_buf_add_char(out, ':');
    scn_emit_value(out, value, SCN_MAP, column, style);
}

// The first line's indentation is already there.
static void write_block(scn_buf *out, const scn_node *collection, size_t column,
                        const scn_style *style) {
    for (size_t i = 0; i < collection->count; i++) {
        const scn_node *item = &collection->items[i];
        if (i)
            new_line(out, column, style);
        if (collection->kind == SCN_MAP) {
            write_pair(out, item->key, item, column, style);
        } else {
            scn_buf_add_char(out, '-');
            scn_emit_value(out, item, SCN_LIST, column, style);
        }
    }
}

void scn_emit_value(scn_buf *out, const scn_node *value, scn_node_kind parent, size_t column,
                    const scn_style *style) {
    bool of_key = parent == SCN_MAP;
    size_t inner = column + (of_key && style->indent ? style->indent : 2);
    if (!scn_emits_block(value, style)) {
        if (value->kind == SCN_SCALAR && value->plain && value->text.len == 0)
            return;
        if (of_key && value->kind != SCN_SCALAR && !value->count && !style->empty_in_line)
            new_line(out, inner, style);
        else
            scn_buf_add_char(out, ' ');
        scn_emit_in_line(out, value);
        return;
    }
    if (of_key && value->kind == SCN_LIST && style->flush_lists)
        inner = column;
    if (value->spelling.len) {
        scn_buf_add_char(out, ' ');
        scn_buf_add(out, value->spelling);
    }
    if (of_key || value->spelling.len)
        new_line(out, inner, style);
    else
        scn_buf_add_char(out, ' ');
    write_block(out, value, inner, style);
}

void scn_emit_items(scn_buf *out, const scn_node *collection, size_t column,
                    const scn_style *style) {
    scn_buf_add_repeated(out, ' ', column);
    write_block(out, collection, column, style);
    new_line(out, 0, style);
}

void scn_write_entry(scn_buf *out, scn_str key, const scn_node *value, size_t indent,
                     const scn_style *style) {
    scn_buf_add_repeated(out, ' ', indent);
    write_pair(out, key, value, indent, style);
    new_line(out, 0, style);
}

void scn_write_item(scn_buf *out, const scn_node *value, size_t indent, const scn_style *style) {
    scn_node list = scn_node_collection(SCN_LIST, value, 1);
    scn_emit_items(out, &list, indent, style);
}

void scn_write_document(scn_buf *out, const scn_node *value, const scn_style *style) {
    if (!scn_emits_block(value, style)) {
        scn_emit_in_line(out, value);
        new_line(out, 0, style);
        return;
    }
    if (value->spelling.len) {
        scn_buf_add(out, value->spelling);
        new_line(out, 0, style);
    }
    scn_emit_items(out, value, 0, style);
}
