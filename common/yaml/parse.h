// The two parsers behind scn_yaml_parse, for the scene reader and for tests. libyaml decides what
// YAML means. The plain parser is a fast path for what engines write, and gives the same nodes.
#ifndef SCN_YAML_PARSE_H
#define SCN_YAML_PARSE_H

#include "common/base/limits.h"
#include "common/yaml/node.h"

// A diff or a conflict wraps a few levels of its own around an entity that is at the limit.
#define SCN_WRAPPED_NESTING (SCN_MAX_NESTING + 6)
#define SCN_FOREIGN SIZE_MAX

typedef struct scn_anchor {
    scn_str name;
    size_t offset; // of the `&`
    const scn_node *value;
    size_t weight; // about the bytes that writing the value takes
    int height;    // the levels of nesting in the value
} scn_anchor;

typedef struct scn_alias {
    scn_str name;
    size_t offset; // of the `*`
    const scn_node *value;
    size_t anchor; // an index into the anchors, or SCN_FOREIGN
} scn_alias;

// A text's aliases in their order, and its anchors in the order in which their values end.
typedef struct scn_anchors {
    SCN_VECTOR(scn_anchor) defined;
    SCN_VECTOR(scn_alias) aliases;
} scn_anchors;

void scn_anchors_free(scn_anchors *anchors);

// Zero parses a text that was accepted before.
typedef struct scn_parse_options {
    const char *file;
    int nesting;             // 0 means SCN_WRAPPED_NESTING
    size_t expansion;        // the weight that aliases may add; 0 means any
    const scn_node *foreign; // a map from names to values, for anchors that are defined elsewhere
    scn_anchors *anchors;    // filled when it is set, and then the caller's to free
} scn_parse_options;

// What the aliases of a text of this size may add.
size_t scn_expansion_limit(size_t size);

// NULL on anything but block maps and lists, scalars and bracketed collections that keep to one
// line, and comments. It never reports an error: that is left to libyaml.
const scn_node *scn_parse_plain(scn_arena *arena, scn_str source, int nesting);
const scn_node *scn_parse_libyaml(scn_arena *arena, scn_str source,
                                  const scn_parse_options *options, scn_error *error);
// Finds errors of syntax and nesting without building nodes.
bool scn_check_syntax(scn_str source, const scn_parse_options *options, scn_error *error);
// The first of the two that succeeds.
const scn_node *scn_parse(scn_arena *arena, scn_str source, const scn_parse_options *options,
                          scn_error *error);

// Fails with "file:line: " and the message.
bool scn_fail_at(scn_error *error, scn_status status, const char *file, scn_str source,
                 size_t offset, const char *format, ...) SCN_PRINTF(6, 7);

#endif
