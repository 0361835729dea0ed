// Decides which of the keys that sound like a hierarchy are one. A name is not enough: `Parent` is
// believed when its values name entities of the scene, and `Children` when it lists the entities
// that name its holder. So `Children: [greet, leave]` in a dialogue stays an ordinary field.
#ifndef SCN_DIALECT_BELIEF_H
#define SCN_DIALECT_BELIEF_H

#include "common/dialect/clues.h"

typedef struct scn_belief {
    scn_hierarchy hierarchy;
    // Nothing speaks for it or against it, as when every entity is a root. It says where a first
    // child would be written, and has no part in merging.
    bool unproven;
} scn_belief;

// What the schema of the clues believes already stands, and is only added to. The result borrows
// from the clues and from that schema.
scn_belief scn_believe(const scn_clues *clues);

#endif
