// What one turn has learnt of the file from the disk and from git, and what that means beside the
// ledger's record: no change, a save, or git's doing. The turn owns the sighting and its blobs, and
// borrows the rest. Nothing here changes either.
#ifndef SCN_WORKING_SIGHTING_H
#define SCN_WORKING_SIGHTING_H

#include "client/working/candidate.h"

typedef struct scn_sighting {
    scn_error error; // why the file could not be read
    scn_str bytes;
    scn_file_hash hash;
    const scn_git_review *review; // NULL outside git
    scn_git_blobs blobs;
    const scn_asset_folder *assets;
    bool look_only;   // change nothing
    bool cannot_wait; // take a save that only waits to be verified
} scn_sighting;

scn_git_claim scn_sighting_claim(const scn_sighting *seen);
// Whether the file is other than was last taken or written. One that cannot be read may be.
bool scn_sighting_has_changed(const scn_sighting *seen, const scn_file_record *record);
// Whether the change is a version of git's, or else a save. It may be neither.
bool scn_sighting_is_gits(const scn_sighting *seen, const scn_file_record *record);
bool scn_sighting_is_save(const scn_sighting *seen, const scn_file_record *record);
// Whether git has brought commits that have not been settled.
bool scn_sighting_has_pull(const scn_sighting *seen, const scn_file_record *record);

#endif
