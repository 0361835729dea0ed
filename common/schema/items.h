// How the items of a list are told apart: by a field such as `Name`, or by the one key that wraps
// each, as in `- Transform: {...}`. Here `by` is that field, and is empty for the wrapping key.
#ifndef SCN_SCHEMA_ITEMS_H
#define SCN_SCHEMA_ITEMS_H

#include "common/schema/field.h"

// Whether the field is the one under which an entity's components lie.
bool scn_is_components(scn_field field);
// What a component in a list says it is, as with `ComponentName: Light`. Empty if it does not.
scn_str scn_component_kind(const scn_schema *schema, const scn_node *component);
// Whether `item` holds the key of `field` as its identity, as a script field holds its name.
bool scn_field_is_identity_of(scn_field field, const scn_node *item);

// Whether two versions of a list can be paired item by item, and by what.
bool scn_items_keyed(scn_field a, scn_field b, scn_str *by);
// An entity may have two components of one kind. The second is "Kind#2", as in a map.
bool scn_items_may_repeat(scn_field list, scn_str by);
// NULL when the item has none under `by`.
const scn_str *scn_item_identity(const scn_node *item, scn_str by);
// What a path's `key` names in the list, or NULL. Sets `ambiguous` if several items have that name.
const scn_node *scn_item_find(scn_field list, scn_str key, bool *ambiguous);
// The item to append to the list of `field` to give it this value. NULL when none would fit there.
const scn_node *scn_item_for(scn_field field, const scn_node *value, scn_arena *arena);

// Whether `part`, which may be NULL, is what a path finds for this item.
bool scn_item_is(const scn_node *item, const scn_node *part);
// Whether the list holds components of which two may be of one kind.
bool scn_list_may_repeat(scn_field list);
// Whether the list, or the schema, shows that `item` from scn_item_for is of its form, and so that
// the key around it is no invention.
bool scn_may_wrap(scn_field list, const scn_node *item);
// Whether this version of the list has items that could not be told to be of its form once it is
// empty. A change that adds or removes one vouches for it with an Among.
bool scn_items_need_vouching(scn_field list, const scn_node *version);

#endif
