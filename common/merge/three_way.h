// Merges two versions of a scene that grew from one base, as a version control system asks.
#ifndef SCN_MERGE_THREE_WAY_H
#define SCN_MERGE_THREE_WAY_H

#include "common/merge/apply.h"

typedef struct scn_three_way {
    scn_scene *base; // NULL when each side made the file by itself
    scn_scene *ours; // becomes the result
    scn_scene *theirs;
} scn_three_way;

// Gives all three the generic schema, unless both sides fit the base's as well as the base does.
// For a schema that was picked for the base, rather than asked for.
void scn_three_way_agree_on_schema(const scn_three_way *sides);
// Applies their edits to ours. Read both sides `like` the base, or ours like theirs when there is
// none, so that what nobody touched is never parsed again.
bool scn_three_way_merge(const scn_three_way *sides, scn_outcome *outcome, scn_error *error);
// A copy with no entity and no setting: the base for sides that have none, so that whatever they
// disagree on is a conflict.
scn_scene *scn_three_way_empty_base(const scn_scene *scene, scn_error *error);
// The ancestor for a later merge, when ours and theirs are both ancestors of its sides. Where the
// two conflict it has the value of neither, so that the later sides conflict too unless they agree.
// That is why it may not load. NULL on failure.
scn_scene *scn_three_way_ancestor(const scn_three_way *sides, scn_error *error);
// Appends the changes that let every conflict's incoming side win, when applied with `take`.
bool scn_three_way_rejected(const scn_outcome *outcome, scn_diff *diff, scn_error *error);

#endif
