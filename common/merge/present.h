// A conflict is stored with the value that it met, which may have been changed again since.
#ifndef SCN_MERGE_PRESENT_H
#define SCN_MERGE_PRESENT_H

#include "common/merge/conflict.h"

// What the entity `root` has now, in the form of the conflict's `current`: a whole value, the same
// parts of a long one, the same fields, or the order of the same keys.
scn_str scn_conflict_present(const scn_conflict *conflict, scn_field root, scn_arena *arena);

#endif
