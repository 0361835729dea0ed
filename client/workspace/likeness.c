#include "client/workspace/likeness.h"

#include <sodium.h>

#define LONGEST_COUNTED_ID 9

static uint64_t hash_of(const scn_scene *scene, const scn_entity *entity, scn_arena *arena) {
    static const unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    scn_str text = scn_entity_id(entity);
    if (text.len <= LONGEST_COUNTED_ID) {
        text = scn_str_format(arena, "%.*s %.*s", SCN_FMT(text),
                              SCN_FMT(scn_scene_name_of(scene, entity, arena)));
    }
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)text.ptr, text.len, key);
    return hash;
}

scn_likeness_sample scn_sample_scene(const scn_scene *scene) {
    scn_likeness_sample sample = {.entities = scn_scene_count(scene)};
    scn_arena arena = {0};
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        uint64_t hash = hash_of(scene, entity, &arena);
        scn_arena_reset(&arena);
        if (sample.count == SCN_LIKENESS_SAMPLES && hash >= sample.smallest[sample.count - 1]) {
            continue;
        }
        size_t at = sample.count < SCN_LIKENESS_SAMPLES ? sample.count++ : sample.count - 1;
        for (; at > 0 && sample.smallest[at - 1] > hash; at--) {
            sample.smallest[at] = sample.smallest[at - 1];
        }
        sample.smallest[at] = hash;
    }
    scn_arena_free(&arena);
    return sample;
}

// Only hashes up to the end of a full sample can be looked for in it.
int scn_sample_kept(const scn_likeness_sample *before, const scn_likeness_sample *after) {
    uint64_t limit =
        after->entities > after->count ? after->smallest[after->count - 1] : UINT64_MAX;
    size_t asked = 0;
    size_t kept = 0;
    for (size_t at = 0; asked < before->count && before->smallest[asked] <= limit; asked++) {
        while (at < after->count && after->smallest[at] < before->smallest[asked]) {
            at++;
        }
        kept += at < after->count && after->smallest[at] == before->smallest[asked];
    }
    return asked > 0 ? (int)(100 * kept / asked) : 0;
}
