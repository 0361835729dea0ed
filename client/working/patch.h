// One text as the pieces that it shares with another, so that a small change to a large level is a
// small write to the store. It looks only nearby, and gives up quickly on texts that are far apart.
#ifndef SCN_WORKING_PATCH_H
#define SCN_WORKING_PATCH_H

#include "common/base/text.h"

// Appends the patch. False when it would not be much smaller than `text`.
bool scn_patch_make(scn_str base, scn_str text, scn_buf *patch);
// The patches that take all of a base that is `text`, and nothing of any base.
void scn_patch_of_all(scn_str text, scn_buf *patch);
void scn_patch_of_none(scn_str text, scn_buf *patch);
// Appends the text. False when the patch is damaged.
bool scn_patch_apply(scn_str base, scn_str patch, scn_buf *text);

#endif
