// What a scene needs from outside itself: the assets and the script classes that it names.
#ifndef SCN_HABITS_NEEDS_H
#define SCN_HABITS_NEEDS_H

#include "common/merge/diff.h"

typedef enum scn_need_kind {
    SCN_NEED_ASSET,
    SCN_NEED_SCRIPT,
} scn_need_kind;

typedef struct scn_need {
    scn_need_kind kind;
    scn_str name; // a path as the scene spells it, or a class with its namespace
    scn_str entity;
    scn_path path;
    size_t offset; // in the entity's text
} scn_need;

typedef SCN_VECTOR(scn_need) scn_needs;

// Appends those of one entity, or of the settings, given its root. They borrow from it, from `id`
// and from `arena`. Where the schema lists no asset paths, the fields that look like one count.
void scn_needs_of(scn_str id, scn_field root, scn_arena *arena, scn_needs *needs);

// Appends those that the changes have put into the scene, or with NULL all that it has: each name
// once, with the first entity that has it, and all in `arena`.
void scn_needs_brought(const scn_scene *scene, const scn_diff *changes, scn_arena *arena,
                       scn_needs *needs);

#endif
