// What has passed between each scene of a branch and its twin on main: merges, and updates, which
// are merges the other way. What the latest one took from its source is the base of the next, in
// either direction:
//
//     main     1 -- 2 -- 3 -------- 4      4 is a merge, so the base is now the branch's 4
//               \         \        /
//     branch     `-- 2 --- 3 --- 4         3 is an update, which made main's 3 the base
//
// Undoing one makes it void, and all that came between it and the undo.
#ifndef SCN_STORE_MERGES_H
#define SCN_STORE_MERGES_H

#include "server/store/revisions.h"

// It borrows its text: when it was read, until the next row.
typedef struct scn_merge_record {
    scn_str branch; // as a project, such as "game:night"
    scn_str scene;  // its uid there
    scn_str batch;
    int64_t time;
    bool is_update;
    scn_scene_span
        source; // zero in one that came back after a restore, which has these three instead
    scn_str source_batch;
    scn_str checksum;
    scn_str follows; // the batch of the last one that made a revision, or else the fork's hash

    // Where the source lay in its list; the path is empty when that is not known.
    scn_str path;
    bool archived;
    // What it did to the target's place.
    scn_str moved_from;
    bool flipped; // it was added, archived or brought back

    bool is_void; // only when it was read
} scn_merge_record;

void scn_merges_put(scn_db *db, const scn_merge_record *record);
// Only the record's branch, scene and batch are looked at, and its time, which is the undo's.
void scn_merges_set_undone(scn_db *db, const scn_merge_record *record, bool undone);
// Rows for scn_merges_next: one scene's, newest first.
scn_rows *scn_merges_of(scn_db *db, scn_str branch, scn_str scene);
bool scn_merges_next(scn_db *db, scn_rows *rows, scn_merge_record *record);

int64_t scn_merges_last_time(scn_db *db, scn_str branch);
// The batch of the latest merge, or update, that is not wholly undone; empty for none. It is
// borrowed until the next call.
scn_str scn_merges_last_batch(scn_db *db, scn_str branch, bool is_update);
// Whether one has gone the other way since the one with this branch, scene and batch.
bool scn_merges_is_followed_back(scn_db *db, const scn_merge_record *record);
// Whether a merge has been undone, and none made since.
bool scn_merges_is_taken_back(scn_db *db, scn_str branch);
// Appends the scene's revisions that a merge may yet need as its base, once what was made before
// `time` is trimmed.
void scn_merges_pin_bases(scn_db *db, int64_t scene, int64_t time, scn_revision_numbers *pinned);

#endif
