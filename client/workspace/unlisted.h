// The files in a project's folder that look like scenes and are no member's. One may be a member
// that the user has moved, a save at a path that its scene has left, something that git left
// behind, or a new level. This module owns what it has learnt of each, until the file changes.
#ifndef SCN_WORKSPACE_UNLISTED_H
#define SCN_WORKSPACE_UNLISTED_H

#include "client/workspace/copies.h"

typedef struct scn_unlisted scn_unlisted;

scn_unlisted *scn_unlisted_new(const scn_workspace_context *context, scn_copies *copies);
void scn_unlisted_free(scn_unlisted *unlisted); // NULL is allowed

// A scan names every one that is there, and then calls the second to forget the others.
void scn_unlisted_see(scn_unlisted *unlisted, scn_str path);
void scn_unlisted_forget_unseen(scn_unlisted *unlisted);
void scn_unlisted_add_paths(const scn_unlisted *unlisted, scn_strs *paths);
// Publishing this file has failed. It is tried again when it changes.
void scn_unlisted_refuse(scn_unlisted *unlisted, scn_str path, const scn_error *refusal);

// Calls `on_move` for each that is the file of a missing member, and forgets it. `path` is
// borrowed.
typedef void scn_move_fn(void *user, scn_project_member *member, scn_str path);
void scn_unlisted_find_moves(scn_unlisted *unlisted, scn_move_fn *on_move, void *user);
// For `status`: says of each that is a scene that the server does not have it.
void scn_unlisted_report(scn_unlisted *unlisted);

// These two need the server's list, and belong in a transaction of the roster.

// Takes in those that are tracked by themselves, if their scenes are in the project. Returns
// whether there were any.
bool scn_unlisted_take_tracked(scn_unlisted *unlisted);
// Decides what each of the rest is, and makes members of new levels. Returns whether any must be
// looked at again in a moment.
bool scn_unlisted_settle(scn_unlisted *unlisted, bool may_publish);
// With no list to go by: makes members of the scenes that the user has plainly made here, so that
// they stay this branch's. In a transaction.
void scn_unlisted_take_own(scn_unlisted *unlisted);
// One that is no scene yet may be a new level that is half written. Notes that those are this
// branch's. In a transaction.
void scn_unlisted_claim_unread(scn_unlisted *unlisted);

#endif
