// A change that could not be applied, kept whole until someone resolves it. Every part is text, so
// that it can be stored and sent as it is.
#ifndef SCN_MERGE_CONFLICT_H
#define SCN_MERGE_CONFLICT_H

#include "common/merge/diff.h"

typedef enum scn_conflict_kind {
    SCN_CONFLICT_CHANGED,     // the field was changed to something else
    SCN_CONFLICT_GONE,        // an edit of a deleted entity or a removed component
    SCN_CONFLICT_TARGET_GONE, // a parent or reference set to a deleted entity
    SCN_CONFLICT_EDITED,      // a delete or remove of something edited since
    SCN_CONFLICT_IN_USE,      // a delete of something that has a child or is referred to
    SCN_CONFLICT_PARENT_GONE, // created at the root, since its parent is gone
    SCN_CONFLICT_CYCLE,
    SCN_CONFLICT_ID_TAKEN,
    SCN_CONFLICT_LOCKED,
    SCN_CONFLICT_COUPLED,     // a field that it belongs with was changed
    SCN_CONFLICT_NOT_UNIQUE,  // another entity has come to have a value that only one may
    SCN_CONFLICT_UNACCOUNTED, // apply's check on itself found the change nowhere
    SCN_CONFLICT_KINDS,
} scn_conflict_kind;

typedef struct scn_conflict {
    scn_conflict_kind kind;
    scn_str entity;
    scn_str name;
    scn_str path; // dotted; empty for a whole entity
    // YAML on one line; empty where there is no value. Edits inside something that is gone are one
    // conflict, at its path, whose base and incoming are maps from each edit's path to its value.
    // Of a long list or text, each has only the parts that differ (value/excerpt.h).
    scn_str base;
    scn_str current;
    scn_str incoming;
    scn_str diff; // apply it with `take` to let the incoming change win
} scn_conflict;

// Its name in the protocol, such as "id_taken", and a phrase for a person.
const char *scn_conflict_kind_name(scn_conflict_kind kind);
const char *scn_conflict_kind_reason(scn_conflict_kind kind);

// A value as a conflict holds it. `node` may be NULL.
scn_str scn_conflict_value(scn_arena *arena, const scn_node *node);
// Sets `diff`, which has at least one change, and the values that follow from it.
void scn_conflict_set_diff(scn_conflict *conflict, const scn_diff *take, scn_arena *arena);

// One author's conflicts on one entity and path are one conflict. This makes `newer` that one: it
// keeps the base of `older`, and those of its changes that `newer` does not replace.
void scn_conflict_supersede(scn_conflict *newer, const scn_conflict *older, scn_arena *arena);

#endif
