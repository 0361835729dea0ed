#include "common/merge/learn.h"

scn_schema *scn_learn_from_diff(scn_scene *scene, const scn_diff *diff,
                                const scn_apply_options *options) {
    (void)scene, (void)diff, (void)options;
    return NULL;
}

void scn_learn_settle(scn_scene *scene, scn_schema *before, scn_outcome *outcome) {
    if (before && outcome->steps.count == 0) {
        scn_scene_set_schema(scene, before);
        scn_schema_release(before);
    } else {
        outcome->schema_before = before;
    }
}
