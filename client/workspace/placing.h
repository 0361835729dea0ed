// Puts members' files where the list says that they belong: makes room for new scenes, moves the
// files of moved ones, and sets aside those of archived ones. No file is ever overwritten or
// destroyed here. A crash between a rename and its record is made good by the next run.
#ifndef SCN_WORKSPACE_PLACING_H
#define SCN_WORKSPACE_PLACING_H

#include "client/workspace/copies.h"

// In a transaction of the roster. Returns whether to commit, scan the folder and call it again.
// `*awaits_copies` says to call it again when the working copies have done their work.
bool scn_place_files(const scn_workspace_context *context, scn_copies *copies, bool *awaits_copies);
// Moves a file that is no member's to a spare path, since another level has its own.
bool scn_place_beside(const scn_workspace_context *context, scn_str path);
// Makes the folder for it, and never replaces another file.
bool scn_move_scene_file(const char *from, const char *to, scn_error *error);

#endif
