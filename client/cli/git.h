// What the merge driver needs to know of git.
#ifndef SCN_CLI_GIT_H
#define SCN_CLI_GIT_H

#include "client/cli/call.h"

// Whether a file that nobody has named as a scene is one, with entities.
bool cli_is_scene_text(scn_str text, const char *file);

// For a merge whose files could not be read. Other programs use extensions such as .prefab too, so
// when no side looks like a scene, git merges their lines. Otherwise the call's error stands.
bool cli_git_merge_other_format(cli_call *call);

#endif
