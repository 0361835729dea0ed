// What a `git pull` or merge has brought to the scene. Most commits only record what the team
// already has. Edits that were made in git alone are those since the latest version that the server
// has had, and they wait for a person.
#ifndef SCN_WORKING_PULL_H
#define SCN_WORKING_PULL_H

#include "client/working/blobs.h"
#include "client/working/inquiry.h"

typedef struct scn_pull scn_pull;

// The blobs that scn_pull_new needs for a review's `incoming`, which is not empty.
void scn_pull_want(scn_git_blobs *blobs, const scn_strs *incoming);
// The replica must outlive it. NULL when its store fails.
scn_pull *scn_pull_new(scn_replica *replica, const scn_strs *incoming, const scn_git_blobs *blobs,
                       scn_error *error);
void scn_pull_free(scn_pull *pull); // NULL is allowed
bool scn_pull_is_of(const scn_pull *pull, const scn_strs *incoming);

scn_inquiry *scn_pull_inquiry(scn_pull *pull); // NULL when it has no questions
// The edits that the view lacks, which may be none. NULL until the server has answered.
const scn_diff *scn_pull_edits(scn_pull *pull);
// The scene that they lead to.
scn_scene *scn_pull_scene(scn_pull *pull);

#endif
