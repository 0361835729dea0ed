// Works out a scenesync.yaml for a folder that has none, from the files that it holds.
#ifndef SCN_PROJECT_DISCOVER_H
#define SCN_PROJECT_DISCOVER_H

#include "client/project/config.h"

// Adds a pattern for each kind of scene below `root` that the config does not cover yet, and names
// the asset folder if the config has none.
bool scn_project_discover(const char *root, scn_project_config *config, scn_error *error);
// Adds a pattern for a scene at this path, if there is none.
void scn_project_cover(scn_project_config *config, scn_str path);

#endif
