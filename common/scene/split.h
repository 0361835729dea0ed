// Cuts a file into its entities and the text around them. Comments go with the entity below them,
// unless they are indented under the one above; blank lines go with the one above.
#ifndef SCN_SCENE_SPLIT_H
#define SCN_SCENE_SPLIT_H

#include "common/scene/internal.h"

typedef struct scn_span {
    size_t start;
    size_t end;
} scn_span;

typedef struct scn_split {
    // Those of a block list touch. Those of a list in brackets have a comma between them.
    SCN_VECTOR(scn_span) entities;
    scn_span list; // from the first entity to the last
    size_t column;
    size_t key_column;
    bool flow;
    bool trailing_comma;
    size_t dash; // while a block list is being cut: of the next entity, or SIZE_MAX after the last
} scn_split;

// Cutting by lines is a guess from indentation alone, which holds if every piece then parses alone.
// `key` is the list's, or empty for any that engines use. False when there is no such block list.
bool scn_split_begin(scn_str text, scn_str key, scn_split *split);
// Cuts off the next entity, and returns its text.
scn_str scn_split_next(scn_str text, scn_split *split);
// The same without a look at its lines, if it is plainly `known`: a text that scn_parse_plain has
// read as one entity.
bool scn_split_skip(scn_str text, scn_split *split, scn_str known);
// From a parse of the whole text. The list has items.
void scn_split_nodes(scn_str text, const scn_node *list, scn_split *split);
// Appends the text with an empty list, and sets all of the envelope that describes the list.
void scn_split_settings(scn_buf *out, scn_str text, const scn_split *split, scn_envelope *envelope);
// Finds the cut in settings whose root is `root`. False when the list is not spelled as it needs.
bool scn_split_locate(scn_envelope *envelope, scn_str text, const scn_node *root,
                      scn_path list_path);
// Whether `list`, which may be NULL, holds no entity.
bool scn_list_is_empty(const scn_node *list);

// Where the entity whose dash is at `dash` begins, if it is the list's first.
size_t scn_first_entity_start(scn_str text, size_t dash, size_t column);
// From the line that starts at `line`, past the blank lines and comments that go with the entity
// above it.
size_t scn_entity_end(scn_str text, size_t line, size_t column);

#endif
