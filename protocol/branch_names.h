// What a branch is called, and its scenes. The branch "night" of the project "game" is a project
// of its own, "game:night", so whatever works on a project works on a branch. "game" is `main`.
#ifndef SCN_PROTOCOL_BRANCH_NAMES_H
#define SCN_PROTOCOL_BRANCH_NAMES_H

#include "common/base/error.h"
#include "common/base/text.h"

#define SCN_MAIN_BRANCH "main"

// `main` passes.
bool scn_check_branch_name(scn_str name, scn_error *error);

// "game:night" is "game" and "night", and "game" is "game" and "main".
typedef struct scn_branch_name {
    scn_str project;
    scn_str branch;
} scn_branch_name;

scn_branch_name scn_split_branch_name(scn_str name);
scn_str scn_join_branch_name(scn_arena *arena, scn_branch_name name);

typedef struct scn_uid {
    char text[34];
} scn_uid;

// From a scene's uid on main to its uid on a branch, and the same way back. So nothing has to
// remember which scenes are versions of one, not even across a restore. Empty for what is no uid.
scn_uid scn_twin_uid(scn_str uid, scn_str branch);

#endif
