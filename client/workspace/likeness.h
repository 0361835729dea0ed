// Tells a level that has been moved, and perhaps edited, from another level, by the entities that
// they share. A counted id such as 3 is in every level, so it counts only together with its name.
#ifndef SCN_WORKSPACE_LIKENESS_H
#define SCN_WORKSPACE_LIKENESS_H

#include "common/scene/scene.h"

#define SCN_LIKENESS_SAMPLES 32

// A sample of a scene's entities, in which two versions of it mostly agree. Plain data.
typedef struct scn_likeness_sample {
    uint64_t smallest[SCN_LIKENESS_SAMPLES]; // of their hashes, in order
    size_t count;
    size_t entities;
} scn_likeness_sample;

scn_likeness_sample scn_sample_scene(const scn_scene *scene);
// From 0 to 100: about how many in a hundred of the entities of `before` are still in `after`.
int scn_sample_kept(const scn_likeness_sample *before, const scn_likeness_sample *after);

// With so many kept, it is the same level.
#define SCN_SAME_LEVEL 50

#endif
