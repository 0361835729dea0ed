// What the parts of a workspace are all given. workspace.c owns it, and none of it changes after
// the start.
#ifndef SCN_WORKSPACE_CONTEXT_H
#define SCN_WORKSPACE_CONTEXT_H

#include "client/project/files.h"
#include "client/project/roster.h"
#include "client/workspace/checkout.h"
#include "client/workspace/workspace.h"

typedef struct scn_workspace_context {
    const scn_project_folder *folder;
    const scn_workspace_options *options;
    scn_roster *roster;
    scn_checkout *checkout;
    scn_schema *schema; // for new scenes; NULL to have one picked
    bool is_first_sync; // so a file that is there already was never meant as a level of its own
} scn_workspace_context;

// Whether the run is about this path, and whether the user named that very file.
bool scn_workspace_covers(const scn_workspace_context *context, scn_str path);
bool scn_workspace_names(const scn_workspace_context *context, scn_str path);
bool scn_workspace_covers_member(const scn_workspace_context *context,
                                 const scn_project_member *member);

// These two are to be released with free(). A member's file is in its place, or set aside.
char *scn_workspace_file_of(const scn_workspace_context *context, const scn_project_member *member);
// A file as the user would type it from the current folder.
char *scn_workspace_shown(const scn_workspace_context *context, scn_str path);
// The server's name for the scene at `path`.
const char *scn_workspace_name_at(const scn_workspace_context *context, const char *path,
                                  scn_arena *arena);

// Tells the user of something about the file at `path`. With `told`, which starts as 0, the same
// thing is not said twice in a row.
void scn_workspace_tell(const scn_workspace_context *context, uint64_t *told, scn_str path,
                        scn_file_event_kind kind, const char *format, ...) SCN_PRINTF(5, 6);

#endif
