// Branches as the hub has them. A branch is a project with a `main`, and each of its scenes has a
// room like any other, though the store may have no more than one row for it (store/branches.h).
#ifndef SCN_HUB_BRANCH_H
#define SCN_HUB_BRANCH_H

#include "server/hub/project.h"
#include "server/store/branches.h"

// The project itself, for main.
scn_project *scn_main_of(const scn_project *project);
scn_str scn_branch_name_of(const scn_project *project);
// The same scene on the other one of a branch and its main; NULL when it is not there.
scn_room *scn_twin_room(const scn_room *room, const scn_project *branch);

// Fails with `status` when the project is a deleted branch.
bool scn_branch_is_live(const scn_project *project, scn_status status, scn_error *error);
// False only when a scene of this name would be on a branch that its project lacks, or has deleted.
bool scn_branch_of_name_is_live(const scn_hub *hub, scn_str scene, scn_error *error);
bool scn_no_such_branch(scn_branch_name name, scn_error *error);
// Fails with SCN_DENIED, so that a client keeps its work, when the project is a deleted branch or
// is protected from this peer. `project` may be NULL.
bool scn_branch_may_change(const scn_project *project, const scn_peer *peer, scn_error *error);
// Tells those who follow any branch of the project that the list of branches has changed.
void scn_branches_announce(const scn_project *main);

// What it takes to make the room of a scene that has no revision of its own yet.
typedef struct scn_fork_listing {
    scn_listing listing;
    scn_path_change place;
    scn_revision_cursor head;
    int64_t entities;
} scn_fork_listing;

scn_room *scn_branch_add_room(scn_project *project, const scn_fork_listing *fork);

// Zero is empty.
typedef struct scn_untouched_rooms {
    SCN_VECTOR(scn_fork_listing) forks;
    scn_arena arena;
} scn_untouched_rooms;

// Reading may be done on any thread. Opening passes over those that have their rooms.
void scn_untouched_rooms_read(scn_untouched_rooms *rooms, const scn_project *branch, scn_db *db);
void scn_untouched_rooms_open(const scn_untouched_rooms *rooms, scn_project *branch);
void scn_untouched_rooms_free(scn_untouched_rooms *rooms);

#endif
