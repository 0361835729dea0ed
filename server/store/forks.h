// A scene that began as another, its parent, at some revision. Its history up to there is the
// parent's own rows, and is never copied: readers of the store that miss in one scene go on to its
// parent. A chain has at most three scenes: made on a branch, merged into main, and branched again.
#ifndef SCN_STORE_FORKS_H
#define SCN_STORE_FORKS_H

#include "common/system/db.h"

// A scene's history up to a revision. A `scene` of 0 is none.
typedef struct scn_scene_span {
    int64_t scene;
    int64_t last;
} scn_scene_span;

// `place` is the number of the change that gave the parent its path, or 0.
void scn_forks_add(scn_db *db, int64_t scene, scn_scene_span parent, int64_t place);
scn_scene_span scn_forks_parent(scn_db *db, int64_t scene);
// The part of a span that is its parent's.
scn_scene_span scn_forks_inherited(scn_db *db, scn_scene_span span);
// The scene whose rows hold that revision.
int64_t scn_forks_owner(scn_db *db, int64_t scene, int64_t revision);

// Begins a statement with the spans of the scene ?1, its own first.
#define SCN_WITH_SPANS                                                                             \
    "WITH RECURSIVE spans(scene, last, depth) AS (VALUES(?1, 1 << 40, 0) UNION ALL"                \
    " SELECT parent, min(last, revision), depth + 1 FROM spans JOIN forks USING(scene)) "

#endif
