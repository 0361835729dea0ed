// The merge engine, and the only place that decides: commits, rebases, merges, undo and restore are
// all scn_apply. What is in the scene stands, and a change that cannot be applied is kept whole.
#ifndef SCN_MERGE_APPLY_H
#define SCN_MERGE_APPLY_H

#include "common/merge/conflict.h"
#include "common/merge/diff.h"

// Zero is an ordinary apply with no locks and no past.
typedef struct scn_apply_options {
    // The diff wins its conflicts, except with a lock, or where it needs something that is gone.
    bool take;
    void *context;
    bool (*locked_by_another)(void *context, scn_str id);
    // The entity as it stood before its latest (`age` 0) or an earlier Delete or Remove; NULL when
    // there are no more. The engine releases it. With this, a conflict can bring back what is gone.
    scn_entity *(*recall)(void *context, scn_str id, size_t age);
    // Asked in place of `recall` when set: the base of a three-way merge.
    const scn_scene *base;
} scn_apply_options;

// Whether the base had this entity, or else `recall` knows it. `options` may be NULL.
bool scn_apply_remembers(const scn_apply_options *options, scn_str id);

typedef struct scn_outcome {
    // What took effect, each with its From. scn_replay of these on the scene as it was gives the
    // same bytes, also after they were written and read back.
    scn_diff effects;
    SCN_VECTOR(scn_conflict) conflicts;
    SCN_VECTOR(scn_step) steps; // one for each effect, in order
    // The scene's schema as it was, if the changes taught its dialect something; otherwise NULL.
    scn_schema *schema_before;
} scn_outcome;

// Changes `scene` in place, in a time that depends on the diff alone once the scene has its links.
// `options` may be NULL. On failure (SCN_SCHEMA, SCN_BAD_INPUT, SCN_LIMIT) the scene is as it was
// and the outcome is empty. The outcome does not depend on `diff` staying alive.
bool scn_apply(scn_scene *scene, const scn_diff *diff, const scn_apply_options *options,
               scn_outcome *outcome, scn_error *error);
// Carries out changes that were already decided, such as a revision's, and judges nothing. Fails,
// changing nothing, when one has no place in this scene. `outcome` may be NULL.
bool scn_replay(scn_scene *scene, const scn_diff *effects, scn_outcome *outcome, scn_error *error);
// Makes `scene` mean what `target` means, while keeping its own order, comments and style.
bool scn_conform(scn_scene *scene, scn_scene *target, scn_outcome *outcome, scn_error *error);

// Takes the latest outcome back out of its scene, byte for byte. It must still be freed.
void scn_outcome_roll_back(const scn_outcome *outcome, scn_scene *scene);
void scn_outcome_free(scn_outcome *outcome);

#endif
