// Fields, the units of merging: how a path finds one, and when two values are the same.
#ifndef SCN_SCHEMA_FIELD_H
#define SCN_SCHEMA_FIELD_H

#include "common/schema/schema.h"

// A value with what the schema says of it. `node` is NULL where there is nothing.
typedef struct scn_field {
    const scn_schema *schema;
    const scn_node *node;
    const scn_type *type;      // NULL when the schema does not know it
    const scn_node *container; // the map or list that holds it, or would
    scn_str key;               // the last key of its path
    size_t depth;              // the length of its path
    bool on_the_way;           // it lies on the schema's way from the entity to its components
    bool ambiguous;            // it has no node, because several items on its path share a name
} scn_field;

// The entity with this id, or the settings, given its parsed map.
scn_field scn_field_root(const scn_schema *schema, scn_str id, const scn_node *root);
scn_field scn_field_child(scn_field parent, scn_str key);
scn_field scn_field_find(scn_field root, scn_path path);

// Splits "Key#2" into its key and number. The number is 0 for any other key.
uint64_t scn_split_repeat(scn_str key, scn_str *base);

typedef SCN_VECTOR(scn_field) scn_fields;

// Appends the parts of a map or keyed list, each under the key that a path has for it. False, with
// nothing appended, when the value is one field: a scalar, a vector, a colour or any other list.
bool scn_field_parts(scn_field field, scn_arena *arena, scn_fields *parts);

// One part as two versions of a value have it. The node of either may be NULL.
typedef struct scn_field_pair {
    scn_field before;
    scn_field after;
} scn_field_pair;

typedef SCN_VECTOR(scn_field_pair) scn_field_pairs;

// Appends the parts of `field` beside those of `after`, a later value of it. False, with nothing
// appended, when they can only be compared whole.
bool scn_field_pair_up(scn_field field, const scn_node *after, scn_arena *arena,
                       scn_field_pairs *pairs);

// The splice that gives `field` a value, or removes it when `value` is NULL. False when its
// container is missing or cannot hold it.
bool scn_field_splice(scn_field field, const scn_node *value, scn_arena *arena, scn_splice *splice);

// Whether the order of this list's items is data, as it is unless the schema calls it noise.
static inline bool scn_field_order_matters(scn_field list) {
    return !list.type || !list.type->unordered;
}

// The same place with another value.
static inline scn_field scn_field_holding(scn_field field, const scn_node *node) {
    field.node = node;
    return field;
}

typedef enum scn_likeness {
    SCN_SAME,    // at most spelled differently
    SCN_DRIFTED, // floats that differ by rounding alone
    SCN_DIFFERENT,
} scn_likeness;

// Whether two values have one YAML tag, such as `!Box`. An entity's own is no field, and can
// differ.
bool scn_field_tags_agree(scn_field field, const scn_node *a, const scn_node *b);
// Compares two values that stand, or stood, where `field` does. Either may be NULL, for nothing.
scn_likeness scn_field_compare(scn_field field, const scn_node *a, const scn_node *b);

#endif
