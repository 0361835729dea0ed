// Keeps two entities apart that were made under one id, as happens where an editor counts its ids.
//
// A diff that creates such an id names a spare for it, which is random. Ada and Ben each create 4.
// Ben's arrives first and is 4. Ada's finds 4 taken, and becomes her spare, 731205. Her editor
// still calls it 4, so her later diffs name the same spare, and wherever 731205 exists they mean
// that. Ben's diffs name a spare too, which never comes to exist. Nobody need hear of the collision
// for this to hold, so it also holds for diffs that were made offline.
#ifndef SCN_MERGE_SPARES_H
#define SCN_MERGE_SPARES_H

#include "common/merge/apply.h"

// For the edits of one save. `inherited` is the text that was kept with the save's base; `spares`
// gets the text to keep with the save. `written` is the last version that the author could have
// opened, or NULL: an entity that it has just so is a colleague's, and gets no spare.
void scn_spares_attach(scn_diff *edits, scn_str inherited, const scn_scene *written,
                       scn_buf *spares);
// Appends the text to keep with `written`, a version that shows work which the server has yet to
// decide: those of `spares` whose entities still go by their first id in it.
void scn_spares_pending(scn_str spares, const scn_scene *written, scn_buf *pending);

// For scn_apply. Fills the empty diff `renumbered` and returns true if any spare is in use, or has
// to be now. `options` may be NULL.
bool scn_spares_use(const scn_diff *diff, const scn_scene *scene, const scn_apply_options *options,
                    scn_diff *renumbered);

#endif
