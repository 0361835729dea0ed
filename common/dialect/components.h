// Recognises an entity's components: where they lie, what each is, which have ids of their own,
// and what a transform that does nothing looks like.
#ifndef SCN_DIALECT_COMPONENTS_H
#define SCN_DIALECT_COMPONENTS_H

#include "common/yaml/node.h"

typedef SCN_VECTOR(const scn_node *) scn_node_list;

// Whether this entry of an entity, `depth` such entries down, holds its components.
bool scn_holds_components(const scn_node *entry, size_t depth);
// What a component is called, be it a map's entry, `- Transform: {...}` or `- Type: Transform`.
scn_str scn_component_name(const scn_node *component);
bool scn_is_transform(const scn_node *component);
// Whether the key is one such as `Position` or `localScale`.
bool scn_is_placement_key(scn_str key);
// Appends the scalars that may be the ids of the entity's components. One that another entity has
// there too is none, but an asset's or a type's.
void scn_find_component_ids(const scn_node *root, scn_node_list *ids);

// Positive when the quaternions in a value begin with w, the largest part of a small rotation.
double scn_lean_to_w_first(const scn_node *node);
// Takes every offset, rotation and scale out of the caller's own copy of a component or a field.
void scn_reset_placement(scn_node *node, bool w_first);

#endif
