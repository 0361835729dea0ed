// Turns what a person asks for into changes, appended to a diff for scn_apply. Each change carries
// what the scene holds now as its From. The scene itself is not changed, but may gain its links.
#ifndef SCN_MERGE_EDIT_H
#define SCN_MERGE_EDIT_H

#include "common/merge/diff.h"

// By id, or by a name that only one entity has; "scene" gives the settings.
const scn_entity *scn_edit_lookup(const scn_scene *scene, scn_str id_or_name, scn_error *error);
// The value at `path`, in `arena`. A last key of 0, 1, ... or x, y, z, w picks from a vector.
const scn_node *scn_edit_get(const scn_scene *scene, scn_str id, scn_path path, scn_arena *arena,
                             scn_error *error);
// Sets or adds. A component that is not there yet is added with the schema's defaults.
bool scn_edit_set(scn_diff *diff, scn_scene *scene, scn_str id, scn_path path,
                  const scn_node *value, scn_error *error);
bool scn_edit_unset(scn_diff *diff, scn_scene *scene, scn_str id, scn_path path, scn_error *error);
// Deletes the entity and its descendants, and clears the references to them.
bool scn_edit_delete(scn_diff *diff, scn_scene *scene, scn_str id, scn_error *error);
// The same for several at once.
bool scn_edit_delete_all(scn_diff *diff, scn_scene *scene, const scn_str *ids, size_t count,
                         scn_error *error);

// Zero makes a root with a fresh id and the components that a new entity gets.
typedef struct scn_create_request {
    scn_str id;
    scn_str name;
    scn_str parent; // an id
    scn_str copy;   // an id: copies that subtree with fresh ids, remapping the references inside it
} scn_create_request;

// `*id` is the new entity's, and lives as long as the diff.
bool scn_edit_create(scn_diff *diff, scn_scene *scene, const scn_create_request *request,
                     scn_str *id, scn_error *error);

// One entity of several that are copied together.
typedef struct scn_copy {
    scn_str id;           // the copy's
    scn_str original;     // an id
    const scn_node *root; // the original, when it comes from another scene; otherwise NULL
} scn_copy;

// Links among the originals lead to the copies. One from another scene loses a parent that is not
// among them, and its references to entities that this scene lacks.
bool scn_edit_copy(scn_diff *diff, scn_scene *scene, const scn_copy *copies, size_t count,
                   scn_error *error);
// Each parent is an id, or empty for none. `seen` is the one that the author saw.
bool scn_edit_reparent(scn_diff *diff, scn_scene *scene, scn_str id, scn_str seen, scn_str parent,
                       scn_error *error);
// Fails, with the reason, if scn_edit_reparent can give no entity of this scene a parent.
bool scn_edit_can_reparent(scn_scene *scene, scn_error *error);

// The value of `field`, or its default if it has none, with `value` at `rest` below it. Shares what
// is unchanged. NULL when there is no such place.
const scn_node *scn_edit_with_value(scn_field field, scn_path rest, const scn_node *value,
                                    scn_arena *arena);
// Puts the entity and its descendants, parents first, into the empty table `ids`.
void scn_edit_subtree(scn_scene *scene, scn_str id, scn_arena *arena, scn_table *ids);

#endif
