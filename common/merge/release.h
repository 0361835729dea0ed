// Diffs between this build and the first release, which knows five kinds of change and refuses any
// key that it does not know.
#ifndef SCN_MERGE_RELEASE_H
#define SCN_MERGE_RELEASE_H

#include "common/merge/apply.h"

// Whether the release can read the diff as it is.
bool scn_diff_fits_release(const scn_diff *diff);
// Appends the outcome's effects as the release knows them: a Patch, an Order or an Add in the
// middle of a list becomes a Set of the whole value. The order of entities is left out, since to
// the release it means nothing. `scene` gives the schema, and may have changed since.
void scn_outcome_for_release(const scn_outcome *outcome, const scn_scene *scene, scn_diff *diff);

// Appends the text of an author's diff as it is best sent: with long values narrowed to patches, or
// for the release, without the later keys and kinds. False, with nothing appended, when `text` will
// do as it is.
bool scn_diff_text_for_server(scn_str text, bool knows_new_forms, scn_buf *out);

#endif
