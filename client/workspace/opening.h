// Opens a member's working copy, and gives a new one its scene: by publishing the file, by cloning,
// or by taking in a file that was tracked by itself. It keeps nothing: the caller owns the copy.
#ifndef SCN_WORKSPACE_OPENING_H
#define SCN_WORKSPACE_OPENING_H

#include "client/workspace/context.h"

scn_tracked *scn_opening_open(const scn_workspace_context *context,
                              const scn_project_member *member, const scn_working_options *options,
                              scn_error *error);
// Gives a copy that has just been made, or that a crash left so, its scene. With `clones_later`,
// starting a clone is left to the caller. Taking in a file closes `*tracked` and opens it again
// with `options`, so after a failure it may be NULL.
bool scn_opening_start(const scn_workspace_context *context, const scn_project_member *member,
                       const scn_working_options *options, bool clones_later, scn_tracked **tracked,
                       scn_error *error);

#endif
