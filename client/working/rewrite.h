// Brings the file in line with the replica's view, in the file's own order and style. The next
// version is recorded before it is written, so that a crash on either side of that can be told.
#ifndef SCN_WORKING_REWRITE_H
#define SCN_WORKING_REWRITE_H

#include "client/working/ledger.h"

// Zero is fit for use. Owns its parts.
typedef struct scn_rewrite {
    // Set by scn_rewrite_prepare.
    scn_diff changes; // from the latest version as it was
    scn_buf content;
    scn_file_hash hash; // empty when there is nothing to write
    // Two scenes that were last found to mean the same.
    scn_scene *agreed_file;
    scn_scene *agreed_view;
    scn_scene *view; // the one that is being written
    int64_t position;
} scn_rewrite;

// Whether the view may have changed since the file last matched it.
bool scn_rewrite_is_due(scn_replica *replica, scn_ledger *ledger);
bool scn_rewrite_prepare(scn_rewrite *rewrite, scn_replica *replica, scn_ledger *ledger,
                         scn_error *error);
// Once the content is in the file, or at once if there is none. `revision` has been announced.
bool scn_rewrite_finish(scn_rewrite *rewrite, scn_ledger *ledger, int64_t revision,
                        scn_error *error);
// Records that the file is the version that was being written.
void scn_rewrite_note_written(scn_file_record *record);
// The first keeps what saves time at the next rewrite.
void scn_rewrite_end(scn_rewrite *rewrite);
void scn_rewrite_free(scn_rewrite *rewrite);

#endif
