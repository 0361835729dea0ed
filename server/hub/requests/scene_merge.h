// One scene's part in a merge, an update, or the undo of either. Its request holds the rooms of
// both twins from start to end, so neither changes between the decision and the disk.
#ifndef SCN_HUB_REQUESTS_SCENE_MERGE_H
#define SCN_HUB_REQUESTS_SCENE_MERGE_H

#include "server/hub/branch.h"
#include "server/hub/pending.h"
#include "server/store/merges.h"

// What all the scenes share. It lasts as long as they do.
typedef struct scn_merge_terms {
    scn_project *branch;
    scn_project *from; // one of these two is the branch, and the other its main
    scn_project *into;
    scn_revision revision; // the author, time, batch and message
    scn_str undoes;        // the batch of the merge to take back, in place of making one
    bool dry_run;
    bool review; // the scene as it would be is wanted, even if it would not change
} scn_merge_terms;

typedef struct scn_scene_place {
    scn_str path;
    bool archived;
} scn_scene_place;

typedef struct scn_scene_merge {
    const scn_merge_terms *terms;
    scn_room *source;
    scn_room *target; // NULL when the scene is to be added
    scn_arena arena;

    // The rest is this module's to set, and others' to read.
    bool takes_part;
    scn_merge_record record; // of this merge, or of the one that is undone
    scn_scene_span base;     // zero when the twins have no history in common
    scn_scene_place base_place;
    int64_t merged_through; // the source's revision that last went this way
    bool has_changes;       // for the target's contents
    scn_scene *loaded;      // the target's scene, on its way into the room

    scn_pending *pending;  // the target's revision, or NULL; the room's owner has it
    bool is_applied;       // to the room's scene, and not yet on disk
    scn_scene_place place; // that the target is to have; list_merge.h may choose another path
    json_t *entry;         // in the report; NULL when there is nothing to tell
} scn_scene_merge;

// The steps, in order. Those with a `db` run on the pool.

void scn_scene_merge_survey(scn_scene_merge *merge, scn_db *db);
// Whether a merge the other way has left conflicts open in the source.
bool scn_scene_merge_awaits_decisions(const scn_scene_merge *merge, scn_db *db);
void scn_scene_merge_begin(scn_scene_merge *merge);
bool scn_scene_merge_decide(scn_scene_merge *merge, scn_db *db, scn_error *error);
// Either the next two, for a dry run...
scn_blob *scn_scene_merge_review(scn_scene_merge *merge, scn_db *db, bool as_diff, bool view);
void scn_scene_merge_roll_back(scn_scene_merge *merge);
// ...or these. Staging is repeated, in one transaction after another, until it returns true.
void scn_scene_merge_finalise(scn_scene_merge *merge);
bool scn_scene_merge_stage(scn_scene_merge *merge, scn_db *db);
void scn_scene_merge_write(scn_scene_merge *merge, scn_commit *commit);
void scn_scene_merge_publish(scn_scene_merge *merge);

// Its entry, which is made if need be.
json_t *scn_scene_merge_entry(scn_scene_merge *merge);
void scn_scene_merge_free(scn_scene_merge *merge);

#endif
