// One run of scn_apply, shared by the files that judge its phases. A diff is judged whole: creates
// come first, then edits, reorderings and deletes, so that the order of its changes does not
// matter. Who is in a list of children follows, last of all, from what happened to the parents.
#ifndef SCN_MERGE_ENGINE_MERGE_H
#define SCN_MERGE_ENGINE_MERGE_H

#include "common/dialect/coupling.h"
#include "common/merge/context.h"
#include "common/merge/engine/writer.h"
#include "common/merge/value/combine.h"
#include "common/scene/children.h"
#include "common/scene/links.h"

typedef struct scn_entry {
    scn_change change;
    struct scn_entry *next; // of the same entity, once scn_merge_entries_of has been asked
    bool held_with_id;      // it creates an id that is taken, or depends on one that does
    scn_str reported_as;    // then, the id under which that conflict is reported
    // What was found out before this pass.
    bool closes_cycle;
    bool stale;                 // a field of its Given has changed
    bool waits;                 // with a change that it belongs with
    scn_path waits_at;          // the place of their one conflict
    const scn_change *replaces; // the Remove of the same item under its former id
    // What this pass has found.
    bool found_removed;        // it removes an item that was not there
    bool witnessed;            // the scene showed it after its turn,
    const scn_entity *witness; // when this was its entity
} scn_entry;

typedef enum scn_hold_role {
    SCN_HOLD_OWN,       // the change could not be applied
    SCN_HOLD_COMPANION, // it could, but belongs with one that could not
    SCN_HOLD_RESTORING, // nobody made it: it puts back what the others' author saw
} scn_hold_role;

// A change that is held back. Those with one entity and `place` make one conflict.
typedef struct scn_hold {
    scn_conflict_kind kind;
    scn_change change;
    scn_str entity;
    scn_path place;
    scn_hold_role role;
    scn_entry *entry;         // that it came from, if that is an edit
    scn_str shown[SCN_SIDES]; // the values, as a conflict has them
    scn_str needs;            // a deleted entity that taking it must bring back
} scn_hold;

// An entity that this run has written to.
typedef struct scn_written {
    const scn_entity *before;  // NULL if it was created; kept alive by the outcome
    const scn_entity *revived; // as the last change that brought something back left it
    const scn_change *first;
    size_t work;
    bool relations_may_differ;
    scn_entry *reparented_by;
} scn_written;

// A parent whose children must be looked at again.
typedef struct scn_child_list {
    scn_table involved; // the children whose place in the list is in question
    // What the author did to the list, in order, and to its count.
    SCN_VECTOR(const scn_change *) changes;
    const scn_change *count;
    bool all_involved;
    bool relinked;  // the author changed links between the children,
    bool contested; // and someone else had changed one of those
} scn_child_list;

typedef struct scn_merge {
    scn_scene *scene;
    const scn_schema *schema;
    const scn_diff *diff;
    const scn_apply_options *options;
    scn_error *error;
    bool failed; // once set, nothing more is written
    scn_writer writer;
    scn_arena arena;   // lasts the whole run
    scn_arena scratch; // lasts one change
    SCN_VECTOR(scn_entry) entries;
    scn_diff rewritten; // changes made up in place of the author's
    scn_table broken;
    scn_table creating;  // ids that will exist
    scn_table by_entity; // the first entry of each
    scn_census census;
    // What the conflicts bring back.
    scn_table recalled; // from id to the map that the entity had
    size_t revival_bytes;
    // What one pass has done.
    SCN_VECTOR(scn_hold) holds;
    scn_table touched;
    scn_table child_lists;
} scn_merge;

// merge.c: what every phase needs.

// Writes on behalf of `cause`, and returns the entity's record; NULL once the run has failed.
scn_written *scn_merge_write(scn_merge *m, const scn_change *cause, scn_str id, scn_path path,
                             const scn_node *value);
// The same for a change of any kind.
scn_written *scn_merge_carry_out(scn_merge *m, const scn_change *cause, const scn_change *change);
// The same, making the maps on the way to `path` where they are missing.
scn_written *scn_merge_write_nested(scn_merge *m, const scn_change *cause, scn_str id,
                                    scn_path path, const scn_node *value);
// The part of `path` up to its first key that is missing; empty when the entity is.
scn_path scn_merge_missing_part(scn_merge *m, scn_str id, scn_path path);
// Fails the run with the message in m->error, adding the line of the diff where `cause` stands.
void scn_merge_fail(scn_merge *m, const scn_change *cause);
bool scn_merge_is_locked(const scn_merge *m, scn_str id);
bool scn_merge_was_broken(scn_merge *m, scn_str source, scn_str target);
void scn_merge_note_broken(scn_merge *m, scn_broken_link link);
// Whether `link`, which `change` brings, would point at nothing.
bool scn_merge_would_dangle(scn_merge *m, const scn_change *change, const scn_link *link);
// The links in the To of a change.
void scn_merge_links_brought(scn_merge *m, const scn_change *change, scn_link_list *links);
// Whether the entity is still `seen`, but for drift and for what follows from its children.
bool scn_merge_is_unedited(scn_merge *m, scn_str id, const scn_node *seen);
// The id of the entity's parent, in m->arena; empty for a root and for what is not there.
scn_str scn_merge_parent_of(scn_merge *m, const scn_entity *entity);

// The entity as it was before this pass wrote to it, in the scratch arena.
scn_field scn_merge_root_before(scn_merge *m, scn_str id);
// The first of the diff's changes to this entity, or NULL.
scn_entry *scn_merge_entries_of(scn_merge *m, scn_str id);

// revival.c: appends to `take` what must come back before these holds can win.
void scn_merge_revive(scn_merge *m, const scn_hold *primary, const scn_hold *const *holds,
                      size_t count, scn_diff *take);
// The name in an entity's map, which may be NULL.
scn_str scn_merge_name_in(scn_merge *m, const scn_node *root);

// holds.c. The result is valid until the next hold.
scn_hold *scn_merge_hold(scn_merge *m, scn_conflict_kind kind, const scn_change *change);
// Sets the values that the conflict shows; of long ones, only the parts that differ.
void scn_merge_show(scn_merge *m, scn_hold *hold, scn_sides versions);
void scn_merge_report(scn_merge *m);

// The phases, in order.
void scn_merge_prepare(scn_merge *m);
void scn_merge_check_givens(scn_merge *m);
void scn_merge_creates(scn_merge *m);
void scn_merge_edits(scn_merge *m);
// True when a change turned out to close a cycle, so that the pass must be run again without it.
bool scn_merge_cycles(scn_merge *m, bool last_chance);
// True, likewise, when a change turned out to belong with one that is held.
bool scn_merge_together(scn_merge *m);
void scn_merge_restore_givens(scn_merge *m);
void scn_merge_orders(scn_merge *m);
void scn_merge_deletes(scn_merge *m);
void scn_merge_relist(scn_merge *m);
void scn_merge_audit(scn_merge *m);

// audit.c: looks whether the scene shows a change that has just had its turn.
void scn_merge_witness(scn_merge *m, scn_entry *entry);

// inside.c: lists and texts.

// Makes `whole` the Set that a Patch comes to in this field. It keeps the patch, and is valid until
// the next write. False when the patch cannot be placed.
bool scn_merge_widen(scn_merge *m, scn_field field, const scn_change *patch, scn_change *whole);
// The field's value with as much of the change as merges into it, in the scratch arena; NULL when
// it has no parts to merge. `clashed` says that the rest must be held, by the call below.
const scn_node *scn_merge_inside(scn_merge *m, scn_field field, const scn_change *change,
                                 bool *clashed);
void scn_merge_hold_clashes(scn_merge *m, scn_field field, const scn_change *change,
                            const scn_node *merged);

// unique.c: what may be written of `change`. A value that another entity has come to have is held,
// and if the change is taken, that entity gives it up.
const scn_node *scn_merge_settle_claims(scn_merge *m, const scn_change *change);

// twins.c: true when an item turned out to be one that a colleague has given another id too.
bool scn_merge_twins(scn_merge *m);
void scn_merge_hold_twin(scn_merge *m, const scn_change *add, const scn_change *remove);

// relist.c: takes a change to a field that follows from the parents.
void scn_merge_note_derived(scn_merge *m, const scn_change *change, scn_relation relation);
scn_child_list *scn_merge_child_list(scn_merge *m, scn_str parent);

// adoption.c: in a scene where no entity names its parent, merges the lists of children themselves.
void scn_merge_adoptions(scn_merge *m);

#endif
