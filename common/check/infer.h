// Works out a schema from example scenes, as a start for a team's own (docs/schemas.md).
#ifndef SCN_CHECK_INFER_H
#define SCN_CHECK_INFER_H

#include "common/scene/scene.h"

// Appends a schema file called `name` that every one of the scenes passes.
void scn_schema_infer(scn_buf *out, scn_str name, scn_scene *const *scenes, size_t count);

#endif
