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
// Whether either side has moved an item that can be told from all others.
bool scn_division_shifts(const scn_division *d);

// by_key.c: for records that have an identity, as prefab overrides do.
scn_divider scn_divide_by_key;
// One item's map, entry by entry. NULL when it can only be taken whole.
const scn_node *scn_combine_record(scn_combining *c, scn_field field, scn_versions versions);

// combine.c: merges any part, of which any version may be NULL. What cannot be divided is a clash.
const scn_node *scn_combine_any(scn_combining *c, scn_field field, scn_versions versions);
scn_field scn_item_field(scn_field list);

#endif
