// The text of a scene, held as the entities that it shares with later versions, and those versions
// as deltas of it. So a small change to a large level is a small write to the store, and neither
// text is ever in memory a second time.
#ifndef SCN_WORKING_PIECES_H
#define SCN_WORKING_PIECES_H

#include "common/scene/scene.h"

typedef struct scn_pieces scn_pieces;

scn_pieces *scn_pieces_of(const scn_scene *scene);
void scn_pieces_free(scn_pieces *pieces); // NULL is allowed

// Appends the delta. Entities that the two do not share are in it whole.
void scn_pieces_make_delta(const scn_pieces *base, const scn_scene *scene, scn_buf *delta);
// Appends that scene's text. `base` need only have the same text as then. False when the delta is
// damaged.
bool scn_pieces_apply_delta(const scn_pieces *base, scn_str delta, scn_buf *text);

#endif
