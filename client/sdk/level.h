// What the files behind the public scn_level share. All of it belongs to the caller's thread.
#ifndef SCN_SDK_LEVEL_H
#define SCN_SDK_LEVEL_H

#include "client/assets/assets.h"
#include "client/sdk/last_error.h"
#include "client/sdk/worker.h"
#include "common/merge/apply.h"
#include "common/merge/edit.h"
#include "protocol/json.h"

#include <scenesync/scenesync.h>

// An edit that the worker's view does not include yet, and which the level applies over it.
typedef struct scn_own_edit {
    uint64_t number;
    scn_diff diff;
    scn_outcome outcome;
} scn_own_edit;

// What one undo takes back: usually one diff, and more for a drag that did more than set fields.
typedef struct scn_undo_step {
    SCN_VECTOR(scn_diff) diffs;
} scn_undo_step;

typedef SCN_VECTOR(scn_undo_step) scn_undo_steps;

// How an entity was at some earlier time.
typedef struct scn_earlier {
    scn_entity *entity;
    bool existed;      // if not, `entity` is only there for its id
    bool by_colleague; // something other than the level's own calls has changed it since
} scn_earlier;

struct scn_level {
    scn_scene *scene;     // NULL until the worker has one
    scn_worker *worker;   // NULL with no server
    scn_mailbox *mailbox; // the worker's
    scn_arena given;      // what has been given out since the last update
    scn_arena scratch;    // for one call

    // Where the scene's assets are, which is found out when it is first needed.
    char *file;         // or NULL
    char *project_root; // or NULL, and then so is the next
    char *asset_folder;
    scn_assets *assets;

    scn_arrivals arrivals;
    size_t arrived; // how many of them are in the scene
    SCN_VECTOR(scn_own_edit) own;
    uint64_t edits;

    scn_table unannounced; // a roster of the entities that have had no event yet
    bool announcing;
    scn_table last_frame; // scn_earlier, for the entities touched since
    json_t *events;       // that the present events borrow from
    json_t *notices;      // the level's own, for the next update

    SCN_VECTOR(scn_outcome) open;  // the edits of the open transaction
    SCN_VECTOR(size_t) savepoints; // where each nested transaction began
    char *message;
    char gesture[33];   // empty outside a drag
    bool drag_has_step; // and the top of `undo` is this drag's
    scn_undo_steps undo;
    scn_undo_steps redo;
    scn_scene *workbench; // a stale copy of the scene, for diffs against earlier entities

    bool played;
    scn_table before_play; // scn_earlier
};

// level.c
// Begins a public call: empties `scratch`, and fails when there is no scene yet.
bool scn_level_enter(scn_level *level);
const char *scn_level_give(scn_level *level, scn_str text);
// The entity's parsed map, in `scratch`.
bool scn_level_root(scn_level *level, const char *id, scn_field *root);
// "hazel", "generic" or a file.
scn_schema *scn_schema_named(const char *name, scn_error *error);

// frame.c
// Remembers how the entity of a step was before it, unless the table has it from earlier still.
void scn_earlier_remember(scn_table *table, const scn_entity *before, const scn_entity *after);
void scn_earlier_free(scn_table *table);
// Remembers the entities of an outcome that was just applied, or is about to be rolled back.
void scn_level_touch(scn_level *level, const scn_outcome *outcome, bool rolling_back);
// Puts what the worker has handed over into the scene: a frame's worth, or all of it.
void scn_level_take_in(scn_level *level, bool everything);

// transaction.c
// Applies an edit, all or nothing, as part of the open transaction or as one by itself. Frees
// `diff`. `made` is whether making it succeeded, so that a caller need not check.
bool scn_level_edit(scn_level *level, scn_diff *diff, bool made);
// Applies it within the open transaction, and passes over its conflicts, giving the first.
bool scn_level_merge(scn_level *level, const scn_diff *diff, scn_error *conflict);
// Ends the outermost transaction and sends it. Gives its changes, and leaves undo to the caller.
void scn_level_finalise(scn_level *level, scn_diff *changes);
// Appends the changes from these scn_earlier entities to the scene.
void scn_level_diff_since(scn_level *level, const scn_table *earlier, scn_diff *changes);

// undo.c
// Takes over `changes`.
void scn_undo_record(scn_level *level, scn_diff *changes);
void scn_undo_steps_free(scn_undo_steps *steps);
void scn_level_notice(scn_level *level, const scn_error *notice);

// components.c
// The place of the registered component or script that `name` names; false for any other name.
// The path is empty for a script that the entity does not have.
bool scn_registered_path(scn_level *level, scn_field root, const char *name, scn_path *path);

#endif
