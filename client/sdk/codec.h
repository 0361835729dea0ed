// C values to YAML nodes and back. A scn_member says how the value is held; its offset is not used.
#ifndef SCN_SDK_CODEC_H
#define SCN_SDK_CODEC_H

#include "common/yaml/node.h"

#include <scenesync/scenesync.h>

// Whether the size suits the kind of value. The other two check this themselves.
bool scn_codec_check(const scn_member *held, scn_error *error);
const scn_node *scn_codec_write(const scn_member *held, const void *value, scn_arena *arena,
                                scn_error *error);
// Leaves `value` as it was on failure. Text is padded with zeros.
bool scn_codec_read(const scn_member *held, const scn_node *node, void *value, scn_error *error);
// As SCN_AS_TEXT or SCN_AS_YAML, terminated and in `arena`; NULL on failure.
const char *scn_codec_text(scn_as as, const scn_node *node, scn_arena *arena, scn_error *error);
// Whether reading either gives the same C value, so that writing `b` over `a` would be no edit.
bool scn_codec_alike(const scn_member *held, const scn_node *a, const scn_node *b);
// The same, but small floats may also differ in their last two bits. An inspector may turn an angle
// into degrees and back on every frame. Were that an edit, it would follow each undo at once, and
// be all that the next undo took back.
bool scn_codec_close(const scn_member *held, const scn_node *a, const scn_node *b);
// A vector in the spelling of the one that it replaces, which may be NULL. Anything else as it is.
const scn_node *scn_codec_shape(const scn_member *held, const scn_node *value,
                                const scn_node *present, scn_arena *arena);

#endif
