// What a scene or a diff may hold. Input past a limit is refused with SCN_LIMIT, naming it.
#ifndef SCN_BASE_LIMITS_H
#define SCN_BASE_LIMITS_H

#include <stddef.h>

#define SCN_MAX_SCENE_BYTES ((size_t)1 << 30)
#define SCN_MAX_ENTITIES ((size_t)2000000)
#define SCN_MAX_ENTITY_BYTES ((size_t)16 << 20)
#define SCN_MAX_NESTING 64
#define SCN_MAX_ALIAS_EXPANSION 10

// Each change splices and rereads its entity, so one diff may spend this much on one entity:
// its size times the number of changes to it. scn_diff_scenes stays below by itself.
#define SCN_MAX_ENTITY_WORK ((size_t)128 << 20)

#endif
