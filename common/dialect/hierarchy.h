// Where one entity keeps its parent and its children. The schema says, or else the common spellings
// are recognised from a field's path and value alone, so that every replica sees the same.
#ifndef SCN_DIALECT_HIERARCHY_H
#define SCN_DIALECT_HIERARCHY_H

#include "common/dialect/id_style.h"
#include "common/schema/field.h"

// What a field says about the hierarchy. Every relation after SCN_RELATION_PARENT follows from the
// parents, and never conflicts by itself.
typedef enum scn_relation {
    SCN_RELATION_NONE,
    SCN_RELATION_PARENT,
    SCN_RELATION_CHILDREN,
    SCN_RELATION_COUNT,
    SCN_RELATION_FIRST_CHILD,
    SCN_RELATION_NEXT,
    SCN_RELATION_PREVIOUS,
    SCN_RELATION_KINDS,
} scn_relation;

scn_relation scn_relation_of(const scn_schema *schema, scn_path path, const scn_node *value);

// The settings of an engine that chains its roots as siblings may name the first of them.
scn_relation scn_settings_relation_of(scn_path path);

// For each relation, its value in the entity (NULL when it has none) and its path.
typedef struct scn_relations {
    const scn_node *nodes[SCN_RELATION_KINDS];
    scn_path paths[SCN_RELATION_KINDS];
} scn_relations;

scn_relations scn_relations_of(const scn_schema *schema, const scn_node *root, scn_arena *arena);
// Appends the ids in a list of children, in any of its forms. `list` may be NULL.
void scn_children_listed(const scn_node *list, scn_strs *ids);
// A list of children in the form that `spelling` has. It borrows the ids.
scn_node scn_children_node(const scn_hierarchy *spelling, const scn_strs *ids, scn_arena *arena);
// An id, or what spells none, as a value.
scn_node scn_id_node(scn_str id);

#endif
