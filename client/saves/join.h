// Joins the edits of saves that have not been sent, so that what one did and the next undid never
// reaches the server, where it could undo a colleague.
#ifndef SCN_SAVES_JOIN_H
#define SCN_SAVES_JOIN_H

#include "common/merge/diff.h"

// Appends to `both` what does `earlier` and then `later`. Both came from comparing scenes, and
// `after` is the scene that `later` led to; it may gain its index of links. False, with nothing
// appended, when a later change does not start from what an earlier one left there.
bool scn_join_edits(scn_diff *both, const scn_diff *earlier, const scn_diff *later,
                    scn_scene *after);

#endif
