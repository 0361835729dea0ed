// The fast path. Every function gives up, by returning NULL or false, on anything doubtful.
#include "common/yaml/parse.h"

enum {
    STACK_ROOM = 96,
    LONGEST_KEY = 1000, // libyaml stops looking for the colon after 1,024 bytes
    NO_LINE = -1,
};

// What each byte is to a plain scalar. Bytes above 127 are ordinary.
enum {
    STOPS_BLOCK = 1,
    STOPS_FLOW = 2,
    CANNOT_START = 4,
    ALL = STOPS_BLOCK | STOPS_FLOW | CANNOT_START,
    PUNCTUATION = STOPS_FLOW | CANNOT_START,
};

// clang-format off
static const uint8_t classes[256] = {
    ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL,
    ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL,
    [':'] = ALL, ['#'] = ALL,
    [','] = PUNCTUATION, ['?'] = PUNCTUATION,
    ['['] = PUNCTUATION, [']'] = PUNCTUATION, ['{'] = PUNCTUATION, ['}'] = PUNCTUATION,
    [' '] = CANNOT_START, ['&'] = CANNOT_START, ['*'] = CANNOT_START, ['!'] = CANNOT_START,
    ['|'] = CANNOT_START, ['>'] = CANNOT_START, ['%'] = CANNOT_START, ['@'] = CANNOT_START,
    ['`'] = CANNOT_START, ['"'] = CANNOT_START, ['\''] = CANNOT_START,
};
// clang-format on

// The text ends with a line break, which stops every scan, so that none needs a bound.
typedef struct parser {
    const char *begin;
    const char *end;
    const char *at; // the first byte of the current line's content
    ptrdiff_t column;
    int levels_left;
    scn_arena *arena;
    scn_node *stack; // open collections, each followed by its items so far
    size_t count;
    size_t capacity;
} parser;

static inline uint8_t class_of(const char *at) {
    return classes[(unsigned char)*at];
}

static inline uint32_t offset_of(const parser *p, const char *at) {
    return (uint32_t)(at - p->begin);
}

static inline scn_str between(const char *start, const char *end) {
    return (scn_str){start, (size_t)(end - start)};
}

static inline const char *skip_spaces(const char *at) {
    while (*at == ' ') {
        at++;
    }
    return at;
}

static inline bool ends_token(const char *at) {
    return *at == ' ' || *at == '\n' || (*at == '\r' && at[1] == '\n');
}

static inline bool is_dash(const char *at) {
    return *at == '-' && ends_token(at + 1);
}

static void grow(parser *p) {
    scn_node *larger =
        scn_resize(p->capacity > STACK_ROOM ? p->stack : NULL, p->capacity * 2, sizeof *larger);
    if (p->capacity == STACK_ROOM) {
        memcpy(larger, p->stack, STACK_ROOM * sizeof *larger);
    }
    p->stack = larger;
    p->capacity *= 2;
}

// Pushes an empty scalar, for the caller to make into what it finds.
static inline void push(parser *p, scn_str key, const char *entry) {
    if (p->count == p->capacity) {
        grow(p);
    }
    scn_node *node = &p->stack[p->count++];
    node->kind = SCN_SCALAR;
    node->flow = node->plain = node->aliased = false;
    node->count = node->ordinal = 0;
    node->items = NULL;
    node->key = key;
    node->text = node->spelling = (scn_str){0};
    node->entry = offset_of(p, entry);
}

static inline scn_node *top(const parser *p) {
    return &p->stack[p->count - 1];
}

// Moves the nodes from `first` on into the one before them.
static scn_node *close_collection(parser *p, size_t first, scn_node_kind kind, const char *start) {
    size_t count = p->count - first;
    p->count = first;
    p->levels_left++;
    scn_node *node = top(p);
    node->kind = (uint8_t)kind;
    node->count = (uint32_t)count;
    node->start = offset_of(p, start);
    if (count) {
        node->items = scn_arena_copy(p->arena, node + 1, count * sizeof *node);
        node->end = node[count].end;
    }
    return node;
}

// The start of the next line, if only a comment is left of this one. `at` follows its spaces.
static inline const char *past_line(const parser *p, const char *at) {
    if (*at == '\n') {
        return at + 1;
    }
    if (*at == '#' && (at == p->begin || at[-1] == ' ' || at[-1] == '\n')) {
        while (*at != '\n' && *at != '\0') {
            at++;
        }
        return *at ? at + 1 : NULL;
    }
    return *at == '\r' && at[1] == '\n' ? at + 2 : NULL;
}

// What may mean something else at the very start of a line: `---`, `...` or a byte order mark.
static inline bool is_marker(const char *at) {
    return ((*at == '-' || *at == '.') && at[1] == *at) || (*at == '\xEF' && at[1] == '\xBB');
}

// Goes on to the first line with content, from the one that starts at `line`.
static inline bool find_content(parser *p, const char *line) {
    while (line && line < p->end) {
        const char *at = skip_spaces(line);
        if (*at != '\n' && *at != '\r' && *at != '#') {
            p->at = at;
            p->column = at - line;
            return at > line || !is_marker(at);
        }
        line = past_line(p, at);
    }
    p->column = NO_LINE;
    return line != NULL;
}

static inline const char *trim(const char *end) {
    while (end[-1] == ' ') {
        end--;
    }
    return end;
}

static inline const char *plain_in_block(const char *at) {
    for (;; at++) {
        while (!(class_of(at) & STOPS_BLOCK)) {
            at++;
        }
        if (*at == ':' ? ends_token(at + 1) : *at != '#' || at[-1] == ' ') {
            return trim(at);
        }
    }
}

static inline const char *plain_in_flow(const char *at) {
    while (!(class_of(at) & STOPS_FLOW)) {
        at++;
    }
    return trim(at);
}

static int hex_digit(char byte) {
    if (byte >= '0' && byte <= '9') {
        return byte - '0';
    }
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : -1;
}

// Decodes the escape whose letter is at `at`, and returns its last byte.
static const char *unescape(const char *at, char *byte) {
    static const char letters[] = "\\\"nrt";
    static const char meanings[] = "\\\"\n\r\t";
    const char *letter = strchr(letters, *at);
    if (letter) {
        *byte = meanings[letter - letters];
        return at;
    }
    if (*at != 'x' || at[1] < '0' || at[1] > '7' || hex_digit(at[2]) < 0) {
        return NULL;
    }
    *byte = (char)(hex_digit(at[1]) * 16 + hex_digit(at[2]));
    return at + 2;
}

static bool decode(parser *p, char quote, scn_str *text) {
    char *bytes = scn_arena_alloc(p->arena, text->len);
    size_t len = 0;
    for (const char *at = text->ptr; at < text->ptr + text->len; at++, len++) {
        bytes[len] = *at;
        if (quote == '\'') {
            at += *at == '\'';
        } else if (*at == '\\') {
            at = unescape(at + 1, &bytes[len]);
        }
        if (!at) {
            return false;
        }
    }
    *text = (scn_str){bytes, len};
    return true;
}

static const char *quoted(parser *p, const char *start, scn_str *text) {
    char quote = *start;
    bool escaped = false;
    const char *at = start + 1;
    for (;; at++) {
        if (quote == '"' ? *at == '\\' : *at == '\'' && at[1] == '\'') {
            escaped = true;
            at++;
        } else if (*at == quote) {
            break;
        }
        if ((unsigned char)*at < ' ') {
            return NULL;
        }
    }
    *text = between(start + 1, at);
    return !escaped || decode(p, quote, text) ? at + 1 : NULL;
}

// Reads the text of a key or a value, and returns its end.
static inline const char *scalar(parser *p, const char *at, bool in_flow, scn_str *text) {
    if (class_of(at) & CANNOT_START) {
        return *at == '"' || *at == '\'' ? quoted(p, at, text) : NULL;
    }
    if (*at == '-' && (class_of(at + 1) & CANNOT_START)) {
        return NULL;
    }
    const char *end = in_flow ? plain_in_flow(at) : plain_in_block(at);
    *text = between(at, end);
    return end;
}

// Reads a key, and returns what follows its colon.
static inline const char *key_at(parser *p, const char *at, bool in_flow, scn_str *key) {
    const char *end = scalar(p, at, in_flow, key);
    return end && *end == ':' && ends_token(end + 1) && end - at < LONGEST_KEY ? end + 1 : NULL;
}

static const char *flow_collection(parser *p, const char *start);

// Makes the top node the value that begins at `at` and ends on the same line.
static inline const char *value_in_line(parser *p, const char *at, bool in_flow) {
    static const char binary[] = "!!binary \"";
    if (*at == '[' || *at == '{') {
        return flow_collection(p, at);
    }
    scn_node *node = top(p);
    bool tagged = *at == '!' && scn_str_starts(between(at, p->end), binary);
    const char *end = scalar(p, tagged ? at + sizeof binary - 2 : at, in_flow, &node->text);
    if (!end) {
        return NULL;
    }
    node->plain = node->text.ptr == at;
    node->spelling = between(at, end);
    node->start = offset_of(p, at);
    node->end = offset_of(p, end);
    return end;
}

static const char *flow_collection(parser *p, const char *start) {
    if (p->levels_left-- == 0) {
        return NULL;
    }
    bool is_map = *start == '{';
    char closer = is_map ? '}' : ']';
    size_t first = p->count;
    const char *at = skip_spaces(start + 1);
    for (bool more = *at != closer; more;) {
        scn_str key = {0};
        const char *value = is_map ? key_at(p, at, true, &key) : at;
        if (!value) {
            return NULL;
        }
        push(p, key, at);
        at = value_in_line(p, skip_spaces(value), true);
        if (!at) {
            return NULL;
        }
        at = skip_spaces(at);
        more = *at == ',';
        if (more) {
            at = skip_spaces(at + 1);
        }
    }
    if (*at != closer) {
        return NULL;
    }
    scn_node *node = close_collection(p, first, is_map ? SCN_MAP : SCN_LIST, start);
    node->flow = true;
    node->end = offset_of(p, at + 1);
    return at + 1;
}

static inline bool last_on_line(parser *p, const char *at) {
    at = value_in_line(p, at, false);
    return at && find_content(p, past_line(p, skip_spaces(at)));
}

static bool block_value(parser *p);

// The value of a key or dash in `column` whose own line has nothing after `indicator_end`.
static bool value_below(parser *p, const char *indicator_end, const char *line, ptrdiff_t column,
                        bool of_key) {
    if (!find_content(p, line)) {
        return false;
    }
    if (p->column > column || (of_key && p->column == column && is_dash(p->at))) {
        return block_value(p);
    }
    scn_node *node = top(p);
    node->plain = true;
    node->start = node->end = offset_of(p, indicator_end);
    return true;
}

static bool block_map(parser *p, scn_str key, const char *colon_end) {
    if (p->levels_left-- == 0) {
        return false;
    }
    const char *start = p->at;
    ptrdiff_t column = p->column;
    size_t first = p->count;
    for (;;) {
        push(p, key, p->at);
        const char *value = skip_spaces(colon_end);
        const char *line = past_line(p, value);
        if (!(line ? value_below(p, colon_end, line, column, true) : last_on_line(p, value))) {
            return false;
        }
        if (p->column != column) {
            break;
        }
        colon_end = key_at(p, p->at, false, &key);
        if (!colon_end) {
            return false;
        }
    }
    close_collection(p, first, SCN_MAP, start);
    return p->column < column;
}

static bool block_list(parser *p) {
    if (p->levels_left-- == 0) {
        return false;
    }
    const char *start = p->at;
    ptrdiff_t column = p->column;
    size_t first = p->count;
    do {
        const char *dash = p->at;
        push(p, (scn_str){0}, dash);
        p->at = skip_spaces(dash + 1);
        p->column += p->at - dash;
        const char *line = past_line(p, p->at);
        if (!(line ? value_below(p, dash + 1, line, column, false) : block_value(p))) {
            return false;
        }
    } while (p->column == column && is_dash(p->at));
    close_collection(p, first, SCN_LIST, start);
    return p->column <= column;
}

// Makes the top node whatever begins at the current position.
static bool block_value(parser *p) {
    if (is_dash(p->at)) {
        return block_list(p);
    }
    scn_str key;
    const char *colon_end = key_at(p, p->at, false, &key);
    return colon_end ? block_map(p, key, colon_end) : last_on_line(p, p->at);
}

const scn_node *scn_parse_plain(scn_arena *arena, scn_str source, int nesting) {
    if (source.len == 0) {
        return NULL;
    }
    if (source.ptr[source.len - 1] != '\n') {
        char *copy = scn_arena_alloc(arena, source.len + 1);
        memcpy(copy, source.ptr, source.len);
        copy[source.len] = '\n';
        if (source.ptr[source.len - 1] == '\r') {
            return NULL;
        }
        source = (scn_str){copy, source.len + 1};
    }
    scn_node room[STACK_ROOM];
    parser p = {.begin = source.ptr,
                .end = source.ptr + source.len,
                .levels_left = nesting ? nesting : SCN_WRAPPED_NESTING,
                .arena = arena,
                .stack = room,
                .capacity = STACK_ROOM};
    push(&p, (scn_str){0}, p.begin);
    bool parsed =
        find_content(&p, p.begin) && p.column != NO_LINE && block_value(&p) && p.column == NO_LINE;
    scn_node *root = parsed ? scn_arena_copy(arena, p.stack, sizeof *root) : NULL;
    if (root) {
        root->entry = root->start;
    }
    if (p.stack != room) {
        free(p.stack);
    }
    return root;
}
