// The way to a field: the keys of maps, and the identities of items in keyed lists. The second
// entry with one key is "Key#2". A path borrows its keys.
#ifndef SCN_YAML_PATH_H
#define SCN_YAML_PATH_H

#include "common/yaml/node.h"

// Zero is the empty path: the entity itself.
typedef struct scn_path {
    const scn_str *keys;
    size_t count;
} scn_path;

typedef struct scn_paths {
    const scn_path *items;
    size_t count;
} scn_paths;

// From dotted text, or from a YAML list where a key has a dot: "A.B" or "[A, b.c]".
bool scn_path_parse(scn_arena *arena, scn_str text, scn_path *path, scn_error *error);
bool scn_path_from_node(scn_arena *arena, const scn_node *node, scn_path *path, scn_error *error);
// The text that scn_path_parse reads.
void scn_path_write(scn_buf *out, scn_path path);
scn_str scn_path_text(scn_arena *arena, scn_path path);
// As a scalar or a list, for writing into a document.
scn_node scn_path_node(scn_arena *arena, scn_path path);

scn_path scn_path_copy(scn_arena *arena, scn_path path);
scn_path scn_path_join(scn_arena *arena, scn_path path, scn_str key);
bool scn_path_equal(scn_path a, scn_path b);
// Whether `path` is `prefix` or lies below it.
bool scn_path_within(scn_path path, scn_path prefix);
// Follows keys of maps only; scn_field_find also enters keyed lists.
const scn_node *scn_path_follow(const scn_node *root, scn_path path);

#endif
