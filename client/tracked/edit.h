// Scene files as the commands that need no server see them, whether tracked or not. All of this
// works beside a running `watch`.
#ifndef SCN_TRACKED_EDIT_H
#define SCN_TRACKED_EDIT_H

#include "client/working/events.h"
#include "common/scene/scene.h"

// Zero is a file that is not tracked.
typedef struct scn_tracked_scene {
    char *uid;          // what to put in a request's `scene`
    char *name;         // the scene's name when it was last synced
    uint64_t revision;  // the latest that was received
    scn_schema *schema; // read the file with this one
} scn_tracked_scene;

// Leaves `tracked` zero, and succeeds, when `file` is not tracked or is no file at all.
bool scn_tracked_scene_find(const char *file, scn_tracked_scene *tracked, scn_error *error);
void scn_tracked_scene_free(scn_tracked_scene *tracked);

// Changes `scene` in place, as with scn_apply. On failure nothing is written.
typedef bool (*scn_file_edit)(void *context, scn_scene *scene, scn_error *error);

// Reads `file`, calls `edit` once, and replaces the file if its bytes changed. On a tracked file,
// a save that was not seen yet is taken first, and the edit then waits for the next sync and is
// never mistaken for what the editor holds. A save that is held or refused stays so, edited.
bool scn_edit_file(const char *file, scn_file_edit edit, void *context, scn_file_events *events,
                   scn_error *error);
// The same for new bytes that were made from `old`. Fails if the file no longer holds that.
bool scn_rewrite_file(const char *file, scn_str old, scn_str content, scn_file_events *events,
                      scn_error *error);

// Writes what was not made from `file`, so a tracked file's next sync judges it like any save.
// Fails, changing nothing, while that has work which the server lacks.
bool scn_overwrite_file(const char *file, scn_str content, scn_error *error);

#endif
