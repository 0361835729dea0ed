// A parsed piece of YAML that remembers where each part lies in its source, so that a change can
// splice the text. Nodes live in an arena, point into their source, and are never modified.
#ifndef SCN_YAML_NODE_H
#define SCN_YAML_NODE_H

#include "common/base/error.h"
#include "common/base/text.h"

// A map or list that is used as a key goes by this, followed by its text on one line.
#define SCN_COMPLEX_KEY "? "

typedef enum scn_node_kind {
    SCN_SCALAR,
    SCN_MAP,
    SCN_LIST,
} scn_node_kind;

typedef struct scn_node {
    uint8_t kind;   // scn_node_kind
    bool flow;      // a map or list in brackets
    bool plain;     // a scalar with no quotes or tag, so that it may be a number or null
    bool aliased;   // it is, or lies inside, what an alias stands for
    uint32_t count; // of `items`
    // A map's entries, repeated keys included, or a list's items. Aliases are expanded.
    const struct scn_node *items;
    scn_str key;  // decoded, when the node is an entry of a map
    scn_str text; // a scalar's decoded value
    // A scalar as written, with its quotes and tag, or a collection's tag. Empty if a program made
    // the node.
    scn_str spelling;
    uint32_t entry; // offset in the source of its key, or of its dash
    uint32_t start; // offsets in the source of its value
    uint32_t end;
    uint32_t ordinal; // tells apart the nodes of one alias, which all have the alias's offsets
} scn_node;

// Parses one document; an empty one gives a null scalar. `source` must outlive the nodes. An error
// begins "file:line: " and names the cause in plain words.
const scn_node *scn_yaml_parse(scn_arena *arena, scn_str source, const char *file,
                               scn_error *error);

// The same for a file in any encoding. `*source` is its decoded text, copied into the arena.
const scn_node *scn_yaml_parse_copy(scn_arena *arena, scn_str bytes, const char *file,
                                    scn_str *source, scn_error *error);

// The first entry with this key, as yaml-cpp reads it. NULL when `map` is NULL or no map.
const scn_node *scn_node_get(const scn_node *map, scn_str key);
const scn_node *scn_node_child(const scn_node *map, const char *key);
// A scalar's text; empty for NULL and for anything else.
scn_str scn_node_text(const scn_node *node);
// A plain `~`, `null` or nothing at all.
bool scn_node_is_null(const scn_node *node);
// The same keys in the same order, and the same text however it is quoted. Their own keys aside.
bool scn_node_equal(const scn_node *a, const scn_node *b);
// The line, from 1, that holds `offset`.
size_t scn_line_at(scn_str source, size_t offset);

// Nodes that a program makes. They borrow their text; set `key` to use one as a map's entry.
scn_node scn_node_plain(scn_str text);  // a number, boolean or id; quoted only if YAML demands it
scn_node scn_node_string(scn_str text); // any bytes; also quoted when it would read as null
scn_node scn_node_collection(scn_node_kind kind, const scn_node *items, size_t count);
// A deep copy that no longer needs the source.
scn_node *scn_node_copy(scn_arena *arena, const scn_node *node);

#endif
