// Folds a later diff into an earlier one, so that the steps of a drag travel as one change.
#ifndef SCN_MERGE_COMPOSE_H
#define SCN_MERGE_COMPOSE_H

#include "common/merge/diff.h"

// Appends to `both` what does `earlier` and then `later`. A field that is back at its first value
// drops out. False, with nothing appended, unless both hold only Sets, of the same or of separate
// fields, each later Set starts from the earlier one's value, and none sets what another is Given.
bool scn_compose(scn_diff *both, const scn_diff *earlier, const scn_diff *later);

#endif
