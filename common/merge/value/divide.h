// The ways in which combine.c can divide a sequence into parts that merge one by one.
#ifndef SCN_MERGE_VALUE_DIVIDE_H
#define SCN_MERGE_VALUE_DIVIDE_H

#include "common/merge/value/combine.h"

typedef struct scn_division {
    scn_field field;
    bool is_text;
    scn_sequence items[SCN_SIDES];
} scn_division;

// Appends the merged items. False when this way does not suit the sequence.
typedef bool scn_divider(scn_combining *c, const scn_division *d, scn_nodes *merged);

// by_place.c. By position is for versions of one length.
scn_divider scn_divide_by_position;
scn_divider scn_divide_by_alignment;
// Whether either side has moved an item that can be told from all others. In a list that may be a
// map of cells, most items must be like that: one tile that was moved shifts nothing.
bool scn_division_shifts(const scn_division *d, bool may_be_cells);
// To these two ways a move is a removal and an insertion, of which only one may have landed. This
// says whether an item that the base has once is doubled, or gone though both sides kept it, or
// there though a side removed it without a clash.
bool scn_splits_a_move(const scn_combining *c, const scn_division *d, scn_sequence merged);

// by_key.c: for records that have an identity, as prefab overrides do.
scn_divider scn_divide_by_key;
// One item's map, entry by entry. NULL when it can only be taken whole.
const scn_node *scn_combine_record(scn_combining *c, scn_field field, scn_sides versions);

// combine.c: merges any part, of which any version may be NULL. What cannot be divided is a clash.
const scn_node *scn_combine_any(scn_combining *c, scn_field field, scn_sides versions);
scn_field scn_item_field(scn_field list);

#endif
