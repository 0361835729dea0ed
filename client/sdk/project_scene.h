// Which scene a file of a project's folder is, and the login for it.
#ifndef SCN_SDK_PROJECT_SCENE_H
#define SCN_SDK_PROJECT_SCENE_H

#include "client/sdk/locate.h"

// Fills in all but the store. Free the location either way.
bool scn_locate_in_project(const char *file, scn_location *location, scn_error *error);

#endif
