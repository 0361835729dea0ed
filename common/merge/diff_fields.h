// Finds the changes within one entity. diff.h has the entry points for other folders.
#ifndef SCN_MERGE_DIFF_FIELDS_H
#define SCN_MERGE_DIFF_FIELDS_H

#include "common/merge/diff.h"

// Appends the changes from one version of an entity to another. `size` is the bytes of both: with
// more changes than one apply may spend on that, the entity changes by whole components.
void scn_diff_roots(scn_diff *diff, scn_str id, scn_field before, const scn_node *after,
                    size_t size, scn_arena *arena);

#endif
