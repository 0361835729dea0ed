// The keys by which a scene's untyped fields say what they are. They belong to its dialect, since
// the paths in its history mean what they did only for as long as these stay the same.
#ifndef SCN_SCHEMA_VOCABULARY_H
#define SCN_SCHEMA_VOCABULARY_H

#include "common/yaml/node.h"

typedef enum scn_key_role {
    SCN_KEYS_IDENTITY,   // tell the items of a list apart; the best first
    SCN_KEYS_COMPONENTS, // hold an entity's components
    SCN_KEYS_KIND,       // say what a component in such a list is
    SCN_KEYS_TEXT,       // hold text, so that 1.0 is not 1
    SCN_KEYS_TEXT_ENDING,
    SCN_KEYS_VALUE,           // hold the value of a script field, beside its `Type`
    SCN_KEYS_REFERENCE_START, // name the entity at the far end of a joint
    SCN_KEY_ROLES,
} scn_key_role;

// Each list ends with NULL.
typedef struct scn_vocabulary {
    const char *const *of[SCN_KEY_ROLES];
} scn_vocabulary;

// Those of a scene that was stored with none, which is why they must never change. Better ones for
// other scenes are for dialect/find.c to choose.
extern const scn_vocabulary scn_original_vocabulary;

// Replaces the lists that `map`, which may be NULL, has. They then lie in `arena`.
void scn_vocabulary_read(scn_vocabulary *keys, const scn_node *map, scn_arena *arena);
scn_node scn_vocabulary_node(const scn_vocabulary *keys, scn_arena *arena);

#endif
