// One look at the engine's project for all the working copies of a process, since thousands of
// scenes may lie in one. For the thread that takes their turns.
#ifndef SCN_TRACKED_SHARED_ASSETS_H
#define SCN_TRACKED_SHARED_ASSETS_H

#include "client/assets/assets.h"

// Turned to this scene, and borrowed until the next call. What it has read is at most a second old.
scn_assets *scn_shared_assets(const char *scene_file, const scn_schema *schema);

#endif
