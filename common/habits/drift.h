// Telling the numbers that an editor has worked out from those that a designer has chosen.
#ifndef SCN_HABITS_DRIFT_H
#define SCN_HABITS_DRIFT_H

#include "common/schema/field.h"

typedef struct scn_drift {
    bool angles;
    bool scale;
} scn_drift;

// Which parts of an entity's transform have changed only by being recomputed. Both are its root.
scn_drift scn_drift_find(scn_field base, scn_field saved);

// Whether a program worked this number out: it is a float spelled in full, and no short decimal.
// 1.00000012 is one. 0.100000001 is not, being 0.1, and neither is 1.0000001, which was typed.
bool scn_number_is_computed(const scn_node *number);

#endif
