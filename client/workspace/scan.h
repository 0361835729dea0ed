// Goes over the project's folder, and over what git has there, and tells the copies and the
// unlisted files what it finds. It keeps nothing, and workspace.c says when.
#ifndef SCN_WORKSPACE_SCAN_H
#define SCN_WORKSPACE_SCAN_H

#include "client/workspace/folder_watch.h"
#include "client/workspace/unlisted.h"

// All borrowed.
typedef struct scn_scan_parts {
    const scn_workspace_context *context;
    scn_copies *copies;
    scn_unlisted *unlisted;
    scn_folder_watch *folders; // NULL but in a watch
} scn_scan_parts;

// Both belong in a transaction of the roster.
void scn_scan_disk(scn_scan_parts *parts);
void scn_scan_git(const scn_scan_parts *parts);

#endif
