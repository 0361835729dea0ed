// A value seen as a row of items: a list, the lines of a text, or a map whose keys count from 0.
// A sequence borrows from its value and from an arena.
#ifndef SCN_MERGE_VALUE_SEQUENCE_H
#define SCN_MERGE_VALUE_SEQUENCE_H

#include "common/base/table.h"
#include "common/merge/value/align.h"
#include "common/yaml/node.h"

typedef struct scn_sequence {
    const scn_node *items;
    size_t count;
} scn_sequence;

typedef SCN_VECTOR(scn_node) scn_nodes;

// False for NULL, null, any other map, and a scalar with a tag, such as `!!binary`.
bool scn_sequence_of(const scn_node *value, scn_arena *arena, scn_sequence *sequence);
// The value of these items, in the form of `like`. A list borrows them.
const scn_node *scn_sequence_value(const scn_node *like, scn_sequence items, scn_arena *arena);

static inline scn_sequence scn_sequence_slice(scn_sequence whole, size_t start, size_t end) {
    return start < end ? (scn_sequence){whole.items + start, end - start} : (scn_sequence){0};
}

// A list's items. `list` may be NULL.
static inline scn_sequence scn_items_of(const scn_node *list) {
    return list ? (scn_sequence){list->items, list->count} : (scn_sequence){0};
}

void scn_nodes_append(scn_nodes *nodes, scn_sequence more);
// Frees the vector, and returns a copy of its nodes in `arena`.
scn_sequence scn_nodes_move(scn_nodes *nodes, scn_arena *arena);

// The same text and tags throughout. Unlike scn_field_compare, it needs no schema.
bool scn_identical(const scn_node *a, const scn_node *b);
// Roughly the bytes that writing it takes, counted no further than just past `enough`.
size_t scn_weight(const scn_node *value, size_t enough);

// Gives symbols to the items of sequences that are to be compared. Items that differ only in the
// spelling of floats mostly share one, and so may others: a match must still be compared.
typedef struct scn_alphabet {
    scn_table symbols; // its count is above every symbol; free it with scn_table_free
    scn_arena *arena;
} scn_alphabet;

scn_symbols scn_symbols_of(scn_alphabet *alphabet, scn_sequence sequence);
// Whether an item that each has once stands at different places in the two.
bool scn_symbols_shift(scn_symbols a, scn_symbols b, const scn_alphabet *alphabet);

// The items from `start` to `end` of one sequence became those from `new_start` to `new_end`.
typedef struct scn_hunk {
    size_t start;
    size_t end;
    size_t new_start;
    size_t new_end;
    // Another side's hunk may touch this edge, since it is plain which of the two comes first.
    bool soft_start;
    bool soft_end;
} scn_hunk;

typedef SCN_VECTOR(scn_hunk) scn_hunks;

// Appends a hunk for each gap between the matches that scn_align gave.
void scn_hunks_between(const uint32_t *matches, size_t count, size_t new_count, scn_hunks *hunks);

#endif
