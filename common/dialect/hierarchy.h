// Where one entity keeps its parent and its children, as the scene's schema says. Nothing here
// guesses: clues.h decides what a schema says of a scene that declares no hierarchy.
#ifndef SCN_DIALECT_HIERARCHY_H
#define SCN_DIALECT_HIERARCHY_H

#include "common/dialect/id_style.h"
#include "common/schema/field.h"

// In the path of a parent, this stands for any component in a list. Such components go by ids of
// their own, which differ from one entity to the next.
#define SCN_ANY_KEY "*"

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

// Where a parent is to be written: the hierarchy, or else the one that is still unproven.
static inline const scn_hierarchy *scn_schema_likely_hierarchy(const scn_schema *schema) {
    return scn_hierarchy_exists(&schema->hierarchy) ? &schema->hierarchy : &schema->unproven;
}

// A value of the wrong shape, such as whole entities in place of a list of ids, is no relation.
scn_relation scn_relation_of(const scn_schema *schema, scn_path path, const scn_node *value);
// The settings of an engine that chains its roots as siblings may name the first of them.
scn_relation scn_settings_relation_of(const scn_schema *schema, scn_path path);

// For each relation, its value in the entity (NULL when it has none) and its path.
typedef struct scn_relations {
    const scn_node *nodes[SCN_RELATION_KINDS];
    scn_path paths[SCN_RELATION_KINDS];
} scn_relations;

scn_relations scn_relations_of(const scn_schema *schema, const scn_node *root, scn_arena *arena);
// Whether a scalar is one of those that engines write for "no entity": 0, -1, "" and the like.
bool scn_spells_nobody(const scn_node *value);
// Whether the value is a list of children in one of its forms, or null.
bool scn_lists_ids(const scn_node *value);
// Appends the ids in a list of children, in any of its forms. `list` may be NULL.
void scn_children_listed(const scn_node *list, scn_strs *ids);
// The form and the handle's key of a list of children, which it borrows. `list` may be NULL. An
// empty list shows neither, and has the form SCN_CHILDREN_NONE.
scn_hierarchy scn_children_spelling(const scn_node *list);
// A list of children in the form that `spelling` has. It borrows the ids.
scn_node scn_children_node(const scn_hierarchy *spelling, const scn_strs *ids, scn_arena *arena);
// An id, or what spells none, as a value.
scn_node scn_id_node(scn_str id);

#endif
