// Whether a change happened. It is taken apart into single values, each of which the scene must
// have or a conflict must hold. Paths are followed by hand, so as not to trust the engine.
#ifndef SCN_SIMULATION_CHANGES_H
#define SCN_SIMULATION_CHANGES_H

#include "common/merge/diff.h"

// Where a change may have ended up. Any part may be NULL.
typedef struct whereabouts {
    const scn_scene *scene;
    const scn_diff *held;  // holds the very value
    const scn_diff *newer; // the author's later word, which may put any value in its place
} whereabouts;

// Appends the changes in the text of a diff.
void changes_read(scn_diff *diff, scn_str text);
// The first change that is in none of those places, or NULL. What a conflict only brings back is
// not looked for.
const scn_change *changes_find_lost(const scn_diff *diff, whereabouts places);
// For a message. It lives as long as `arena`.
const char *change_text(const scn_change *change, scn_arena *arena);

#endif
