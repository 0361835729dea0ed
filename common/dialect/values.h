// What a list is, as far as merging inside it goes: a vector, or records with an identity. The
// schema says, or else the value itself does, so that every replica sees the same.
#ifndef SCN_DIALECT_VALUES_H
#define SCN_DIALECT_VALUES_H

#include "common/schema/field.h"

// Whether the list is one quantity, as a position, a colour or a matrix is.
bool scn_is_vector(scn_field field);
// What tells this item from the others in its list, in `arena`; empty when nothing does. For
// `{Target: Wheel, Path: Size, Value: 2}` it is made of the Target and the Path.
scn_str scn_record_identity(scn_field list, const scn_node *item, scn_arena *arena);
// Whether a script field has been given another `Type`, apart from which its value means nothing.
bool scn_is_retyped(const scn_node *before, const scn_node *after);
// Keys such as `Position`, and keys such as `Tiles`.
bool scn_sounds_like_vector(scn_str key);
bool scn_sounds_like_cells(scn_str key);

#endif
