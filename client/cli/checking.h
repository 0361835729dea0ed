// What checking a scene and checking a project share. Both add to the call's result.
#ifndef SCN_CLI_CHECKING_H
#define SCN_CLI_CHECKING_H

#include "client/assets/assets.h"
#include "client/cli/call.h"

// Prints the scene's faults. `assets` is NULL for a scene on no disk.
void cli_check_scene(cli_call *call, const char *file, const scn_scene *scene, scn_assets *assets);
// Prints the open conflicts of a scene on the server, any of which is a fault.
bool cli_check_conflicts(cli_call *call, const char *name);
// Opens `*assets`, or turns it to this file, with the folders of a project that the file is in.
void cli_find_assets(scn_assets **assets, const char *file, const scn_scene *scene);

#endif
