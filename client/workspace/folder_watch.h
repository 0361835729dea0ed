// Hears of changes to the files in a tree of folders. Systems lose such events, and network drives
// make none, so they only tell when to look sooner.
#ifndef SCN_WORKSPACE_FOLDER_WATCH_H
#define SCN_WORKSPACE_FOLDER_WATCH_H

#include "common/base/text.h"

struct uv_loop_s;

typedef struct scn_folder_watch scn_folder_watch;

// `file` is NULL when the system does not say which.
typedef void scn_folder_changed(void *user, const char *file);

scn_folder_watch *scn_folder_watch_start(struct uv_loop_s *loop, scn_folder_changed *on_change,
                                         void *user);
// The memory goes once the loop has run again.
void scn_folder_watch_stop(scn_folder_watch *watch);
// Name every folder of the tree, the root first, and then call the second to drop the others.
void scn_folder_watch_keep(scn_folder_watch *watch, const char *path);
void scn_folder_watch_drop_rest(scn_folder_watch *watch);

#endif
