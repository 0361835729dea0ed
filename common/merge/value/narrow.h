// Makes the patch that leads from one value to another. It needs no schema.
#ifndef SCN_MERGE_VALUE_NARROW_H
#define SCN_MERGE_VALUE_NARROW_H

#include "common/merge/value/patch.h"

// Two values that weigh no more than this together travel whole, which merges best.
#define SCN_SHORT_CHANGE 600

// NULL unless both are lists, or both texts, with one tag. Either may be NULL.
const scn_node *scn_patch_between(const scn_node *from, const scn_node *to, scn_arena *arena);
// The same, but NULL also when the values are short, or the patch would save little.
const scn_node *scn_narrow(const scn_node *from, const scn_node *to, scn_arena *arena);

#endif
