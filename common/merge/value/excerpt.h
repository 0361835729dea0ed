// What a conflict shows of a long list or text: the parts in which its versions differ.
#ifndef SCN_MERGE_VALUE_EXCERPT_H
#define SCN_MERGE_VALUE_EXCERPT_H

#include "common/merge/value/combine.h"

// Puts in place of each version a map from places to items, such as {at 63: [888]} or
// {line 3: [Go north]}, in `arena`. Short values, and those with no items, stay as they are.
scn_sides scn_excerpt(scn_sides versions, scn_arena *arena);
// The same for the From and To of a patch's parts. Ours is what `current` has in those places.
scn_sides scn_excerpt_of_patch(const scn_node *patch, const scn_node *current, scn_arena *arena);
// The same places of another value, as far as it has them. NULL when that has no items.
const scn_node *scn_excerpt_again(const scn_node *excerpt, const scn_node *value, scn_arena *arena);
// Whether a conflict's value is an excerpt.
bool scn_is_excerpt(scn_str value);

#endif
