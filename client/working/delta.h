// One text as its difference from another, so that a small change to a large entity is a small
// write to the store.
#ifndef SCN_WORKING_DELTA_H
#define SCN_WORKING_DELTA_H

#include "common/base/text.h"

// Appends the delta. With nothing in common, that is the text compressed.
void scn_delta_make(scn_str base, scn_str text, scn_buf *delta);
// Appends the text. False when the delta is damaged, or was made from another base.
bool scn_delta_apply(scn_str base, scn_str delta, scn_buf *text);

#endif
