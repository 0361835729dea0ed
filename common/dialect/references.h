// Recognises the fields that point at an entity, where the schema gives them no type.
#ifndef SCN_DIALECT_REFERENCES_H
#define SCN_DIALECT_REFERENCES_H

#include "common/schema/field.h"

// Whether the scalar says so of itself: its type does, or a `Type: Entity` beside it, or it is the
// far end of a joint.
bool scn_is_reference(scn_field field);
// Whether the key is one such as `Target` or `FollowEntityID`. That alone proves nothing.
bool scn_sounds_like_reference(scn_str key);

#endif
