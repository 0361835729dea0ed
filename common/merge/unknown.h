// What to tell someone whose diff names an entity that the scene does not have.
#ifndef SCN_MERGE_UNKNOWN_H
#define SCN_MERGE_UNKNOWN_H

#include "common/merge/apply.h"

// " (did you mean 101, which is Door?)" if an id or a name is near `typed`, and otherwise "".
const char *scn_unknown_hint(const scn_scene *scene, scn_str typed, scn_arena *arena);
// Appends the first change to each entity that neither the scene has nor the diff creates.
void scn_unknown_entities(const scn_diff *diff, const scn_scene *scene, scn_table *changes);
// Fails with SCN_NOT_FOUND if one of those is surely a slip: a word where the scene's ids are
// numbers, or a long id that never existed and nearly is another's. Any other may have been
// deleted, which is a conflict. `options` may be NULL.
bool scn_unknown_refuse(const scn_diff *diff, const scn_scene *scene,
                        const scn_apply_options *options, scn_error *error);

#endif
