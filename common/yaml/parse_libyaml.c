// Builds nodes from libyaml's events.
#include "common/base/table.h"
#include "common/yaml/explain.h"
#include "common/yaml/lines.h"
#include "common/yaml/write.h"

#include <yaml.h>

// libyaml refuses bytes that yaml-cpp writes, and its positions count characters. So it is shown
// each byte that is not plain ASCII as one private character, U+10FE00 plus the byte: it then
// accepts any encoding, and its positions count our bytes.
enum {
    MASK_BYTES = 4,
    MASK_THIRD = 0xB8,
    NODE_WEIGHT = 4,
};
static const char mask_prefix[] = "\xF4\x8F";

typedef struct parser {
    yaml_parser_t yaml;
    yaml_event_t event;
    scn_str source;
    size_t origin; // past the byte order mark
    size_t fed;
    const scn_parse_options *options;
    scn_arena *arena;
    scn_error *error;
    SCN_VECTOR(scn_node) stack; // the items so far of every open collection
    scn_anchors anchors;
    scn_table names; // to the latest anchor of each name, as a `named`
    size_t weight;
    size_t expanded;
    int deepest;
    bool in_key;
} parser;

typedef struct named {
    scn_anchor anchor;
    size_t index;
} named;

// The anchor and the tag in front of a value.
typedef struct properties {
    scn_str anchor;
    size_t anchor_offset;
    scn_str tag;
    size_t end;
} properties;

static int feed(void *context, unsigned char *buffer, size_t size, size_t *filled) {
    parser *p = context;
    size_t len = 0;
    for (; p->fed < p->source.len && len + MASK_BYTES <= size; p->fed++) {
        unsigned char byte = (unsigned char)p->source.ptr[p->fed];
        if ((byte >= ' ' && byte < 0x7F) || byte == '\t' || scn_line_ends_at(p->source, p->fed)) {
            buffer[len++] = byte;
            continue;
        }
        buffer[len++] = (unsigned char)mask_prefix[0];
        buffer[len++] = (unsigned char)mask_prefix[1];
        buffer[len++] = (unsigned char)(MASK_THIRD | byte >> 6);
        buffer[len++] = (unsigned char)(0x80 | (byte & 0x3F));
    }
    *filled = len;
    return 1;
}

static scn_str unmask(scn_arena *arena, const unsigned char *masked, size_t size) {
    char *bytes = scn_arena_alloc(arena, size);
    size_t len = 0;
    for (size_t at = 0; at < size; len++) {
        if (size - at >= MASK_BYTES && memcmp(masked + at, mask_prefix, 2) == 0 &&
            (masked[at + 2] & ~3) == MASK_THIRD) {
            bytes[len] = (char)((masked[at + 2] & 3) << 6 | (masked[at + 3] & 0x3F));
            at += MASK_BYTES;
        } else {
            bytes[len] = (char)masked[at++];
        }
    }
    return (scn_str){bytes, len};
}

static uint32_t offset_of(const parser *p, yaml_mark_t mark) {
    size_t offset = p->origin + mark.index;
    return (uint32_t)(offset < p->source.len ? offset : p->source.len);
}

static bool refuse(const parser *p, scn_status status, size_t offset, const char *words) {
    return scn_fail_at(p->error, status, p->options->file, p->source, offset, "%s", words);
}

static bool advance(parser *p) {
    yaml_event_delete(&p->event);
    if (yaml_parser_parse(&p->yaml, &p->event)) {
        return true;
    }
    if (p->yaml.error == YAML_MEMORY_ERROR) {
        abort();
    }
    scn_syntax_fault fault = {p->yaml.problem, offset_of(p, p->yaml.problem_mark), p->yaml.context,
                              offset_of(p, p->yaml.context_mark)};
    return scn_explain(&fault, p->source, p->options->file, p->error);
}

static bool reach(parser *p, int depth, size_t offset) {
    if (depth > p->deepest) {
        p->deepest = depth;
    }
    if (depth <= (p->options->nesting ? p->options->nesting : SCN_WRAPPED_NESTING)) {
        return true;
    }
    return scn_fail_at(p->error, SCN_LIMIT, p->options->file, p->source, offset,
                       "this is nested deeper than the nesting limit of %d levels; flatten it",
                       SCN_MAX_NESTING);
}

static properties read_properties(const parser *p, const yaml_char_t *anchor, bool tagged) {
    scn_str source = p->source;
    properties found = {.end = offset_of(p, p->event.start_mark)};
    for (int left = (anchor != NULL) + tagged; left; left--) {
        size_t start = scn_skip_trivia(source, found.end);
        if (anchor && source.ptr[start] == '&') {
            found.anchor_offset = start;
            found.end = start + 1 + strlen((const char *)anchor);
            found.anchor = scn_str_slice(source, start + 1, found.end);
            continue;
        }
        bool verbatim = start + 1 < source.len && source.ptr[start + 1] == '<';
        size_t limit = offset_of(p, p->event.end_mark);
        for (found.end = start; found.end < limit; found.end++) {
            if (scn_is_blank(source.ptr[found.end]) ||
                (!verbatim && source.ptr[found.end] == ',')) {
                break;
            }
        }
        found.tag = scn_str_slice(source, start, found.end);
    }
    return found;
}

static void define(parser *p, scn_anchor anchor, size_t index) {
    named entry = {anchor, index};
    scn_table_put(&p->names, anchor.name, scn_arena_copy(p->arena, &entry, sizeof entry));
}

// libyaml ends a `|` or `>` scalar after its blank lines, and we end every value on its last line.
static size_t block_scalar_end(scn_str source, size_t header, size_t end) {
    bool keeps = false;
    for (size_t at = header; at < end && at < header + 3; at++) {
        keeps = keeps || source.ptr[at] == '+';
    }
    size_t last = end;
    while (last > header && scn_is_blank(source.ptr[last - 1])) {
        last--;
    }
    last = keeps ? scn_line_start(source, end) : scn_line_after(source, last);
    if (last <= header || source.ptr[last - 1] != '\n') {
        return end;
    }
    return last - (source.ptr[last - 2] == '\r' ? 2 : 1);
}

static properties read_scalar(parser *p, scn_node *node) {
    const yaml_event_t *event = &p->event;
    properties found = read_properties(p, event->data.scalar.anchor, event->data.scalar.tag);
    yaml_scalar_style_t style = event->data.scalar.style;
    size_t body = found.end < node->end ? scn_skip_trivia(p->source, found.end) : node->end;
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE) {
        node->end = (uint32_t)block_scalar_end(p->source, body, node->end);
    }
    node->text = unmask(p->arena, event->data.scalar.value, event->data.scalar.length);
    node->plain = style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag;
    node->spelling = scn_str_slice(p->source, body, node->end);
    if (found.tag.len) {
        scn_str rest = node->spelling.len ? node->spelling : SCN_STR("\"\"");
        node->spelling = scn_str_format(p->arena, "%.*s %.*s", SCN_FMT(found.tag), SCN_FMT(rest));
    }
    p->weight += node->text.len;
    return found;
}

// Gives `node` and a copy of everything below it the place of an alias.
static void stand_in(scn_arena *arena, scn_node *node, const scn_node *alias, uint32_t *ordinal) {
    node->aliased = true;
    node->entry = node->start = alias->start;
    node->end = alias->end;
    node->ordinal = (*ordinal)++;
    if (!node->count) {
        return;
    }
    scn_node *items = scn_arena_copy(arena, node->items, node->count * sizeof *items);
    for (size_t i = 0; i < node->count; i++) {
        stand_in(arena, &items[i], alias, ordinal);
    }
    node->items = items;
}

static bool read_alias(parser *p, scn_node *node, int depth) {
    scn_node alias = *node;
    scn_str name = scn_str_slice(p->source, alias.start + 1, alias.end);
    const named *found = scn_table_get(&p->names, name);
    if (!found) {
        return scn_fail_at(p->error, SCN_BAD_INPUT, p->options->file, p->source, alias.start,
                           "the alias *%.*s has no anchor before it; write the value out, or put "
                           "it in quotes if it is text",
                           SCN_FMT(name));
    }
    p->weight += found->anchor.weight;
    p->expanded += found->anchor.weight;
    if (p->options->expansion && p->expanded > p->options->expansion) {
        return scn_fail_at(p->error, SCN_LIMIT, p->options->file, p->source, alias.start,
                           "aliases expand past the limit of %d times the file's size; write the "
                           "values out",
                           SCN_MAX_ALIAS_EXPANSION);
    }
    if (!reach(p, depth + found->anchor.height, alias.start)) {
        return false;
    }
    SCN_PUSH(p->anchors.aliases, (scn_alias){name, alias.start, found->anchor.value, found->index});
    uint32_t ordinal = 0;
    *node = *found->anchor.value;
    stand_in(p->arena, node, &alias, &ordinal);
    return true;
}

static bool read_node(parser *p, scn_node *node, int depth);

// Reads a map's key, and leaves the value's first event current.
static bool read_key(parser *p, scn_node *key, int depth) {
    size_t offset = offset_of(p, p->event.start_mark);
    bool nested = p->in_key;
    bool is_text = p->event.type == YAML_SCALAR_EVENT;
    if (nested && !is_text) {
        return refuse(p, SCN_BAD_INPUT, offset,
                      "a map that is used as a key has such a key itself; give one of them a name");
    }
    p->in_key = true;
    bool read = read_node(p, key, depth);
    p->in_key = nested;
    if (read && key->kind != SCN_SCALAR) {
        scn_buf text = {0};
        scn_buf_add_text(&text, SCN_COMPLEX_KEY);
        scn_write_inline(&text, key);
        key->text = scn_buf_move(&text, p->arena);
    }
    return read && advance(p);
}

// Reads the item that follows `previous_end`.
static bool read_item(parser *p, const scn_node *parent, size_t previous_end, int depth) {
    scn_str source = p->source;
    size_t entry =
        parent->flow ? offset_of(p, p->event.start_mark) : scn_skip_trivia(source, previous_end);
    size_t indicator_end = parent->flow ? entry : entry + 1;
    scn_node key = {0};
    if (parent->kind == SCN_MAP) {
        if (!read_key(p, &key, depth)) {
            return false;
        }
        size_t colon = scn_skip_trivia(source, key.end);
        indicator_end = colon < source.len && source.ptr[colon] == ':' ? colon + 1 : key.end;
    }
    scn_node item;
    if (!read_node(p, &item, depth)) {
        return false;
    }
    if (item.start == item.end && item.kind == SCN_SCALAR) {
        item.start = item.end = (uint32_t)indicator_end;
    }
    item.key = key.text;
    item.entry = (uint32_t)entry;
    SCN_PUSH(p->stack, item);
    return true;
}

static bool read_collection(parser *p, scn_node *node, int depth, properties *found) {
    const yaml_event_t *event = &p->event;
    if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = SCN_MAP;
        node->flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        *found =
            read_properties(p, event->data.mapping_start.anchor, event->data.mapping_start.tag);
    } else {
        node->kind = SCN_LIST;
        node->flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        *found =
            read_properties(p, event->data.sequence_start.anchor, event->data.sequence_start.tag);
    }
    node->spelling = found->tag;
    // An alias of this name inside the value would make the value hold itself.
    if (found->anchor.len) {
        scn_table_remove(&p->names, found->anchor);
    }
    size_t first = p->stack.count;
    size_t end = found->end;
    if (!reach(p, depth, node->start) || !advance(p)) {
        return false;
    }
    while (event->type != YAML_MAPPING_END_EVENT && event->type != YAML_SEQUENCE_END_EVENT) {
        if (!read_item(p, node, end, depth) || !advance(p)) {
            return false;
        }
        end = p->stack.items[p->stack.count - 1].end;
    }
    bool closed = node->flow && event->end_mark.index > event->start_mark.index;
    node->end = closed ? offset_of(p, event->end_mark) : (uint32_t)end;
    node->count = (uint32_t)(p->stack.count - first);
    if (node->count) {
        node->items = scn_arena_copy(p->arena, p->stack.items + first, node->count * sizeof *node);
    }
    p->stack.count = first;
    return true;
}

// Reads the node that begins with the current event, inside `depth` collections.
static bool read_node(parser *p, scn_node *node, int depth) {
    uint32_t start = offset_of(p, p->event.start_mark);
    *node = (scn_node){.entry = start, .start = start, .end = offset_of(p, p->event.end_mark)};
    if (p->event.type == YAML_ALIAS_EVENT) {
        return read_alias(p, node, depth);
    }
    size_t weight = p->weight;
    int deepest = p->deepest;
    p->weight += NODE_WEIGHT;
    p->deepest = depth;
    properties found;
    if (p->event.type == YAML_SCALAR_EVENT) {
        found = read_scalar(p, node);
    } else if (!read_collection(p, node, depth + 1, &found)) {
        return false;
    }
    if (found.anchor.len) {
        scn_anchor anchor = {found.anchor, found.anchor_offset,
                             scn_arena_copy(p->arena, node, sizeof *node), p->weight - weight,
                             p->deepest - depth};
        define(p, anchor, p->anchors.defined.count);
        SCN_PUSH(p->anchors.defined, anchor);
    }
    if (deepest > p->deepest) {
        p->deepest = deepest;
    }
    return true;
}

// Skips to the next document's first node, or to the end of the text.
static bool next_document(parser *p) {
    do {
        if (!advance(p)) {
            return false;
        }
    } while (p->event.type == YAML_STREAM_START_EVENT || p->event.type == YAML_DOCUMENT_END_EVENT ||
             p->event.type == YAML_DOCUMENT_START_EVENT);
    return true;
}

static bool read_document(parser *p, scn_node *root) {
    *root = (scn_node){.plain = true};
    if (!next_document(p)) {
        return false;
    }
    if (p->event.type == YAML_STREAM_END_EVENT) {
        return true;
    }
    if (!read_node(p, root, 0)) {
        return false;
    }
    // A closing `---` begins a document, but one that holds nothing.
    do {
        if (!next_document(p)) {
            return false;
        }
    } while (p->event.type == YAML_SCALAR_EVENT &&
             p->event.start_mark.index == p->event.end_mark.index);
    return p->event.type == YAML_STREAM_END_EVENT ||
           refuse(p, SCN_BAD_INPUT, offset_of(p, p->event.start_mark),
                  "a second YAML document begins here, and only the first would be loaded; remove "
                  "the '---' or move it to a file of its own");
}

// Call close_parser whether or not this succeeds.
static bool open_parser(parser *p) {
    p->origin = p->fed = scn_str_starts(p->source, "\xEF\xBB\xBF") ? 3 : 0;
    if (!yaml_parser_initialize(&p->yaml)) {
        abort();
    }
    yaml_parser_set_input(&p->yaml, feed, p);
    yaml_parser_set_encoding(&p->yaml, YAML_UTF8_ENCODING);
    const char *zero = p->source.len ? memchr(p->source.ptr, '\0', p->source.len) : NULL;
    if (zero) {
        return refuse(p, SCN_BAD_INPUT, (size_t)(zero - p->source.ptr),
                      "there are zero bytes here, as after a crash while saving or in a file that "
                      "is not text; restore the file from a good copy");
    }
    return true;
}

static void close_parser(parser *p) {
    yaml_event_delete(&p->event);
    yaml_parser_delete(&p->yaml);
    free(p->stack.items);
    scn_table_free(&p->names);
}

bool scn_check_syntax(scn_str source, const scn_parse_options *options, scn_error *error) {
    parser p = {.source = source, .options = options, .error = error};
    bool sound = open_parser(&p);
    for (int depth = 0; sound && p.event.type != YAML_STREAM_END_EVENT;) {
        sound = advance(&p);
        yaml_event_type_t type = p.event.type;
        depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        sound = sound && reach(&p, depth, offset_of(&p, p.event.start_mark));
    }
    close_parser(&p);
    return sound;
}

const scn_node *scn_parse_libyaml(scn_arena *arena, scn_str source,
                                  const scn_parse_options *options, scn_error *error) {
    parser p = {.source = source, .options = options, .arena = arena, .error = error};
    for (size_t i = 0; options->foreign && i < options->foreign->count; i++) {
        const scn_node *value = &options->foreign->items[i];
        define(&p, (scn_anchor){.name = value->key, .value = value}, SCN_FOREIGN);
    }
    scn_node root;
    bool parsed = open_parser(&p) && read_document(&p, &root);
    close_parser(&p);
    if (parsed && options->anchors) {
        *options->anchors = p.anchors;
    } else {
        scn_anchors_free(&p.anchors);
    }
    return parsed ? scn_arena_copy(arena, &root, sizeof root) : NULL;
}
