// Saves that look like accidents, and are held until their author confirms or discards them.
#ifndef SCN_WORKING_ACCIDENT_H
#define SCN_WORKING_ACCIDENT_H

#include "common/merge/diff.h"

typedef enum scn_accident {
    SCN_ACCIDENT_NONE,
    SCN_ACCIDENT_MOSTLY_GONE, // half or more of the entities, and at least ten
    SCN_ACCIDENT_CUT_SHORT,
    // The rest were not made from any version that we remember.
    SCN_ACCIDENT_EMPTY,
    SCN_ACCIDENT_UNRELATED,
    SCN_ACCIDENT_PAST_REVISION,
    SCN_ACCIDENT_UNKNOWN_BASE, // `clone` found it there
} scn_accident;

// Those that can be told from the two scenes and the edits between them. `paired` says that the
// save's ids were given by name.
scn_accident scn_accident_find(const scn_scene *base, const scn_scene *save, const scn_diff *edits,
                               bool paired);
// Whether the file would look like this if its writer had paused between two entities.
bool scn_save_may_be_unfinished(const scn_scene *base, const scn_scene *save,
                                const scn_diff *edits);
// Whether `edits` make most of the changes in `suspect` again.
bool scn_edits_repeat(const scn_schema *schema, const scn_diff *edits, const scn_diff *suspect);

// Its name in JSON output, such as "cut_short", and what to tell a person after "it".
const char *scn_accident_name(scn_accident accident);
const char *scn_accident_reason(scn_accident accident);

#endif
