// Changes as a designer would say them: in names, and not ids.
#ifndef SCN_SAVES_DESCRIBE_H
#define SCN_SAVES_DESCRIBE_H

#include "common/merge/diff.h"

// Such as "moved Door, added Lamp and made 12 more changes". Names that the changes lack are looked
// up in `scene`.
scn_str scn_describe(scn_arena *arena, const scn_scene *scene, const scn_change *changes,
                     size_t count);

#endif
