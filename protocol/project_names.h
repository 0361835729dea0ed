// What a project and the paths of its scenes may be called. A project's scene is named "P/PATH",
// and every member's client writes a file at PATH, so a path must be harmless, and mean the same,
// on every system. The server checks what it is given, and a client checks again what it is told.
#ifndef SCN_PROTOCOL_PROJECT_NAMES_H
#define SCN_PROTOCOL_PROJECT_NAMES_H

#include "common/base/error.h"
#include "common/base/table.h"

#define SCN_PROJECT_FILE "scenesync.yaml"

bool scn_check_project_name(scn_str name, scn_error *error);
// A path below a project's root, with `/` between its parts, none of which is hidden.
bool scn_check_relative_path(scn_str path, scn_error *error);
// The same, for a file that could be a scene: not a script, a program or a build's settings.
bool scn_check_scene_path(scn_str path, scn_error *error);

// Splits "P/PATH" at its first slash. False when there is none.
bool scn_split_scene_name(scn_str name, scn_str *project, scn_str *path);
// Whether Windows takes a file of this name for a device, as it does "aux.hazel".
bool scn_is_device_name(scn_str name);
// Appends the path with its ASCII letters in lower case.
void scn_buf_add_folded(scn_buf *buf, scn_str path);
// Whether they differ at most in that way.
bool scn_is_same_path(scn_str a, scn_str b);

// Paths that can all be files on one disk: no two differ only in case, and none is another's
// folder. It copies them. Zero is an empty set.
typedef struct scn_path_set {
    scn_table parts; // each file and each folder above one, by its folded path
} scn_path_set;

// Fails with SCN_EXISTS, naming what is in the way.
bool scn_path_set_add(scn_path_set *set, scn_str path, scn_error *error);
// The path must be in the set.
void scn_path_set_remove(scn_path_set *set, scn_str path);
void scn_path_set_free(scn_path_set *set);

#endif
