// Decides what a changed file means: which of its differences are its author's edits, and which
// only show that the editor has not been reopened. It touches no file, store or clock.
#ifndef SCN_SAVES_JUDGE_H
#define SCN_SAVES_JUDGE_H

#include "client/saves/hold.h"
#include "client/saves/lineage.h"
#include "common/habits/habits.h"

typedef struct scn_save {
    scn_scene *scene;
    const char *file; // for messages
    bool paired;      // its ids were given by name, since its editor writes one id for all
    bool fresh;       // made from the file as it stood on disk, and not by the scene editor
    size_t unwritten; // when fresh: how many of the latest versions may not have reached the disk
    bool whole;       // it is to take the place of the latest version, whatever it was made from
    const scn_scene *base;          // what it is known to be made from; or NULL
    const scn_asset_folder *assets; // these two are for taking out the editor's habits, or NULL
    const scn_diff *former_fields;
} scn_save;

// Zero may be freed.
typedef struct scn_verdict {
    size_t base;         // among the versions; 0 when the save came with its own
    int64_t base_number; // of that version, or of the earlier save if it was made from that
    scn_lineage_kind lineage;
    scn_ordering ordering; // what is known of the editor, now that this save has been seen
    scn_origin origin;
    scn_saved_by by;
    scn_scene *base_scene;
    scn_scene *scene; // the save, less the editor's habits
    size_t distance;  // how many changes lead from the base to that

    scn_diff edits;    // to send
    scn_diff omitted;  // what takes the latest version the rest of the way to the save
    size_t dropped;    // how many of those, at the end, are what the editor lost
    scn_diff replaced; // those of the edits that undo what we wrote, on less than proof
    scn_hold_reason hold;
    bool may_be_unfinished;
    bool only_own; // every edit starts from a value that this copy gave
} scn_verdict;

// Fails with SCN_SCHEMA, naming line, entity and field, when the save adds a schema error. A hold
// comes before that, and is a verdict.
bool scn_judge(const scn_versions *versions, const scn_save *save, scn_verdict *verdict,
               scn_error *error);
// Remembers a save whose edits were taken, and returns its version. Takes over the verdict's scene.
scn_version *scn_judge_accept(scn_versions *versions, scn_verdict *verdict);
void scn_verdict_free(scn_verdict *verdict);

#endif
