// `merged`, the note on a revision that merges or that undoes a merge. Replicas keep it with the
// revision, so after a restore it brings back the base of the next merge, along with the changes.
#ifndef SCN_HUB_MERGE_NOTE_H
#define SCN_HUB_MERGE_NOTE_H

#include "server/hub/room.h"
#include "server/store/merges.h"

// Retains `authors`.
json_t *scn_merge_note_new(const scn_merge_record *merge, const scn_room *source, json_t *authors);
// These give NULL where there is no note. The first is for the undo of a revision, and the second
// takes what a client has sent back.
json_t *scn_merge_note_of_undo(const scn_room *room, const scn_revision *undone);
json_t *scn_merge_note_recover(const scn_room *room, const json_t *sent);
// Whether the values in a merge's conflicts are sure to be in its source still. A merge the other
// way since has put the target's there. False for any other revision.
bool scn_merge_keeps_its_values(const scn_room *room, const scn_revision *revision, scn_db *db);
// Records what the note says, for a revision of `room` that is being stored.
void scn_merge_note_write(const json_t *note, const scn_room *room, int64_t time, scn_db *db);

#endif
