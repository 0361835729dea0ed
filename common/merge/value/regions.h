// Lays two sides' hunks against their common base, as diff3 does.
#ifndef SCN_MERGE_VALUE_REGIONS_H
#define SCN_MERGE_VALUE_REGIONS_H

#include "common/merge/value/sequence.h"

typedef enum scn_side {
    SCN_OURS,
    SCN_THEIRS,
    SCN_BASE,
    SCN_SIDES,
} scn_side;

// A stretch that one side or both have changed, and where it lies in each version.
typedef struct scn_region {
    size_t start[SCN_SIDES];
    size_t end[SCN_SIDES];
    bool changed[2];
} scn_region;

typedef SCN_VECTOR(scn_region) scn_regions;

// Hunks that overlap make one region. So do hunks that only touch, unless one of them is soft at
// that edge; two insertions at one place always do. `sides` has ours and then theirs.
void scn_find_regions(const scn_hunks sides[2], scn_regions *regions);

#endif
