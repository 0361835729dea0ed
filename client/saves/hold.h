// Why a save is held until its author confirms or discards it, and the reasons that can be told
// from the scenes alone.
#ifndef SCN_SAVES_HOLD_H
#define SCN_SAVES_HOLD_H

#include "common/merge/diff.h"

typedef enum scn_hold_reason {
    SCN_HOLD_NONE,
    SCN_HOLD_MOSTLY_GONE, // half or more of the entities, and at least ten
    SCN_HOLD_CUT_SHORT,
    SCN_HOLD_PLAY,
    SCN_HOLD_EMPTY,
    SCN_HOLD_UNRELATED,
    SCN_HOLD_PAST_REVISION,
    SCN_HOLD_OLDER_BASE,   // it was made from a version that is not remembered
    SCN_HOLD_UNKNOWN_BASE, // `clone` found it there
    SCN_HOLD_OTHER_BRANCH,
    SCN_HOLD_LEFT_BRANCH, // it was made from the version of another of the project's branches
    SCN_HOLD_FROM_GIT,    // a pull has brought edits that the server never had
    SCN_HOLD_REUSED_PATH, // the editor may still have open the level that was at this path
} scn_hold_reason;

// `paired` says that the save's ids were given by name.
scn_hold_reason scn_hold_find(const scn_scene *base, const scn_scene *save, const scn_diff *edits,
                              bool paired);
// Whether confirming puts the file in the scene's place, since it has no base to be merged from.
bool scn_hold_replaces_scene(scn_hold_reason hold);
// Its name in JSON output, such as "cut_short", and what to tell a person.
const char *scn_hold_name(scn_hold_reason hold);
const char *scn_hold_cause(scn_hold_reason hold);

// Whether the file would look like this if its writer had paused between two entities.
bool scn_save_may_be_unfinished(const scn_scene *base, const scn_scene *save,
                                const scn_diff *edits);
// Whether `edits` make most of the changes in `sample` again.
bool scn_edits_repeat(const scn_schema *schema, const scn_diff *edits, const scn_diff *sample);
// Appends enough of the edits to know them again.
void scn_edits_sample(scn_diff *sample, const scn_diff *edits);
// Whether two changes are at one place, or one lies inside the other.
bool scn_changes_overlap(const scn_change *a, const scn_change *b);

#endif
