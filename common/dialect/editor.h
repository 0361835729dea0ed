// Guesses about what an editor keeps in a scene, for a schema that does not say. They bear only on
// how a save is read, never on a stored revision, so each save is asked afresh: it may be the first
// to hold a viewport.
#ifndef SCN_DIALECT_EDITOR_H
#define SCN_DIALECT_EDITOR_H

#include "common/yaml/node.h"

// Whether a setting with this key is where the editor was looking, such as `EditorCamera`.
bool scn_is_viewport_key(scn_str key);
// What that makes of these settings, as the map that a schema has for its `Habits`. May be empty.
scn_node scn_guess_habits(const scn_node *settings, scn_arena *arena);
bool scn_is_camera_key(scn_str key);
// Whether the field `key`, somewhere in that camera, is an aspect ratio that the engine sets from
// the shape of the window.
bool scn_follows_window(const scn_node *camera, scn_str key);
// The entry that holds a script's fields, if `component` is a script and has any.
const scn_node *scn_guess_script_fields(scn_str component_key, const scn_node *component);
// Whether this key of a script could say which class it is.
bool scn_may_name_script_class(scn_str key);
// Whether this text, under this key, is the name of a file, as in `MeshSource: Art/Door.fbx`.
bool scn_looks_like_asset(scn_str key, scn_str text);

#endif
