// Fields of one entity that mean nothing apart. The schema says which, or else the entity itself
// does, so that every replica sees the same.
#ifndef SCN_DIALECT_COUPLING_H
#define SCN_DIALECT_COUPLING_H

#include "common/schema/field.h"

typedef enum scn_coupling_kind {
    SCN_COUPLING_NONE,
    SCN_COUPLING_CLASS,    // a script's fields, and its class
    SCN_COUPLING_SIZE,     // a list, and its length
    SCN_COUPLING_ROWS,     // a list of rows, and its height and width
    SCN_COUPLING_GRID,     // cells in a flat list, a text or layers, and the sizes that count them
    SCN_COUPLING_DECLARED, // a group of the schema's `Together`
} scn_coupling_kind;

// Except in a declared group, the first member is the list, and the others give it its meaning.
typedef struct scn_coupling {
    scn_coupling_kind kind;
    const scn_path *members;
    size_t count;
} scn_coupling;

typedef SCN_VECTOR(scn_coupling) scn_couplings;

static inline bool scn_coupling_has_sizes(scn_coupling_kind kind) {
    return kind == SCN_COUPLING_SIZE || kind == SCN_COUPLING_ROWS || kind == SCN_COUPLING_GRID;
}

// Appends the groups that a change at `path` has to do with. Their paths lie in `arena`, and
// borrow their keys from `path` and from the entity.
void scn_couplings_at(scn_field root, scn_path path, scn_arena *arena, scn_couplings *groups);
// The group whose list is the entry `key` of `map`, which stands at `path`; zero if there is none.
scn_coupling scn_coupling_of_entry(scn_field map, scn_path path, scn_str key, scn_arena *arena);
// Which member the path lies in or above; the group's count if none.
size_t scn_coupling_member(const scn_coupling *group, scn_path path);

// Whether the field is, or lies in, the transform that is relative to the entity's parent.
bool scn_is_local_transform(scn_path path);

#endif
