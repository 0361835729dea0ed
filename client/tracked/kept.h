// Copies that are kept for the user: of saves that we replaced or set aside, and of work that did
// not reach the server. Saves come often, and are kept for less long than the rest.
#ifndef SCN_TRACKED_KEPT_H
#define SCN_TRACKED_KEPT_H

#include "client/working/working.h"

// Keeps a copy in `folder`, with the extension of `file`, and removes old ones. Returns its path,
// to be released with free(), or NULL.
char *scn_kept_add(const char *folder, const char *file, scn_copy_kind kind, scn_str content,
                   scn_error *error);
// Appends the copies' paths, oldest first.
void scn_kept_list(const char *folder, scn_arena *arena, scn_strs *copies);

#endif
