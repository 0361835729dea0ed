// The flags by which `ls`, `set`, `unset` and `delete` pick many entities at once.
#ifndef SCN_CLI_FILTER_H
#define SCN_CLI_FILTER_H

#include "client/cli/call.h"
#include "common/scene/scene.h"

bool cli_has_filter(const cli_call *call);
// Appends the ids of the entities that pass every filter, in the scene's order and in the call's
// arena. With no filter, that is all of them.
bool cli_filter_entities(cli_call *call, scn_scene *scene, scn_strs *ids, scn_error *error);

#endif
