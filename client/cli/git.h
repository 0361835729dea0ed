// What the merge driver needs to know of git.
#ifndef SCN_CLI_GIT_H
#define SCN_CLI_GIT_H

#include "client/cli/call.h"

// Whether a file that nobody has named as a scene is one, with entities.
bool cli_is_scene_text(scn_str text, const char *file);

// Whether git is putting back the tracked file at `path`, which it stashed to make way for a pull.
// That file holds the team's level, so it comes back as it was, and the working copy then looks at
// what the pull has brought. Merging the two here would undo edits that the team has made since.
bool cli_git_is_unstashing(const cli_call *call, const char *path);

// For a merge whose files could not be read. Other programs use extensions such as .prefab too, so
// when no side looks like a scene, git merges their lines. Otherwise the call's error stands.
bool cli_git_merge_other_format(cli_call *call);

#endif
