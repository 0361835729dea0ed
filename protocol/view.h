// The JSON view of docs/protocol.md, for clients that have no YAML parser. Each function appends
// JSON text on one line. Keys keep their order, the second entry with one key is "Key#2", and every
// scalar is a string, or null where YAML has a null.
#ifndef SCN_PROTOCOL_VIEW_H
#define SCN_PROTOCOL_VIEW_H

#include "common/merge/conflict.h"
#include "common/scene/scene.h"

// Any bytes as a JSON string: one that is not UTF-8 is read as Latin-1.
void scn_view_string(scn_buf *out, scn_str text);
// NULL gives null.
void scn_view_node(scn_buf *out, const scn_node *node);
// Adds "dialect" to the object that ends `out`.
void scn_view_add_dialect(scn_buf *out, const scn_scene *scene);
// {"id", "name", "parent", "data", "keyed"?, "raw"?}
void scn_view_entity(scn_buf *out, const scn_scene *scene, const scn_entity *entity);
// {"settings", "schema", "entities"}. Parses every entity.
void scn_view_snapshot(scn_buf *out, const scn_scene *scene);
// {"changed", "deleted", "settings"?} for the steps of one outcome, each entity once and as its
// last step left it. `scene` gives the schema only, so it may have moved on since.
void scn_view_revision(scn_buf *out, const scn_scene *scene, const scn_step *steps, size_t count);
// {"base", "current", "incoming"}, each null where the conflict has no such value.
void scn_view_conflict_values(scn_buf *out, const scn_conflict *conflict);

#endif
