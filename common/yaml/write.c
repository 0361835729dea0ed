#include "common/yaml/emit.h"
#include "common/yaml/lines.h"

enum {
    LONGEST_SIMPLE_KEY = 1000
};

static bool is_among(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

// Letters, digits and the like mean nothing to YAML wherever they stand.
static bool is_ordinary(char byte) {
    static const uint64_t ascii[2] = {0x03FFC00000000000, 0x07FFFFFE87FFFFFE}; // ./0-9, A-Z_a-z
    unsigned code = (unsigned char)byte;
    return code < 128 && (ascii[code >> 6] >> (code & 63) & 1);
}

// Whether libyaml and yaml-cpp both read `text` back when it has no quotes.
static bool can_be_plain(scn_str text, bool in_flow) {
    size_t ordinary = text.len > 1 && text.ptr[0] == '-';
    while (ordinary < text.len && is_ordinary(text.ptr[ordinary])) {
        ordinary++;
    }
    if (text.len == 0 || ordinary == text.len) {
        return text.len > 0 && !scn_str_starts(text, "...");
    }
    if (is_among(text.ptr[0], " ?:,[]{}#&*!|>'\"%@`") || is_among(text.ptr[text.len - 1], " :")) {
        return false;
    }
    if (text.ptr[0] == '-' &&
        (text.len == 1 || text.ptr[1] == ' ' || scn_str_starts(text, "---"))) {
        return false;
    }
    if (scn_str_starts(text, "...") || scn_str_starts(text, "\xEF\xBB\xBF")) {
        return false;
    }
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        if (byte < ' ' || byte == 0x7F || (byte == ':' && text.ptr[i + 1] == ' ') ||
            (byte == '#' && text.ptr[i - 1] == ' ')) {
            return false;
        }
        if (in_flow && (byte == ',' || byte > '9') && is_among((char)byte, ",:?[]{}")) {
            return false;
        }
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
        if (is_among((char)byte, escaped)) {
            scn_buf_format(out, "\\%c", letters[strchr(escaped, byte) - escaped]);
        } else if (byte < ' ' || byte == 0x7F) {
            scn_buf_format(out, "\\x%02x", byte);
        } else {
            scn_buf_add_char(out, (char)byte);
        }
    }
    scn_buf_add_char(out, '"');
}

static void write_string(scn_buf *out, scn_str text, bool in_flow) {
    scn_node unquoted = scn_node_plain(text);
    if (can_be_plain(text, in_flow) && !scn_node_is_null(&unquoted)) {
        scn_buf_add(out, text);
    } else {
        write_quoted(out, text);
    }
}

static void write_scalar(scn_buf *out, const scn_node *node, bool in_flow) {
    scn_str spelling = node->spelling;
    if (node->plain) {
        if (can_be_plain(node->text, in_flow)) {
            scn_buf_add(out, node->text);
        } else if (node->text.len) {
            write_quoted(out, node->text);
        } else {
            scn_buf_add_char(out, '~');
        }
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
    if (quoted || (scn_str_equal(spelling, node->text) && can_be_plain(spelling, in_flow))) {
        scn_buf_add(out, spelling);
    } else {
        write_quoted(out, node->text);
    }
}

bool scn_is_complex_key(scn_str key) {
    if (!scn_str_starts(key, SCN_COMPLEX_KEY)) {
        return false;
    }
    // Text that merely begins so would not be read back as the same key.
    scn_arena arena = {0};
    const scn_node *map =
        scn_yaml_parse(&arena, scn_str_format(&arena, "%.*s\n: 0\n", SCN_FMT(key)), "", NULL);
    bool is_complex = map && map->count == 1 && scn_str_equal(map->items[0].key, key);
    scn_arena_free(&arena);
    return is_complex;
}

// Writes a key, and returns whether it needed a `?` in front, being very long or no text.
static bool write_key(scn_buf *out, scn_str key, bool in_flow) {
    if (scn_is_complex_key(key)) {
        scn_buf_add(out, key);
        return true;
    }
    size_t start = out->len;
    write_string(out, key, in_flow);
    if (out->len - start < LONGEST_SIMPLE_KEY) {
        return false;
    }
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
        if (i) {
            scn_buf_add(out, SCN_STR(", "));
        }
        if (value->kind == SCN_MAP) {
            scn_emit_flow_entry(out, value->items[i].key, &value->items[i]);
        } else {
            scn_write_inline(out, &value->items[i]);
        }
    }
    scn_buf_add_char(out, value->kind == SCN_MAP ? '}' : ']');
}

void scn_emit_in_line(scn_buf *out, const scn_node *value) {
    if (value->kind == SCN_SCALAR) {
        write_scalar(out, value, false);
    } else {
        scn_write_inline(out, value);
    }
}

static bool holds_map(const scn_node *node) {
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind == SCN_MAP || holds_map(&node->items[i])) {
            return true;
        }
    }
    return false;
}

// Where block text goes. What was in brackets is written as it would be after a trip through
// them, so that a value gives the same bytes before and after a diff has carried it.
typedef struct emitter {
    scn_buf *out;
    const scn_style *style;
    bool bracketed;
} emitter;

static bool is_block(emitter e, const scn_node *value) {
    return value->count &&
           (!(value->flow || e.bracketed) || (e.style->block_maps && holds_map(value)));
}

static void new_line(emitter e, size_t column) {
    scn_buf_add(e.out, scn_line_break(e.style->crlf));
    scn_buf_add_repeated(e.out, ' ', column);
}

static size_t inner_column(emitter e, scn_node_kind parent, size_t column) {
    return column + (parent == SCN_MAP && e.style->indent ? e.style->indent : 2);
}

static void write_value(emitter e, const scn_node *value, scn_node_kind parent, size_t column);

static void write_pair(emitter e, scn_str key, const scn_node *value, size_t column) {
    if (write_key(e.out, key, false)) {
        new_line(e, column);
    }
    scn_buf_add_char(e.out, ':');
    write_value(e, value, SCN_MAP, column);
}

// The first line's indentation is already there.
static void write_items(emitter e, const scn_node *collection, size_t column) {
    e.bracketed = e.bracketed || collection->flow;
    for (size_t i = 0; i < collection->count; i++) {
        const scn_node *item = &collection->items[i];
        if (i) {
            new_line(e, column);
        }
        if (collection->kind == SCN_MAP) {
            write_pair(e, item->key, item, column);
        } else {
            scn_buf_add_char(e.out, '-');
            write_value(e, item, SCN_LIST, column);
        }
    }
}

static void write_block(emitter e, const scn_node *value, scn_node_kind parent, size_t column) {
    bool flush = parent == SCN_MAP && value->kind == SCN_LIST && e.style->flush_lists;
    size_t inner = flush ? column : inner_column(e, parent, column);
    if (value->spelling.len) {
        scn_buf_add_char(e.out, ' ');
        scn_buf_add(e.out, value->spelling);
    }
    if (parent == SCN_MAP || value->spelling.len) {
        new_line(e, inner);
    } else {
        scn_buf_add_char(e.out, ' ');
    }
    write_items(e, value, inner);
}

static void write_value(emitter e, const scn_node *value, scn_node_kind parent, size_t column) {
    if (is_block(e, value)) {
        write_block(e, value, parent, column);
        return;
    }
    if (value->kind == SCN_SCALAR && value->plain && value->text.len == 0 && !e.bracketed) {
        return;
    }
    if (parent == SCN_MAP && value->kind != SCN_SCALAR && !value->count &&
        !e.style->empty_in_line) {
        new_line(e, inner_column(e, parent, column));
    } else {
        scn_buf_add_char(e.out, ' ');
    }
    if (e.bracketed) {
        scn_write_inline(e.out, value);
    } else {
        scn_emit_in_line(e.out, value);
    }
}

void scn_emit_value(scn_buf *out, const scn_node *value, bool as_block, scn_node_kind parent,
                    size_t column, const scn_style *style) {
    (as_block ? write_block : write_value)((emitter){out, style, false}, value, parent, column);
}

void scn_emit_items(scn_buf *out, const scn_node *collection, size_t column,
                    const scn_style *style) {
    emitter e = {out, style, false};
    scn_buf_add_repeated(out, ' ', column);
    write_items(e, collection, column);
    new_line(e, 0);
}

void scn_write_entry(scn_buf *out, scn_str key, const scn_node *value, size_t indent,
                     const scn_style *style) {
    emitter e = {out, style, false};
    scn_buf_add_repeated(out, ' ', indent);
    write_pair(e, key, value, indent);
    new_line(e, 0);
}

void scn_write_item(scn_buf *out, const scn_node *value, size_t indent, const scn_style *style) {
    scn_node list = scn_node_collection(SCN_LIST, value, 1);
    scn_emit_items(out, &list, indent, style);
}

void scn_write_document(scn_buf *out, const scn_node *value, const scn_style *style) {
    emitter e = {out, style, false};
    if (!is_block(e, value)) {
        scn_emit_in_line(out, value);
        new_line(e, 0);
        return;
    }
    if (value->spelling.len) {
        scn_buf_add(out, value->spelling);
        new_line(e, 0);
    }
    scn_emit_items(out, value, 0, style);
}
