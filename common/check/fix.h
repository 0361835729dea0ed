// Mends the faults that have one plain remedy. No entity is ever dropped, and all text that is not
// mended keeps its bytes.
#ifndef SCN_CHECK_FIX_H
#define SCN_CHECK_FIX_H

#include "common/check/check.h"

// Each of these returns a new scene and leaves `scene`, which was read with `allow_repeated_ids`,
// as it was. `mended` may be NULL; it gets one fault for each repair, whose message says what was
// done and whose line is in the old file.

// Fresh ids for repeats, orphans and cycles moved to the root, children lists and counts that agree
// with the parents, and defaults for missing fields. Run scn_check to see what is left. `file` is
// as for scn_check.
scn_scene *scn_fix(const scn_scene *scene, const char *file, scn_report *mended, scn_error *error);

// Only the ids. The first holder of a repeated id keeps it, unless every entity has that one id.
scn_scene *scn_fix_ids(const scn_scene *scene, scn_report *mended, scn_error *error);

// For editors that write one id for every entity on every save. Each entity whose id is repeated
// gets the id of its counterpart in `reference`: one with its name, the most alike if there are
// several, or else one that differs in its name alone. The rest get fresh ids, and only those
// are reported.
scn_scene *scn_adopt_ids(const scn_scene *scene, const scn_scene *reference, scn_report *mended,
                         scn_error *error);

#endif
