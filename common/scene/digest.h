// A short fingerprint of what a scene means. It is the sum of its entities' digests, the settings
// included, so one edit updates it in constant time. It ignores the order of entities and of keys,
// comments, layout, quoting, the spelling of floats and flags, and the settings that the editor
// owns. Stores keep digests, so the way they are computed is part of the stored format.
#ifndef SCN_SCENE_DIGEST_H
#define SCN_SCENE_DIGEST_H

#include "common/scene/scene.h"

#define SCN_DIGEST_BYTES 16

// Zero is the digest of nothing.
typedef struct scn_digest {
    unsigned char bytes[SCN_DIGEST_BYTES];
} scn_digest;

// Parses every entity.
scn_digest scn_scene_digest(const scn_scene *scene);
// Follows one step of `scene`. Either entity may be NULL; swap the two to take the step back.
void scn_digest_update(scn_digest *digest, const scn_scene *scene, const scn_entity *before,
                       const scn_entity *after);
bool scn_digest_equal(scn_digest a, scn_digest b);

#endif
