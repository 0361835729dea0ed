// What an editor does to a scene by itself (docs/schemas.md, "Habits"), taken out of a save so that
// what is left to compare is the designer's work. Nothing here reads a disk or keeps anything.
#ifndef SCN_HABITS_HABITS_H
#define SCN_HABITS_HABITS_H

#include "common/habits/asset_path.h"
#include "common/habits/former_fields.h"

typedef enum scn_saved_by {
    SCN_SAVED_BY_UNKNOWN,
    SCN_SAVED_BY_EDITOR, // the engine's own serializer, as the order of entities or the library
                         // shows
    SCN_SAVED_BY_TEXT,   // a text editor or a script, unless the save shows a habit
} scn_saved_by;

// What the caller knows about a save. Zero is allowed for each.
typedef struct scn_save_facts {
    scn_saved_by by;
    const scn_asset_folder *assets; // NULL when the scene is in no project
    const scn_diff *former_fields;
} scn_save_facts;

// A copy of `save`, in its order, that holds base's value wherever the two differ by a habit alone,
// and whose asset paths are relative to the asset folder. `base` is the version that the save was
// made from, as the team has it: an earlier result of this function will do, a raw save will not.
// Script fields that were put back, though losing them may have been meant, are appended to
// `put_back` as the changes that the save had for them. It may be NULL.
scn_scene *scn_habits_remove(const scn_scene *base, const scn_scene *save,
                             const scn_save_facts *facts, scn_diff *put_back);
// The same for the map of one entity, or of the settings. `base` is NULL for a new entity. The
// result is `saved` itself, or lies in `arena` and borrows from both.
const scn_node *scn_habits_remove_from(const scn_schema *schema, scn_str id, const scn_node *base,
                                       const scn_node *saved, const scn_save_facts *facts,
                                       scn_arena *arena);

// Whether `value`, at that place, is the editor's own business and so never an edit.
bool scn_habits_own(const scn_schema *schema, scn_str id, scn_path path, const scn_node *value);

// How much a save looks like the running game, by how it moves the bodies.
typedef enum scn_play_signs {
    SCN_PLAY_NO_SIGNS,
    SCN_PLAY_SOME_SIGNS,  // enough where the order of entities is not that of an ordinary save
    SCN_PLAY_CLEAR_SIGNS, // every dynamic body has fallen, and there are several
} scn_play_signs;

// Ask before the save's habits are removed.
scn_play_signs scn_habits_play_signs(const scn_scene *base, const scn_scene *save);

#endif
